package scoreboard

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/test/testenv"
)

func restarted(t *testing.T, b *Board, modelID string, now time.Time) *Board {
	data, err := json.Marshal(b.Save())
	testenv.Must(t, err)
	var saved Saved
	testenv.Must(t, json.Unmarshal(data, &saved))
	next := new(Board)
	next.Use(&model.Model{ID: modelID}, now)
	next.Resume(saved, now)
	return next
}

func TestTheScoreOutlastsARestartAndTheCountersDoNot(t *testing.T) {
	b := newBoard()
	for i := -maxOpen; i < 0; i++ { // enough for some to be closed
		fail(b, fmt.Sprint("n", i), 1000*i, end(fmt.Sprint("n", i), alert.Confirmed, 1000*i, 60))
	}
	fail(b, "withdrawn", 1000)
	b.Observe(nil, &pipeline.Output{Alerts: []alert.Alert{end("d", alert.Expired, 2000, 1800)}}, at(2000))
	want := b.Figures(at(3000))

	after := restarted(t, restarted(t, b, "ours", at(2500)), "ours", at(3000))
	got := after.Figures(at(3000))
	if got.Counts != want.Counts || got.Lead(0.5) != time.Minute || !got.Since.Equal(at(0)) || got.Used != at(3000) {
		t.Errorf("got %+v since %v, want %+v", got.Counts, got.Since, want.Counts)
	}

	_, failures := b.Past()
	after.Observe(nil, &pipeline.Output{Corrections: []life.Change{{Was: &failures[len(failures)-1]}}}, at(3000))
	fail(after, "new", 4000, end("new", alert.Confirmed, 4000, 100))
	got = after.Figures(at(5000))
	if got.Caught != want.Caught+1 || got.Failures != want.Failures || got.Outcomes["caught"] != 1 || got.Outcomes["missed"] != 0 || got.LeadTotal != 100*time.Second {
		t.Errorf("got %+v, %v and %v", got.Counts, got.Outcomes, got.LeadTotal)
	}

	if got := restarted(t, b, "better", at(3000)).Figures(at(3000)); got.Failures != 0 || got.Since != at(3000) {
		t.Errorf("another model began with %+v", got.Counts)
	}
}
