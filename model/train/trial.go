package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"forewarn/internal/eval"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/model/savedmodel"
	"forewarn/parser/stamp"
)

// trial is one attempt to beat the serving model.
type trial struct {
	whole        *period
	serving      *model.Model
	architecture arch.Architecture
	fresh        stamp.Time
	given        model.Given

	taught, heldOut *period
	halfway         stamp.Time     // the last held-out failure that may be a reason to train
	served          []eval.Episode // the serving model's, in the held-out period
	manifest        model.Manifest // the candidate's
	novelty         *novelty
}

// holdOut splits the period a horizon before the first of the latest failures, so that its warnings are held out with it.
func (t *trial) holdOut(latest []*eval.Failure) (err error) {
	t.halfway = latest[len(latest)/2-1].Time
	split := max(latest[0].Time.Add(-t.whole.horizon), t.fresh)
	t.taught, t.heldOut = t.whole.between(t.whole.from, split), t.whole.between(split, t.whole.to)
	t.served, err = episodesOf(t.heldOut, t.serving)
	return err
}

// halves divides held-out episodes into those that may be a reason to train, and those that only judge.
func (t *trial) halves(episodes []eval.Episode) (earlier, later []eval.Episode) {
	for _, e := range episodes {
		if e.Failure != nil && e.Failure.Time <= t.halfway || e.Failure == nil && e.Steps[0].Time <= t.halfway {
			earlier = append(earlier, e)
		} else {
			later = append(later, e)
		}
	}
	return earlier, later
}

// prepare finds what is new in the part that is taught.
func (t *trial) prepare() error {
	lately := t.taught.between(t.fresh, t.taught.to)
	if failures := lately.isolated(); len(failures) > mostJudged {
		lately.from = failures[len(failures)-mostJudged].Time.Add(-lately.horizon)
	}
	episodes, err := episodesOf(lately.doomed(), t.serving)
	if err != nil {
		return err
	}
	missed := t.missed(episodes)
	lately.outcomes = eval.Failures{}
	for _, o := range t.taught.failures() {
		// Like an outage, a failure that was caught then counts neither way.
		lately.outcomes.Add(o.Failure, !missed[o])
	}
	t.manifest = grow(t.taught, t.serving, learnMore(t.taught, lately, t.architecture.ReadsAll))
	t.novelty = noveltyOf(t.whole, &t.manifest, t.fresh, t.taught.to)
	return nil
}

// missed returns the isolated failures that the serving model did not catch.
func (t *trial) missed(served []eval.Episode) map[*eval.Failure]bool {
	missed := map[*eval.Failure]bool{}
	for i := range served {
		if counts := t.count(served[i:i+1], &t.serving.Manifest); counts.Failures > counts.Caught {
			missed[served[i].Failure] = true
		}
	}
	return missed
}

// missedNovelty reports whether a failure was missed that is of a kind that there are now examples of.
func (t *trial) missedNovelty(served []eval.Episode) bool {
	for failure := range t.missed(served) {
		if t.novelty.explains(failure) {
			return true
		}
	}
	return false
}

// gainNeeded is lower for the starter, whose successor is worth having for knowing the site.
func (t *trial) gainNeeded() float64 {
	if t.serving.Starter {
		return 1
	}
	return leastGain
}

func (t *trial) count(episodes []eval.Episode, m *model.Manifest) eval.Counts {
	threshold := eval.ThresholdOf(m)
	if m.Silent == "" {
		threshold = cmp.Or(t.given.Threshold, threshold)
	}
	return eval.Estimate(episodes, threshold, t.whole.horizon)
}

func mistakes(c eval.Counts) float64 { return float64(c.Failures-c.Caught+c.Repeated) + c.False }

func (t *trial) run(ctx context.Context) (Verdict, error) {
	folder := &model.Folder{Manifest: t.manifest, SiteCatalog: t.serving.SiteCatalog}
	folder.Calibration = model.Calibration{Slope: 1}
	job := jobOf(ctx, t.taught, &folder.Manifest, folder.Training.Seed+uint64(t.taught.to), func(float64) {})
	job.Parent = &arch.Parent{Graph: t.serving.Graph, Tokens: movedTokens(t.serving, folder.Words)}
	t.novelty.stress(&job)
	if err := fitNetwork(folder, t.architecture, job); err != nil {
		return Verdict{}, err
	}
	if err := t.keepDeclines(folder); err != nil {
		return Verdict{}, err
	}
	return t.judge(folder)
}

// keepDeclines carries over the part that looks days ahead. The starter's stays behind: a site's own model may drain
// nodes, and none of the site's logs have borne that part out.
func (t *trial) keepDeclines(folder *model.Folder) (err error) {
	if t.serving.Starter {
		folder.Declines = &model.Declines{Silent: "it was learned from the starter, and only `forewarn train` learns a site's declines"}
		return nil
	}
	folder.Graph, err = savedmodel.Graft(folder.Graph, t.serving.Graph, model.DeclineSignature)
	return err
}

// try returns a folder's episodes in the held-out period, after giving it a calibration and a threshold. It keeps the
// serving model's, unless more failures are held out now than those rest on.
func (t *trial) try(folder *model.Folder) ([]eval.Episode, error) {
	failures, record := len(t.heldOut.isolated()), &folder.Training
	if t.serving.Starter {
		*record = model.Training{Seed: record.Seed}
	}
	anew := failures >= fewestForThreshold && failures > record.ThresholdFailures && !record.ThresholdGiven && t.given == model.Given{}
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
	before, after := t.count(t.served, &t.serving.Manifest), t.count(episodes, &folder.Manifest)
	verdict := Verdict{Trained: true, Reason: fmt.Sprintf("of the latest %d failures the candidate caught %d with %.0f false alarms, and the serving model %d with %.0f",
		after.Failures, after.Caught, after.False, before.Caught, before.False)}
	switch {
	case !trusted(after):
		verdict.Reason += "; the candidate's alerts could not be trusted"
		return verdict, nil
	case !t.beats(after, before):
		verdict.Reason += "; that is no clear gain"
		return verdict, nil
	case t.laterMistakes(episodes, &folder.Manifest) >= t.laterMistakes(t.served, &t.serving.Manifest):
		verdict.Reason += "; but it did no better on the later half, which had no part in the decision to train"
		return verdict, nil
	case t.given.FalseAlarms > 0 && after.False > max(before.False, math.Ceil(t.given.FalseAlarms*t.days())):
		verdict.Reason += "; but that is over the budget of false alarms"
		return verdict, nil
	}
	if forgot, err := t.forgot(folder); forgot || err != nil {
		verdict.Reason += "; but the candidate has forgotten earlier failures"
		return verdict, err
	}
	verdict.Candidate = folder
	return verdict, t.describe(folder, episodes, before, after)
}

func (t *trial) laterMistakes(episodes []eval.Episode, m *model.Manifest) float64 {
	_, later := t.halves(episodes)
	return mistakes(t.count(later, m))
}

func (t *trial) days() float64 { return t.heldOut.judged().Days }

// beats asks for fewer mistakes, and for a difference that one lucky episode cannot make.
func (t *trial) beats(after, before eval.Counts) bool {
	gain := mistakes(before) - mistakes(after)
	return after.F1() > before.F1() && gain > 0 && max(gain, float64(after.Caught-before.Caught)) >= t.gainNeeded()
}

// forgot reports whether a folder catches clearly fewer of the earlier failures. The held-out ones cannot show
// that when they are few, or when the nodes of known chains are drained.
func (t *trial) forgot(folder *model.Folder) (bool, error) {
	doomed := t.taught.doomed()
	served, err := episodesOf(doomed, t.serving)
	if err != nil {
		return false, err
	}
	episodes, err := episodesOfFolder(doomed, folder)
	return t.count(episodes, &folder.Manifest).Recall() < t.count(served, &t.serving.Manifest).Recall()-mostForgotten, err
}

// describe completes a candidate with its figures and its memory.
func (t *trial) describe(folder *model.Folder, episodes []eval.Episode, before, after eval.Counts) error {
	showing := func(c eval.Counts) model.Showing {
		return model.Showing{Caught: c.Caught, False: c.Wrong(), F1: c.F1()}
	}
	record := &folder.Training
	record.From, record.To, record.HeldOut = t.taught.from.UTC(), t.taught.to.UTC(), t.taught.to.UTC()
	record.Failures, record.JudgedDays = len(t.taught.isolated()), t.days()
	record.Comparison = &model.Comparison{
		Against: t.serving.ID, To: t.whole.to.UTC(), Failures: after.Failures, Before: showing(before), After: showing(after),
	}
	for _, word := range folder.Words {
		if old := t.serving.Vocabulary[word.ID]; word.Precursor && (old == nil || !old.Precursor) {
			record.Comparison.NewPrecursors = append(record.Comparison.NewPrecursors, word.Template)
		}
	}
	score := eval.JudgeAll(episodes, folder.Threshold, t.whole.horizon).Score(record.JudgedDays, t.whole.nodes)
	var packing, marshalling error
	folder.Memory, packing = remember(t.taught, folder.Words)
	record.Metrics, marshalling = json.Marshal(score)
	return errors.Join(packing, marshalling)
}
