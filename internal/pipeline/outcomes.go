package pipeline

import (
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	// longestLag is how far a file may lag behind all others and still correct an outcome.
	longestLag = 7 * 24 * time.Hour
	// outcomeBudget is the number of outcomes up to which they are kept for that long.
	outcomeBudget = 1 << 14
)

// outcome is an alert that ended with no failure, which a file that lags behind may yet show.
// Its expiry cannot wait for that file, since nothing tells of a file that has not been opened.
type outcome struct {
	alert.Alert
	// Decided is the time in the logs when it ended. Only a line dated earlier corrects it, so input in time order never does.
	Decided stamp.Time
}

func (r *risk) keep(o outcome) {
	if !slices.ContainsFunc(r.outcomes, func(kept outcome) bool { return kept.ID == o.ID }) {
		r.outcomes = append(r.outcomes[max(len(r.outcomes)-maxEarlier+1, 0):], o)
	}
}

// correct ends a node's alerts anew, as they would have ended had a late line come in its turn.
// failure is nil unless the line reports or corrects one.
func (w *watcher) correct(e end, failure *life.Failure, record *parser.Record) {
	r := e.node.risk
	if r == nil || len(r.outcomes) == 0 {
		return
	}
	for i := range r.outcomes {
		o := &r.outcomes[i]
		at, state := e.timeFor(&o.Alert, failure, record), e.state
		switch {
		case record.Time >= o.Decided || at < o.Raised || at > o.Changed:
			continue
		case state == alert.Confirmed:
			credit(&o.Alert, failure)
		case o.Kind == alert.Declining: // a reboot mends no part
			continue
		case o.Drained:
			state = alert.Intervened
		default:
			state = alert.Cancelled
		}
		w.nodes.touch(e.node)
		if o.Changed = at; state != o.State {
			o.Corrects, o.State = o.State, state
			w.out.report(&o.Alert)
		}
	}
	r.outcomes = slices.DeleteFunc(r.outcomes, func(o outcome) bool { return o.State == alert.Confirmed })
}

// followCorrections takes the failures that prove to have come earlier, and so perhaps within an alert's time.
func (w *watcher) followCorrections(record *parser.Record, event *Event) {
	for _, change := range event.Corrections {
		if now := change.Now; now != nil && now.Time < change.Was.Time {
			if node := w.nodes.byName[now.Node]; node != nil {
				w.correct(end{node, now.Time, alert.Confirmed, -1}, now, record)
			}
		}
	}
}
