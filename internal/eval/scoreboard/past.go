package scoreboard

import (
	"cmp"
	"slices"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
)

// remembered is how many ended alerts, how many failures, and how many nodes' last lines are held at least.
const remembered = 1000

// lineBytes bounds what is kept of a failure's line.
const lineBytes = 1000

// Happenings are what the pipeline forgets: alerts that have ended, failures, and the lines before them.
// Each list is in the order of arrival.
type Happenings struct {
	Ended       []alert.Alert        `json:"ended,omitempty"`
	Failures    []life.Failure       `json:"failures,omitempty"`
	Corrections []life.Change        `json:"corrections,omitempty"`
	LastLines   []pipeline.LastLines `json:"last_lines,omitempty"`
}

// HappeningsOf returns those of one output, and whether there are any.
func HappeningsOf(out *pipeline.Output) (h Happenings, found bool) {
	for _, alerts := range [...][]alert.Alert{out.Alerts, out.Declines} {
		for i := range alerts {
			if alerts[i].State != alert.Firing {
				h.Ended = append(h.Ended, alerts[i])
			}
		}
	}
	for _, failure := range latest(out.Failures) {
		h.Failures = append(h.Failures, shortened(failure))
	}
	h.Ended, h.Corrections, h.LastLines = latest(h.Ended), out.Corrections, latest(out.LastLines)
	return h, len(h.Ended)+len(h.Failures)+len(h.Corrections)+len(h.LastLines) > 0
}

// past has its corrections applied.
type past Happenings

func (p *past) add(out *pipeline.Output) {
	if h, found := HappeningsOf(out); found {
		p.take(h)
	}
}

// take passes over what it has, since lines that were never acknowledged come again after a restart.
func (p *past) take(h Happenings) {
	for _, a := range h.Ended {
		in := func(state alert.State) func(*alert.Alert) bool {
			return func(b *alert.Alert) bool {
				return b.Raised == a.Raised && b.Node == a.Node && b.Kind == a.Kind && b.State == state
			}
		}
		if a.Corrects != "" { // on a copy, since Past has handed them out
			p.Ended = slices.DeleteFunc(slices.Clone(p.Ended), func(b alert.Alert) bool { return in(a.Corrects)(&b) })
		}
		if !has(p.Ended, in(a.State)) {
			p.Ended = keep(p.Ended, a)
		}
	}
	for _, failure := range h.Failures {
		if p.find(&failure) < 0 {
			p.Failures = keep(p.Failures, failure)
		}
	}
	for _, last := range h.LastLines {
		if !has(p.LastLines, func(l *pipeline.LastLines) bool { return l.Node == last.Node && slices.Equal(l.Lines, last.Lines) }) {
			p.LastLines = keep(p.LastLines, last)
		}
	}
	if len(h.Corrections) > 0 {
		p.Failures = slices.Clone(p.Failures) // Past has handed them out
	}
	for _, change := range h.Corrections {
		switch i := p.find(change.Was); {
		case i < 0:
		case change.Now == nil:
			p.Failures = slices.Delete(p.Failures, i, i+1)
		default:
			p.Failures[i] = shortened(corrected(p.Failures[i], change))
		}
	}
}

func (p *past) find(failure *life.Failure) int {
	for i := range p.Failures {
		if f := &p.Failures[i]; failure != nil && f.Time == failure.Time && f.Node == failure.Node {
			return i
		}
	}
	return -1
}

// has is slices.ContainsFunc for items that are too large to copy.
func has[T any](items []T, fits func(*T) bool) bool {
	for i := range items {
		if fits(&items[i]) {
			return true
		}
	}
	return false
}

func shortened(failure life.Failure) life.Failure {
	if len(failure.Line) > lineBytes {
		failure.Line = history.Cut(failure.Line, lineBytes)
	}
	return failure
}

func latest[T any](items []T) []T { return slices.Clip(items[max(len(items)-remembered, 0):]) }

// keep never writes over an item, so that Past can hand out the slices themselves.
func keep[T any](items []T, item T) []T {
	if len(items) == 2*remembered {
		items = slices.Clone(items[remembered:])
	}
	return append(items, item)
}

// Past returns the latest alerts that ended and the latest failures, in the order of their arrival.
// They must not be changed, and may be read while the Board moves on.
func (b *Board) Past() ([]alert.Alert, []life.Failure) {
	return slices.Clip(b.past.Ended), slices.Clip(b.past.Failures)
}

// Happenings returns what is worth storing, on the same terms as Past.
func (b *Board) Happenings() Happenings {
	return Happenings{Ended: latest(b.past.Ended), Failures: latest(b.past.Failures), LastLines: latest(b.past.LastLines)}
}

// Recall takes up what happened before a restart. It counts in no figure.
func (b *Board) Recall(h Happenings) { b.past.take(h) }

// RecallDown adds the failures of the nodes that are still down, where nothing else tells of them and there is room.
func (b *Board) RecallDown(down []life.Failure) {
	slices.SortFunc(down, func(a, b life.Failure) int { return cmp.Compare(a.Time, b.Time) })
	var missing []life.Failure
	for _, failure := range latest(down) {
		if b.past.find(&failure) < 0 {
			missing = append(missing, shortened(failure))
		}
	}
	room := max(remembered-len(b.past.Failures), 0)
	b.past.Failures = slices.Concat(missing[max(len(missing)-room, 0):], b.past.Failures)
}
