package ecs

import (
	"encoding/json"
	"testing"

	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
)

func TestLinesThatAreNotSafeCarryTheirOwnPhrasesText(t *testing.T) {
	first, sameSlot := &phrase.Phrase{ID: 1, Template: `link "*" down`}, &phrase.Phrase{ID: 1 + 1<<32, Template: "fan * slow"}
	records := []parser.Record{{Phrase: first}, {Phrase: sameSlot}, {Phrase: first}, {Phrase: first}}
	out := &pipeline.Output{Events: []pipeline.Event{{Label: catalog.Error}, {Label: catalog.Unknown}, {Label: catalog.Error}, {Label: catalog.Safe}}}
	want := []string{first.Template, sameSlot.Template, first.Template, ""}
	encoder, batch := NewEncoder(All), new(document.Batch)
	if allocations := testing.AllocsPerRun(2, func() {
		batch.Reset()
		encoder.Events(batch, records, nil, out)
	}); allocations > 0 || len(batch.Entries) != len(want) {
		t.Fatalf("%v allocations for %d documents", allocations, len(batch.Entries))
	}
	for _, line := range batch.All() {
		var got struct {
			Forewarn struct{ Phrase struct{ Text string } }
		}
		if err := json.Unmarshal(line, &got); err != nil || got.Forewarn.Phrase.Text != want[0] {
			t.Errorf("%s: %v; want the text %q", line, err, want[0])
		}
		want = want[1:]
	}
}
