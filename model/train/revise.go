package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"forewarn/internal/backtest"
	"forewarn/internal/health"
	"forewarn/internal/survey"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/parser/stamp"
)

const (
	// A revision holds out the latest failures: few when something new is being missed, so that the rest can teach
	// it soon, and otherwise a third of those that the serving model has not seen.
	fewestJudged, mostJudged = 12, 100
	// fewestForThreshold is how many of them it takes to choose a threshold anew.
	fewestForThreshold = 40
	// leastGain is how many fewer mistakes, missed failures and false alarms together, a candidate must make.
	leastGain = 2
	// mostForgotten is the share of the earlier failures that it may catch less.
	mostForgotten = 0.03
)

// Revision says which part of a corpus may improve a serving model.
type Revision struct {
	From, To stamp.Time
	Ledger   *health.Ledger
	// Hidden reports whether a drain or a gap in the logs changed or hid what became of a node.
	Hidden func(node string, at stamp.Time) bool
	// Routine allows training even though no new kind of failure is being missed.
	Routine bool
}

// Verdict is what came of a revision.
type Verdict struct {
	Trained   bool
	Candidate *model.Folder // nil unless it qualified
	Reason    string        // why it did or did not
}

// Revise fine-tunes a serving model if there is reason to, and judges the result on the latest failures, which
// neither model has learned from. The corpus stays in use.
func (c *Corpus) Revise(ctx context.Context, serving *model.Model, r Revision) (Verdict, error) {
	architecture, err := arch.Named(serving.Arch)
	if err != nil {
		return Verdict{}, err
	}
	whole := c.period(Options{From: r.From, To: r.To, Ledger: r.Ledger})
	whole.hide(r.Hidden)
	fresh, err := whole.recall(serving)
	if err != nil {
		return Verdict{}, err
	}
	unseen := whole.between(fresh, whole.to).isolated()
	if needed := fewestJudged + leastFailures; len(unseen) < needed {
		return Verdict{Reason: fmt.Sprintf("it takes %d failures that the model has not seen, and there are %d", needed, len(unseen))}, nil
	}

	t := &trial{whole: whole, serving: serving, architecture: architecture, fresh: fresh}
	if err := t.holdOut(unseen[len(unseen)-fewestJudged:]); err != nil {
		return Verdict{}, err
	}
	if !t.urgent() || serving.Starter && len(unseen) < 2*fewestJudged {
		if !r.Routine || len(unseen) < 2*fewestJudged {
			return Verdict{Reason: "no new kind of failure is being missed"}, nil
		}
		if err := t.holdOut(unseen[len(unseen)-min(max(len(unseen)/3, fewestJudged), mostJudged):]); err != nil {
			return Verdict{}, err
		}
	}
	if before := t.tally(t.served, &serving.Manifest); mistakes(before) < t.gainNeeded() {
		return Verdict{Reason: fmt.Sprintf("the model caught %d of the latest %d failures, which leaves too little to improve", before.Caught, before.Failures)}, nil
	}
	candidate, err := t.train(ctx)
	if err != nil {
		return Verdict{}, err
	}
	return t.judge(candidate)
}

// hide takes out the failures, and the lines, whose course is not known.
func (p *period) hide(hidden func(node string, at stamp.Time) bool) {
	excluded := p.excluded
	p.excluded = func(node string, at stamp.Time) bool { return excluded(node, at) || hidden(node, at) }
	for node, outcomes := range p.outcomes {
		p.outcomes[node] = slices.DeleteFunc(outcomes, func(o *outcome) bool { return o.Time < p.from || hidden(node, o.Time) })
	}
	p.stretches = slices.DeleteFunc(p.stretches, func(s *stretch) bool { return s.start() < p.from })
}

// trial is one attempt to beat the serving model.
type trial struct {
	whole        *period
	serving      *model.Model
	architecture arch.Architecture
	fresh        stamp.Time

	taught, heldOut *period
	served          []backtest.Episode // the serving model's, in the held-out period
	manifest        model.Manifest     // the candidate's
	novelty         *novelty
}

// holdOut splits the period a horizon before the given failures, so that their warnings are held out with them.
func (t *trial) holdOut(failures []*outcome) (err error) {
	split := max(failures[0].Time.Add(-t.whole.horizon), t.fresh)
	t.taught, t.heldOut = t.whole.between(t.whole.from, split), t.whole.between(split, t.whole.to)
	t.manifest = grow(t.taught, t.serving, t.architecture.ReadsAll)
	t.novelty = noveltyOf(t.whole, &t.manifest, t.fresh, split)
	t.served, err = episodesOf(t.heldOut, t.serving)
	return err
}

// urgent reports whether the serving model misses failures of a kind that there are now examples of.
func (t *trial) urgent() bool {
	missed := 0
	for i := range t.served {
		if e := &t.served[i]; t.novelty.explains(e.Failure) && t.tally(t.served[i:i+1], &t.serving.Manifest).Caught == 0 {
			missed++
		}
	}
	return float64(missed) >= t.gainNeeded()
}

// gainNeeded is lower for the starter, whose successor is worth having for knowing the site.
func (t *trial) gainNeeded() float64 {
	if t.serving.Starter {
		return 1
	}
	return leastGain
}

func (t *trial) tally(episodes []backtest.Episode, m *model.Manifest) (counts backtest.Counts) {
	for i := range episodes {
		var outcome backtest.Outcome
		if m.Silent == "" {
			outcome = episodes[i].Judge(m.Threshold, t.whole.horizon)
		}
		counts.Add(&episodes[i], outcome)
	}
	return counts
}

func mistakes(c backtest.Counts) float64 { return float64(c.Failures-c.Caught+c.Repeated) + c.False }

func (t *trial) train(ctx context.Context) (*model.Folder, error) {
	folder := &model.Folder{Manifest: t.manifest, SiteCatalog: t.serving.SiteCatalog}
	folder.Calibration = model.Calibration{Slope: 1}
	job := jobOf(ctx, t.taught, &folder.Manifest, folder.Training.Seed+uint64(t.taught.to), func(float64) {})
	job.Parent = &arch.Parent{Graph: t.serving.Graph, Tokens: movedTokens(t.serving, folder.Words)}
	t.novelty.stress(&job)
	return folder, fitNetwork(folder, t.architecture, job)
}

// try returns a folder's episodes in the held-out period, after giving it a calibration and a threshold. It keeps the
// serving model's, unless more failures are held out now than those rest on.
func (t *trial) try(folder *model.Folder) ([]backtest.Episode, error) {
	failures, record := len(t.heldOut.isolated()), &folder.Training
	if t.serving.Starter {
		*record = model.Training{Seed: record.Seed}
	}
	anew := failures >= fewestForThreshold && failures > record.ThresholdFailures && !record.ThresholdGiven
	if !anew {
		folder.Calibration = t.serving.Calibration
	}
	episodes, err := episodesOfFolder(t.heldOut, folder)
	if err == nil && anew {
		folder.Calibration = calibrate(episodes, t.whole.horizon)
		folder.Threshold, record.ThresholdFailures = chooseThreshold(episodes, t.whole.horizon, -1).threshold, failures
	}
	return episodes, err
}

func (t *trial) judge(folder *model.Folder) (Verdict, error) {
	episodes, err := t.try(folder)
	if err != nil {
		return Verdict{}, err
	}
	before, after := t.tally(t.served, &t.serving.Manifest), t.tally(episodes, &folder.Manifest)
	verdict := Verdict{Trained: true, Reason: fmt.Sprintf("of the latest %d failures the candidate caught %d with %.0f false alarms, and the serving model %d with %.0f",
		after.Failures, after.Caught, after.False, before.Caught, before.False)}
	switch {
	case !trusted(after):
		verdict.Reason += "; the candidate's alerts could not be trusted"
		return verdict, nil
	case mistakes(before)-mistakes(after) < t.gainNeeded() || after.F1() <= before.F1():
		verdict.Reason += "; that is no clear gain"
		return verdict, nil
	}
	if forgot, err := t.forgot(folder); forgot || err != nil {
		verdict.Reason += "; but the candidate has forgotten earlier failures"
		return verdict, err
	}
	verdict.Candidate = folder
	return verdict, t.describe(folder, episodes, before, after)
}

// forgot reports whether a folder catches clearly fewer of the earlier failures. The held-out ones cannot show
// that when they are few, or when the nodes of known chains are drained.
func (t *trial) forgot(folder *model.Folder) (bool, error) {
	doomed := *t.taught
	doomed.stretches = slices.DeleteFunc(slices.Clone(doomed.stretches), func(s *stretch) bool { return doomed.next(s.node, s.end()) == nil })
	served, err := episodesOf(&doomed, t.serving)
	if err != nil {
		return false, err
	}
	episodes, err := episodesOfFolder(&doomed, folder)
	return t.tally(episodes, &folder.Manifest).Recall() < t.tally(served, &t.serving.Manifest).Recall()-mostForgotten, err
}

// describe completes a candidate with its figures and its memory.
func (t *trial) describe(folder *model.Folder, episodes []backtest.Episode, before, after backtest.Counts) error {
	showing := func(c backtest.Counts) model.Showing {
		return model.Showing{Caught: c.Caught, False: c.False + float64(c.Repeated), F1: c.F1()}
	}
	record := &folder.Training
	record.From, record.To, record.HeldOut = t.taught.from.UTC(), t.taught.to.UTC(), t.taught.to.UTC()
	record.Failures = len(t.taught.isolated())
	record.Comparison = &model.Comparison{
		Against: t.serving.ID, To: t.whole.to.UTC(), Failures: after.Failures, Before: showing(before), After: showing(after),
	}
	for _, word := range folder.Words {
		if old := t.serving.Vocabulary[word.ID]; word.Precursor && (old == nil || !old.Precursor) {
			record.Comparison.NewPrecursors = append(record.Comparison.NewPrecursors, word.Template)
		}
	}
	found := survey.Findings{From: t.heldOut.from, To: t.heldOut.to, Nodes: t.whole.nodes}
	var packing, marshalling error
	folder.Memory, packing = remember(t.taught, folder.Words)
	record.Metrics, marshalling = json.Marshal(backtest.HeldOut(&folder.Manifest, found, episodes, nil).Score)
	return errors.Join(packing, marshalling)
}
