package train

import (
	"context"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/parser/stamp"
)

const (
	// A revision holds out the latest failures: few when something new is being missed, so that the rest can teach
	// it soon, and otherwise a third of those that the serving model has not seen.
	fewestJudged, mostJudged = 12, 100
	// shortestJudged is the least time that they span, so that one bad hour decides nothing.
	shortestJudged = 4 * time.Hour
	// fewestForThreshold is how many of them it takes to choose a threshold anew.
	fewestForThreshold = 40
	// leastGain is how many more failures a candidate must catch, or how many fewer mistakes it must make.
	leastGain = 2
	// cryingWolf is the false alarms for each failure that are a reason to learn at once.
	cryingWolf = 0.5
	// mostForgotten is the share of the earlier failures that it may catch less.
	mostForgotten = 0.03
)

// Revision says which part of a corpus may improve a serving model.
type Revision struct {
	From, To stamp.Time
	// Hidden reports whether a drain or a gap in the logs changed or hid what became of a node.
	Hidden func(node string, at stamp.Time) bool
	// Routine allows training even though no new kind of failure is being missed.
	Routine bool
	// Given is the operator's threshold or budget, at which both models are judged.
	Given model.Given
}

// Verdict is what came of a revision.
type Verdict struct {
	Trained   bool
	Candidate *model.Folder // nil unless it qualified
	Reason    string        // why it did or did not
}

// Revise fine-tunes a serving model if there is reason to, and judges the result on the latest failures, which
// neither model has learned from. Only the earlier half of those can give the reason, so the later half is an
// independent test. The corpus stays in use.
func (c *Corpus) Revise(ctx context.Context, serving *model.Model, r Revision) (Verdict, error) {
	architecture, err := arch.Named(serving.Arch)
	if err != nil {
		return Verdict{}, err
	}
	whole := c.period(r.From, r.To)
	whole.reworded = true
	whole.hide(r.Hidden)
	fresh, err := whole.recall(serving)
	if err != nil {
		return Verdict{}, err
	}
	whole.setAsideSurges(r.From)
	unseen := whole.between(fresh, whole.to).isolated()
	needed := fewestJudged + eval.LeastFailures
	if serving.Starter {
		needed = 2 * fewestJudged
	}
	if len(unseen) < needed {
		return Verdict{Reason: fmt.Sprintf("it takes %d failures that the model has not seen, and there are %d", needed, len(unseen))}, nil
	}

	fewest := fewestJudged
	for span(unseen[len(unseen)-fewest:]) < shortestJudged {
		if fewest++; len(unseen)-fewest < needed-fewestJudged {
			return Verdict{Reason: fmt.Sprintf("most of the %d failures that the model has not seen came within %.0f hours, and may be one event", len(unseen), shortestJudged.Hours())}, nil
		}
	}
	sizes := []int{fewest}
	if r.Routine && len(unseen) >= 2*fewestJudged {
		sizes = append(sizes, max(min(len(unseen)/3, mostJudged), fewest))
	}
	t := &trial{whole: whole, serving: serving, architecture: architecture, fresh: fresh, given: r.Given}
	for i, size := range sizes {
		if err := t.holdOut(unseen[len(unseen)-size:]); err != nil {
			return Verdict{}, err
		}
		earlier, later := t.halves(t.served)
		served, since := t.count(earlier, &serving.Manifest), t.count(later, &serving.Manifest)
		if mistakes(served) == 0 || mistakes(since) == 0 { // there is no reason to train, or no candidate could qualify
			continue
		}
		if err := t.prepare(); err != nil {
			return Verdict{}, err
		}
		if routine := i > 0; routine || t.missedNovelty(earlier) || served.False >= cryingWolf*float64(served.Failures) {
			return t.run(ctx)
		}
	}
	served := t.count(t.served, &serving.Manifest)
	return Verdict{Reason: fmt.Sprintf("the model caught %d of the latest %d failures, and keeps missing no new kind", served.Caught, served.Failures)}, nil
}

// hide takes out the failures, and the lines, whose course is not known.
func (p *period) hide(hidden func(node string, at stamp.Time) bool) {
	excluded := p.excluded
	p.setExcluded(func(node string, at stamp.Time) bool { return excluded(node, at) || hidden(node, at) })
	for node, outcomes := range p.outcomes {
		p.outcomes[node] = slices.DeleteFunc(outcomes, func(o *eval.Failure) bool { return o.Time < p.from || hidden(node, o.Time) })
	}
	p.stretches = slices.DeleteFunc(p.stretches, func(s *stretch) bool { return s.start() < p.from })
}
