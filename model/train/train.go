package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// Options says what to learn.
type Options struct {
	Arch        model.Arch
	Seed        uint64
	LeadClasses model.LeadClasses
	// FalseAlarmsPerDay is a budget for the whole machine. If negative, the threshold is chosen for the best F1.
	FalseAlarmsPerDay float64
	Threshold         float32    // if not zero, it replaces the one that would be chosen
	From, To          stamp.Time // the first and last line that were read
	Workers           int
	Progress          func(done float64)
}

// Result is a model, and how its twins did on the parts of the period that they had not seen.
type Result struct {
	Folder   *model.Folder
	Episodes []eval.Episode
	Keywords []eval.Episode // of the keyword baseline, in the same period
	Judged   eval.Judged    // the time that the episodes come from
	// Overrun is how many times the budget the false alarms were, where keeping to it would have cost too much. Otherwise it is zero.
	Overrun float64
}

// ErrNoFailures reports logs that hold nothing to learn from.
var ErrNoFailures = errors.New("the logs hold no node failure to learn from")

// Train learns a model from the corpus.
func (c *Corpus) Train(ctx context.Context, options Options) (*Result, error) {
	architecture, err := arch.Named(options.Arch)
	if err != nil {
		return nil, err
	}
	whole := c.period(options.From, options.To)
	if len(whole.isolated()) == 0 {
		return nil, fmt.Errorf("%w (%d in outages do not count): give a longer period, check with `forewarn failures` that the catalog "+
			"knows this site's terminal lines, or list the failures with --failures", ErrNoFailures, len(whole.failures()))
	}
	final, episodes, err := fitAndTry(ctx, whole, architecture, options)
	if err != nil {
		return nil, err
	}

	final.Calibration = calibrate(episodes, whole.horizon, expectedOf(options.Arch)...)
	judged, budget := whole.judged(), options.FalseAlarmsPerDay
	if budget > 0 {
		budget *= judged.Days
	}
	chosen := chooseThreshold(episodes, whole.horizon, budget)
	final.Threshold, final.Silent = cmp.Or(options.Threshold, chosen.threshold), chosen.silent
	from, to := options.From, options.To
	if heard := whole.heard; len(heard) > 0 { // a stray line is not where the logs begin or end
		from, to = max(from, heard[0].From), min(to, heard[len(heard)-1].To)
	}
	final.Training = model.Training{
		From: from.UTC(), To: to.UTC(), HeldOut: from.UTC(), Failures: len(whole.isolated()), Seed: options.Seed,
		JudgedDays: judged.Days, ThresholdFailures: len(whole.isolated()), ThresholdGiven: options.Threshold != 0 || options.FalseAlarmsPerDay >= 0,
	}
	if final.Memory, err = remember(whole, final.Words); err != nil {
		return nil, err
	}
	return &Result{Folder: final, Episodes: episodes, Keywords: keywordEpisodesOf(whole), Judged: judged, Overrun: chosen.overrun}, nil
}

func (c *Corpus) period(first, last stamp.Time) *period {
	var found []life.Failure
	for _, f := range c.failures.ByTime() {
		found = append(found, f.Failure)
	}
	outcomes := eval.NewFailures(c.ledger.Settle(found, first, last, c.machineSize.Nodes))
	return &period{
		from: first, to: last + 1, heard: c.heard.Period(), horizon: c.shape.Horizon, stretches: whileAlive(c.stretches(), outcomes), phrases: c.phrases,
		nodes: max(len(c.tracks), 1), outcomes: outcomes, excluded: c.ledger.Excluded, names: c.names(), machineSize: c.machineSize.Nodes,
		times: newJudgedTimes(),
	}
}

func (c *Corpus) names() (names []string) {
	for node := range c.tracks {
		if !nodename.IsComponent(node.Name) {
			names = append(names, node.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fit learns phrases, chains and a network from one period. The result is not calibrated yet.
func fit(ctx context.Context, p *period, architecture arch.Architecture, options Options, progress func(float64)) (*model.Folder, error) {
	folder := &model.Folder{Manifest: model.Manifest{
		Arch: options.Arch, HorizonSeconds: p.horizon.Seconds(), Context: architecture.Context, Widths: architecture.Widths,
		Calibration: model.Calibration{Slope: 1}, Threshold: 0.5, LeadClasses: options.LeadClasses,
		Classes: classesOf(p.isolated()), Words: learnWords(p, architecture.ReadsAll),
	}}
	return folder, fitNetwork(folder, architecture, jobOf(ctx, p, &folder.Manifest, options.Seed, progress))
}

// jobOf returns what a period teaches a network with this manifest, and gives the manifest its chains.
func jobOf(ctx context.Context, p *period, m *model.Manifest, seed uint64, progress func(float64)) arch.Job {
	job := arch.Job{
		Context: ctx, Tokens: 1, Precursors: Precursors(m.Words), Classes: len(m.Classes), Horizon: p.horizon,
		LeadClasses: m.LeadClasses, Random: rand.New(rand.NewPCG(seed, 0)), Progress: progress,
	}
	job.Examples, job.Sequences = examplesOf(p, m)
	for _, word := range m.Words {
		job.Tokens = max(job.Tokens, int(word.Token)+1)
	}
	for _, example := range job.Examples {
		job.Failures = max(job.Failures, int(example.Failure))
	}
	m.Chains = chainsOf(job.Examples, m)
	return job
}

func fitNetwork(folder *model.Folder, architecture arch.Architecture, job arch.Job) (err error) {
	if folder.Graph, err = architecture.Fit(job); err != nil || !architecture.SkipsCalm {
		return err
	}
	return markCalm(folder, &job)
}
