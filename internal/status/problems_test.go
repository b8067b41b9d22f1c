package status

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/spool"
	"forewarn/internal/service"
)

func TestABlockedIndexIsShownForADay(t *testing.T) {
	for age, want := range map[time.Duration]bool{time.Hour: true, 25 * time.Hour: false} {
		o := &service.Overview{Now: time.Now()}
		o.Delivery.Sinks = []deliver.SinkStats{{Diverted: sink.Diverted{Documents: 3, Last: o.Now.Add(-age), Why: errors.New("blocked")}}}
		if got := slices.ContainsFunc(problemsOf(o), func(p problem) bool { return p.Kind == indexBlocked && p.Severity == warning }); got != want {
			t.Errorf("after %v: shown is %v", age, got)
		}
	}
}

func TestForgottenHostsFailTheHealthCheckForAWhile(t *testing.T) {
	for age, want := range map[time.Duration]bool{time.Minute: true, time.Hour: false} {
		o := &service.Overview{Now: time.Now()}
		o.LastUnwatched = o.Now.Add(-age)
		if got := slices.ContainsFunc(problemsOf(o), func(p problem) bool { return p.Kind == nodesUnwatched && p.Severity == critical }); got != want {
			t.Errorf("after %v: shown is %v", age, got)
		}
	}
}

func TestWhatARemovedSinkCostIsShown(t *testing.T) {
	o := &service.Overview{Now: time.Now()}
	o.Delivery.Removed = []spool.Removed{{Sink: "file old", Kept: 7, Waiting: 5 << 20, Lost: 3 << 20, Why: errors.New("no room")}}
	if got := problemsOf(o)[0]; got.Kind != sinkRemoved || !strings.Contains(got.Detail, ": 7. Still to be moved, as the disk has room: 5") ||
		!strings.Contains(got.Detail, "Up to 3") || !strings.Contains(got.Detail, "no room") {
		t.Errorf("got %+v", got)
	}
}
