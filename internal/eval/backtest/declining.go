package backtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/decline"
	"forewarn/model"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// dailyErrors is how many lines with an error word, within a day, make the count rule alert.
const dailyErrors = 50

// Declining is how the alerts that look days ahead did. Its Failures are all of them, with a decline or without.
type Declining struct {
	eval.Score
	Silent    string     `json:"silent"` // why the model raises none, if so
	Open      int        `json:"open"`   // of the false alerts, those whose days outlast the logs
	CountRule eval.Score `json:"count_baseline"`

	FalseAlerts []FalseAlert `json:"false_alerts"`
}

// Headline is the result in a sentence or two.
func (d *Declining) Headline() string {
	if d.Silent != "" {
		return "This model raises no declining alerts: " + d.Silent + "."
	}
	ahead, open := "", ""
	if d.True > 0 {
		ahead = ", a median of " + Lead(d.MedianLeadSeconds) + " ahead"
	}
	if d.Open > 0 {
		open = fmt.Sprintf(" The logs end too soon to tell for %d of the %.0f false ones.", d.Open, d.False)
	}
	return fmt.Sprintf("Declining alerts would have caught %d of %d failures%s, for %s.%s", d.True, d.Failures, ahead, plural(int(d.False), "false alarm"), open)
}

// CountRuleLines is the count rule's limit for a day.
func (*Declining) CountRuleLines() int { return dailyErrors }

// daysAhead keeps the times of declining alerts, and of the count rule's. A node has one in five days, or one for each failure.
type daysAhead struct {
	ledger            *operators.Ledger
	predicted, byRule raisedAt
	alerts            alertBook // the predicted ones in full
	counts            pipeline.ByNode[errorCount]
}

type raisedAt map[string][]stamp.Time

type errorCount struct {
	since stamp.Time
	lines int
	alert eval.Latch
}

func newDaysAhead(ledger *operators.Ledger) *daysAhead {
	return &daysAhead{ledger: ledger, predicted: raisedAt{}, byRule: raisedAt{}, alerts: alertBook{}}
}

func (d *daysAhead) raise(alerts raisedAt, node string, at stamp.Time) {
	if !d.ledger.Excluded(node, at) {
		alerts[node] = append(alerts[node], at)
	}
}

// countError takes a line with an error word.
func (d *daysAhead) countError(node *pipeline.Node, step *eval.Step) {
	c := d.counts.Of(node)
	if c.lines == 0 || eval.Apart(c.since, step.Time, 24*time.Hour) {
		c.since, c.lines = step.Time, 0
	}
	if c.lines++; c.lines >= dailyErrors && c.alert.Fires(step, 1, decline.Horizon) {
		d.raise(d.byRule, node.Name, step.Time)
	}
}

func (d *daysAhead) fail(node *pipeline.Node, at stamp.Time) {
	if c := d.counts.Get(node); c != nil {
		c.lines = 0
		c.alert.Release(at)
	}
}

func (d *daysAhead) summary(m *model.Declines, found *survey.Findings, over eval.Judged, names *nodename.Map) *Declining {
	s := new(Declining)
	var wrong []eval.Moment
	s.Score, wrong = d.predicted.judge(found, over, names)
	s.CountRule, _ = d.byRule.judge(found, over, names)
	for _, m := range wrong {
		if found.To.Sub(m.Time) < decline.Horizon {
			s.Open++
		}
	}
	cases := casebook{
		horizon: decline.Horizon, ledger: d.ledger, period: over.Period, failures: eval.NewFailures(found.Failures, nil), alerts: d.alerts.resolved(names),
	}
	s.FalseAlerts = cases.falseAlerts(wrong)
	if m == nil || len(m.Troubles) == 0 {
		s.Silent = "it was not trained to look days ahead"
	}
	if m != nil {
		s.Silent = cmp.Or(m.Silent, s.Silent)
	}
	return s
}

// judge excuses no alert for a reboot or an outage: within five days, many nodes meet one by chance.
func (alerts raisedAt) judge(found *survey.Findings, over eval.Judged, names *nodename.Map) (score eval.Score, wrong []eval.Moment) {
	byNode := raisedAt{}
	for name, times := range alerts {
		byNode[names.Resolve(name)] = append(byNode[names.Resolve(name)], times...)
	}
	failures, cutter := eval.NewFailures(found.Failures, nil), eval.NewCutter(decline.Horizon)
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		next := func(at stamp.Time) *eval.Failure { return failures.Next(node, at, decline.Horizon) }
		var steps []eval.Step
		for _, at := range slices.Sorted(slices.Values(byNode[node])) {
			if steps = append(steps, eval.Step{Time: at}); next(at) == nil {
				wrong = append(wrong, eval.Moment{Node: node, Time: at})
			}
		}
		cutter.Add(steps, 1, next)
	}
	var results eval.Results
	for _, e := range cutter.Close(failures.ByTime()) {
		e.LeastLead = decline.LeastLead
		outcome := eval.Outcome{Episode: &e}
		for i := range e.Steps {
			outcome.Add(&e.Steps[i], decline.Horizon)
		}
		results.Add(outcome)
	}
	return results.Score(over.Days, found.Nodes), wrong
}
