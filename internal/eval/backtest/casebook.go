package backtest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// laterFailure is how long after a false alert has expired its node's failure is still worth telling.
const laterFailure = 24 * time.Hour

// Miss is a failure with no true alert.
type Miss struct {
	Time     time.Time     `json:"time"`
	Node     string        `json:"node"`
	Class    catalog.Class `json:"class"`
	Reason   Reason        `json:"reason"`
	PeakRisk float32       `json:"peak_risk"` // while an alert could have been in time
	Line     string        `json:"line"`      // that shows the failure
	Lines    []Line        `json:"lines"`     // that came before it
	// The alert or the risk that the reason speaks of, if any.
	AlertTime time.Time `json:"alert_time,omitzero"`
	Risk      float32   `json:"risk"` // PeakRisk otherwise
}

// FalseAlert is an alert that no failure followed within its horizon.
type FalseAlert struct {
	Time     time.Time     `json:"time"`
	Node     string        `json:"node"`
	Class    catalog.Class `json:"class"` // that it foretold
	Reason   Reason        `json:"reason"`
	Risk     float32       `json:"risk"`
	Lines    []Line        `json:"lines"` // that raised it
	FailedAt time.Time     `json:"failed_at,omitzero"`
}

// raised is what is kept of an alert.
type raised struct {
	at    stamp.Time
	risk  float32
	class catalog.Class
	lines []Line
}

// alertBook holds each node's alerts of one kind.
type alertBook map[string][]raised

func (b alertBook) add(a *alert.Alert) {
	r := raised{a.Raised, a.Prediction.Risk, a.Prediction.Class, []Line{}}
	for _, e := range a.Evidence[:min(len(a.Evidence), quotedLines)] {
		r.lines = append(r.lines, quote(e.Time, e.Message, e.Count))
	}
	slices.SortStableFunc(r.lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	b[a.Node] = append(b[a.Node], r)
}

// resolved files the alerts under their nodes' final names, by time.
func (b alertBook) resolved(names *nodename.Map) alertBook {
	final := alertBook{}
	for _, name := range slices.Sorted(maps.Keys(b)) {
		node := names.Resolve(name)
		final[node] = append(final[node], b[name]...)
		slices.SortStableFunc(final[node], func(a, b raised) int { return cmp.Compare(a.at, b.at) })
	}
	return final
}

// latest returns the node's last alert up to a time. Its time is zero if there is none.
func (b alertBook) latest(node string, at stamp.Time) raised {
	n, _ := slices.BinarySearchFunc(b[node], at+1, func(r raised, at stamp.Time) int { return cmp.Compare(r.at, at) })
	if n == 0 {
		return raised{lines: []Line{}}
	}
	return b[node][n-1]
}

// casebook has what it takes to tell why each case went wrong. All names in it are final.
type casebook struct {
	horizon   time.Duration
	threshold func(at stamp.Time) float32 // eval.Never while the model is silent
	ledger    *operators.Ledger
	period    eval.Period
	failures  eval.Failures
	alerts    alertBook
	lines     map[string]recentLines
	expired   map[eval.Moment]bool // the alerts that ran their time
}

func (c *casebook) falseAlerts(moments []eval.Moment) []FalseAlert {
	list := []FalseAlert{}
	for _, m := range moments {
		r, deadline := c.alerts.latest(m.Node, m.Time), m.Time.Add(c.horizon)
		a := FalseAlert{Time: m.Time.UTC(), Node: m.Node, Class: r.class, Reason: NoFailure, Risk: r.risk, Lines: r.lines}
		if next := c.failures.Next(m.Node, deadline, laterFailure); next != nil {
			a.Reason, a.FailedAt = FailedLater, next.Time.UTC()
		} else if len(c.period.Within(deadline-1, deadline)) == 0 || c.ledger.Excluded(m.Node, deadline) {
			a.Reason = Unseen
		}
		list = append(list, a)
	}
	slices.SortFunc(list, func(a, b FalseAlert) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Node, b.Node)) })
	return list
}

// chances is what the model made of a node before its failure.
type chances struct {
	scored, due    bool    // in time
	peak, latePeak float32 // in time, and after that
	cancelled      bool
}

func (c *casebook) chancesOf(o eval.Outcome, threshold float32) (had chances) {
	if o.Episode == nil {
		return had
	}
	for _, step := range o.Steps {
		switch _, verdict := o.Meet(step.Time, c.horizon); verdict {
		case eval.InTime, eval.Unproven:
			had.scored, had.due, had.peak = true, had.due || step.Fires(threshold), max(had.peak, step.Risk)
		case eval.Late:
			had.latePeak = max(had.latePeak, step.Risk)
		}
	}
	had.cancelled = o.Cancelled > 0
	return had
}

// miss gives the reason that came nearest to a true alert.
func (c *casebook) miss(f life.Failure, o eval.Outcome, warned bool) Miss {
	threshold := c.threshold(f.Time)
	had, last := c.chancesOf(o, threshold), c.alerts.latest(f.Node, f.Time-1)
	lines := c.lines[f.Node].within(f.Time.Add(-c.horizon), f.Time)
	m := Miss{Time: f.Time.UTC(), Node: f.Node, Class: f.Class, PeakRisk: had.peak, Risk: had.peak, Line: f.Line, Lines: lines.quoted()}
	warning := func(was func(run) bool) bool {
		return slices.ContainsFunc(lines, func(l run) bool { return l.telling && f.Time.Sub(l.first) >= eval.MinLead && was(l) })
	}
	blame := func(reason Reason, a raised) {
		if m.Reason = reason; a.at != 0 {
			m.AlertTime, m.Risk = a.at.UTC(), a.risk
		}
		if len(m.Lines) == 0 && a.lines != nil {
			m.Lines = a.lines
		}
	}
	early := c.expired[eval.Moment{Node: f.Node, Time: last.at}] && !eval.Apart(last.at, f.Time, 2*c.horizon) &&
		c.failures.After(f.Node, last.at).Time == f.Time
	switch {
	case o.Verdict == eval.Unproven:
		blame(Unproven, raised{at: o.Alert.Time, risk: o.Alert.Risk})
	case o.Verdict == eval.Late:
		blame(Late, raised{at: o.Alert.Time, risk: o.Alert.Risk})
	case had.cancelled && !eval.Apart(last.at, f.Time, c.horizon):
		blame(Cancelled, last)
	case early:
		blame(Expired, last)
	case had.due:
		m.Reason = HeldBack
	case had.peak >= threshold:
		m.Reason = Waited
	case had.latePeak >= threshold:
		m.Reason, m.Risk = LateRisk, had.latePeak
	case had.scored && threshold == eval.Never:
		m.Reason = Silenced
	case warning(func(l run) bool { return !l.ignored && c.ledger.Excluded(f.Node, l.first) }):
		m.Reason = Excluded
	case had.scored && warned:
		m.Reason = LowRisk
	case warning(func(l run) bool { return l.ignored }):
		m.Reason = NotRunning
	case warned:
		m.Reason = Unscored
	default:
		m.Reason = NoWarning
	}
	return m
}
