package scoreboard

import (
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// Saved is the live score as it is kept across a restart, with what verdicts and late lines may still change.
type Saved struct {
	Model   string        `json:"model"`
	Since   time.Time     `json:"since"`
	Nodes   int           `json:"nodes"`
	Horizon time.Duration `json:"horizon"`

	Counts    eval.Counts     `json:"counts"`
	InOutages int64           `json:"in_outages"`
	Excused   int64           `json:"excused"`
	Leads     []time.Duration `json:"leads"`

	Failures []savedFailure `json:"failures"`
	Alerts   []savedAlert   `json:"alerts"`

	Declining DecliningScore `json:"declining"`
	Declines  []endedDecline `json:"declines"`
}

type savedFailure struct {
	Failure life.Failure `json:"failure"`
	Outage  bool         `json:"outage,omitempty"`
	Arrived time.Time    `json:"arrived"`
}

type savedAlert struct {
	ID     string     `json:"id"`
	Node   string     `json:"node"`
	Raised stamp.Time `json:"raised"`
	Cut    stamp.Time `json:"cut,omitempty"`
	Ended  stamp.Time `json:"ended"`
}

// Changes rises whenever there is something new to save.
func (b *Board) Changes() int { return b.changes }

// Save returns a copy of the score.
func (b *Board) Save() Saved {
	s := &b.score
	saved := Saved{
		Model: b.model, Since: b.since, Nodes: b.nodes(), Horizon: s.horizon,
		Counts: s.closed.Counts, InOutages: s.closed.InOutages, Excused: s.closed.Excused, Leads: slices.Clone(s.closed.Leads),
		Declining: s.closed.Declining, Declines: slices.Clone(s.declines),
	}
	for _, f := range s.failures {
		saved.Failures = append(saved.Failures, savedFailure{f.Failure.Failure, f.Outage, f.arrived})
	}
	for _, a := range s.alerts {
		saved.Alerts = append(saved.Alerts, savedAlert{a.id, a.node, a.Time, a.Cut, a.at})
	}
	return saved
}

// Resume goes on from a saved score, if that is of the model in use. It comes before the first Observe.
func (b *Board) Resume(saved Saved, now time.Time) {
	if saved.Model == "" || saved.Model != b.model {
		return
	}
	s := &b.score
	b.since, b.nodesBefore, s.horizon = saved.Since, saved.Nodes, saved.Horizon
	s.closed.Counts, s.closed.InOutages, s.closed.Excused, s.closed.Leads = saved.Counts, saved.InOutages, saved.Excused, saved.Leads
	s.closed.Declining, s.declines = saved.Declining, saved.Declines
	for _, f := range saved.Failures {
		s.failures[eval.MomentOf(f.Failure)] = found{eval.Failure{Failure: f.Failure, Outage: f.Outage}, f.Arrived}
	}
	for _, a := range saved.Alerts {
		s.alerts = append(s.alerts, ended{a.ID, a.Node, eval.Step{Time: a.Raised, Cut: a.Cut}, a.Ended})
	}
	s.stale = true
	s.resumed = b.Figures(now).Score
}

// sinceResume starts the metrics' counters at zero. After a kill they could else come back a little lower,
// which Prometheus would take for a reset, and count everything again.
func (s *score) sinceResume(sum Score) Score {
	sum.Outcomes, sum.LeadTotal = maps.Clone(sum.Outcomes), sum.LeadTotal-s.resumed.LeadTotal
	for outcome, count := range s.resumed.Outcomes {
		sum.Outcomes[outcome] -= count
	}
	return sum
}
