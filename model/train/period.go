package train

import (
	"iter"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/history"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// period is the part of a corpus between two times. It knows nothing of what came later.
type period struct {
	from, to  stamp.Time
	heldOut   fold        // a part that it knows nothing of either
	heard     eval.Period // of the whole corpus
	horizon   time.Duration
	nodes     int
	phrases   []*seenPhrase
	stretches []*stretch
	outcomes  eval.Failures
	excluded  func(node string, at stamp.Time) bool
	// reworded says that its models learned from other logs, whose wording an upgrade may since have changed.
	reworded bool

	names       []string // of the nodes heard, sorted
	machineSize int
	times       *judgedTimes
}

func (p period) between(from, to stamp.Time) *period {
	p.from, p.to = from, to
	return &p
}

// doomed leaves out the stretches that no failure followed.
func (p period) doomed() *period {
	p.stretches = slices.DeleteFunc(slices.Clone(p.stretches), func(s *stretch) bool { return s.end() < p.from || p.next(s.node, s.end()) == nil })
	return &p
}

// whileAlive cuts each stretch at its node's death, since what comes later predicts nothing.
func whileAlive(stretches []*stretch, failures eval.Failures) (alive []*stretch) {
	for _, s := range stretches {
		if f := failures.After(s.node, s.lines[0].time-1); f != nil && f.Died <= s.end() {
			s = new(*s)
			s.lines = s.lines[:slices.IndexFunc(s.lines, func(l line) bool { return l.time >= f.Died })]
		}
		if len(s.lines) > s.leadIn {
			alive = append(alive, s)
		}
	}
	return alive
}

// next returns the node's first failure after a time, if it died within the horizon, or nil.
func (p *period) next(node string, at stamp.Time) *eval.Failure {
	if next := p.outcomes.After(node, at); next != nil && at < next.Died && next.Died.Sub(at) <= p.horizon && next.Time < p.to {
		return next
	}
	return nil
}

// teaches reports whether a line says anything about single failures, given the failure that followed it.
func (p *period) teaches(node string, at stamp.Time, next *eval.Failure) bool {
	if at < p.from || at >= p.to || p.heldOut.holds(at) || p.excluded(node, at) {
		return false
	}
	if next != nil {
		return !next.Outage && !p.heldOut.holds(next.Time)
	}
	return p.to.Sub(at) > p.horizon && !p.heldOut.holds(at.Add(p.horizon)) && !p.excluded(node, at.Add(p.horizon))
}

// failures returns the period's failures by time, those of outages included.
func (p *period) failures() []*eval.Failure {
	return slices.DeleteFunc(p.outcomes.ByTime(), func(f *eval.Failure) bool { return f.Time < p.from || f.Time >= p.to || p.heldOut.holds(f.Time) })
}

// isolated returns the failures that were no part of an outage.
func (p *period) isolated() []*eval.Failure {
	return slices.DeleteFunc(p.failures(), func(o *eval.Failure) bool { return o.Outage })
}

// moment is a line that was news to a node's history.
type moment struct {
	time   stamp.Time
	word   *model.Word
	cue    pipeline.Cue
	window []history.Run // valid until the next moment
}

// replay feeds a stretch through the history that serving uses.
func (p *period) replay(s *stretch, trigger pipeline.Trigger, vocabulary model.Vocabulary) iter.Seq[moment] {
	return func(yield func(moment) bool) {
		var h history.History
		for i, l := range s.lines {
			word := vocabulary[p.phrases[l.phrase].phrase.ID]
			if word == nil || word.Token == 0 {
				continue
			}
			cue := trigger.Add(&h, word, l.time, "", func() uint8 { return l.crowd })
			if cue == pipeline.NoNews || i < s.leadIn || l.time < p.from || l.time >= p.to {
				continue
			}
			if window := h.Window(trigger.Shape, l.time); len(window) > 0 && !yield(moment{l.time, word, cue, window}) {
				return
			}
		}
	}
}
