package backtest

import (
	"cmp"
	"maps"
	"slices"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// track is what is still open for one node.
type track struct {
	steps   []eval.Step // by time
	held    []eval.Step // the episode before, since a failure may be reported long after its time
	latches []eval.Latch
}

// follower cuts the steps of every node into episodes. Those that a failure may follow wait for the end of
// the logs, since only then is it known which failures stand, which were outages, and which tickets repeat a logged one.
type follower struct {
	*totals
	ledger  *operators.Ledger
	nodes   *nodeStates
	slot    int // of its track in a node's state
	waiting map[string][][]eval.Step
	// wrong, if set, hears of each false alert under the rule in force.
	wrong func(eval.Moment)
}

func newFollower(t *totals, ledger *operators.Ledger) *follower {
	return &follower{totals: t, ledger: ledger, nodes: new(nodeStates), waiting: map[string][][]eval.Step{}}
}

// try returns the rules under which a step raises an alert. That is decided as it arrives, so an episode may be cut anywhere.
func (f *follower) try(node *pipeline.Node, step *eval.Step) (raised uint32) {
	if step.Risk < min(f.rules[0].threshold, 1.0/curveSteps) { // as nearly all are
		return 0
	}
	t := f.trackOf(node)
	for i := range t.latches {
		if t.latches[i].Fires(step, f.rules[i].threshold, f.horizon) {
			raised |= 1 << i
		}
	}
	return raised
}

func (f *follower) trackOf(node *pipeline.Node) *track {
	t := &f.nodes.Of(node).tracks[f.slot]
	if t.latches == nil {
		t.latches = make([]eval.Latch, len(f.rules))
	}
	return t
}

func (f *follower) step(node *pipeline.Node, s eval.Step) {
	if f.ledger.Excluded(node.Name, s.Time) {
		return
	}
	t := f.trackOf(node)
	if n := len(t.steps); n > 0 && eval.Apart(t.steps[n-1].Time, s.Time, f.horizon) {
		f.close(node, t, n)
	} else if n > 0 && eval.Overlong(t.steps[0].Time, s.Time, f.horizon) {
		f.close(node, t, before(t.steps, s.Time.Add(-f.horizon)))
	}
	t.steps = slices.Insert(t.steps, before(t.steps, s.Time+1), s)
}

// before returns how many steps are earlier than a time.
func before(steps []eval.Step, at stamp.Time) int {
	n, _ := slices.BinarySearchFunc(steps, at, func(s eval.Step, at stamp.Time) int { return cmp.Compare(s.Time, at) })
	return n
}

// close ends an episode of the track's first n steps, which no logged failure has followed so far.
func (f *follower) close(node *pipeline.Node, t *track, n int) {
	if n == 0 {
		return
	}
	cut := slices.ContainsFunc(t.steps[:n], func(s eval.Step) bool { return s.Cut != 0 })
	if cut || f.ledger.HasTickets() && f.ledger.TicketsOf(node.Name, node.NID, t.steps[0].Time, t.steps[n-1].Time.Add(f.horizon)) != nil {
		f.wait(node, t.steps[:n]) // a boot may yet prove to follow a crash
	} else {
		f.foldHeld(node, t)
		t.held = append(t.held, t.steps[:n]...)
	}
	t.steps = slices.Delete(t.steps, 0, n)
}

func (f *follower) foldHeld(node *pipeline.Node, t *track) {
	if len(t.held) > 0 {
		f.fold(node.Name, &eval.Episode{Steps: t.held, Weight: 1})
		t.held = t.held[:0]
	}
}

func (f *follower) wait(node *pipeline.Node, steps []eval.Step) {
	if len(steps) > 0 {
		f.waiting[node.Name] = append(f.waiting[node.Name], slices.Clone(steps))
	}
}

// release ends a node's life, and cuts short the alerts that were open.
func (f *follower) release(node *pipeline.Node, at stamp.Time) {
	if f.nodes.Get(node) == nil {
		return
	}
	t := f.trackOf(node)
	for i := range t.latches {
		t.latches[i].Release(at)
	}
	for i := before(t.steps, at.Add(-f.horizon)); i < before(t.steps, at); i++ {
		t.steps[i].Cut = cmp.Or(t.steps[i].Cut, at)
	}
}

func (f *follower) fail(node *pipeline.Node, at stamp.Time) {
	f.release(node, at)
	if f.nodes.Get(node) == nil {
		return
	}
	t := f.trackOf(node)
	if f.ledger.Excluded(node.Name, at) {
		t.steps = slices.Delete(t.steps, before(t.steps, at.Add(-f.horizon)), before(t.steps, at))
		return
	}
	n := before(t.steps, at)
	f.wait(node, append(t.held, t.steps[:n]...))
	t.steps, t.held = slices.Delete(t.steps, 0, n), t.held[:0]
}

func (f *follower) fold(node string, e *eval.Episode) {
	var raised uint32
	for i := range e.Steps {
		raised |= e.Steps[i].Raised
	}
	for r := range f.rules {
		if r > 0 && raised>>r == 0 && e.Failure == nil {
			break
		}
		outcome := eval.Outcome{Episode: e}
		for i := range e.Steps {
			if e.Steps[i].Raised&(1<<r) == 0 {
				continue
			}
			before := outcome.False
			if outcome.Add(&e.Steps[i], f.horizon); r == 0 && outcome.False > before && f.wrong != nil {
				f.wrong(eval.Moment{Node: node, Time: e.Steps[i].Time})
			}
		}
		f.add(r, outcome)
	}
}

// finish folds what is open or waiting, against the failures as they were settled.
func (f *follower) finish(found *survey.Findings, names *nodename.Map) *totals {
	for _, node := range slices.SortedFunc(slices.Values(f.nodes.Nodes()), func(a, b *pipeline.Node) int { return cmp.Compare(a.Name, b.Name) }) {
		t := f.trackOf(node)
		f.close(node, t, len(t.steps))
		f.foldHeld(node, t)
	}
	failures, waiting := eval.NewFailures(found.Failures, found.Outages), map[string][][]eval.Step{}
	for node := range failures {
		waiting[node] = nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.waiting)) {
		node := names.Resolve(name)
		waiting[node] = append(waiting[node], f.waiting[name]...)
	}
	for _, node := range slices.Sorted(maps.Keys(waiting)) {
		cutter := eval.NewCutter(f.horizon)
		for _, steps := range waiting[node] {
			cutter.Add(steps, 1, func(at stamp.Time) *eval.Failure { return failures.Next(node, at, f.horizon) })
		}
		for _, e := range cutter.Close(failures[node]) {
			f.fold(node, &e)
		}
	}
	return f.totals
}
