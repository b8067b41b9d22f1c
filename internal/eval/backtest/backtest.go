// Package backtest judges a model's predictions against the failures that followed.
//
// A Backtest takes the pipeline's output as a stream and folds each episode into totals when it closes,
// so its memory follows the nodes, the failures and the days, and not the lines. HeldOut gives the same
// Summary for the weighted episodes of training.
package backtest

import (
	"cmp"
	"fmt"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/survey"
	"forewarn/internal/ingest/logfile"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// Backtest follows a pipeline that runs a model over old logs.
type Backtest struct {
	model               *model.Model
	names               *nodename.Map
	survey              *survey.Survey
	predicted, baseline *follower
	keywords            eval.Keywords
	events              *nextEvents
	days                *daysAhead

	ledger     *operators.Ledger
	heard      eval.Heard
	nodes      *nodeStates
	before     map[eval.Moment]recentLines // each failure, found or on a ticket
	alerts     alertBook
	wrong      []eval.Moment
	thresholds []thresholdFrom // more than one only where models are learned on the way
}

type thresholdFrom struct {
	from      stamp.Time
	threshold float32
}

// New starts a backtest that takes the operators' records into account. names is the pipeline's node map.
func New(m *model.Model, ledger *operators.Ledger, names *nodename.Map) *Backtest {
	b := &Backtest{
		model: m, names: names, survey: survey.New(ledger, names, m.Horizon()), events: newNextEvents(m),
		// The alerts in force are the pipeline's own. Only those of other thresholds are worked out here.
		predicted: newFollower(newTotals(m.Horizon(), eval.Never).withCurve(), ledger),
		baseline:  newFollower(newTotals(m.Horizon(), 1), ledger),
		days:      newDaysAhead(ledger),
		ledger:    ledger, nodes: new(nodeStates), before: map[eval.Moment]recentLines{},
		alerts: alertBook{}, thresholds: []thresholdFrom{{0, eval.ThresholdOf(&m.Manifest)}},
	}
	b.predicted.nodes, b.baseline.nodes, b.events.known.nodes, b.baseline.slot = b.nodes, b.nodes, b.nodes, 1
	b.predicted.wrong = func(m eval.Moment) { b.wrong = append(b.wrong, m) }
	return b
}

// Add takes the next records, with the pipeline's output for them.
func (b *Backtest) Add(records []parser.Record, out *pipeline.Output) {
	b.survey.Add(records, out)
	for i := range out.Declines {
		if a := &out.Declines[i]; a.State == alert.Firing {
			b.days.raise(b.days.predicted, a.Node, a.Raised)
			b.days.alerts.add(a)
		}
	}
	for i := range out.Alerts {
		if a := &out.Alerts[i]; a.State == alert.Firing && !b.ledger.Excluded(a.Node, a.Raised) {
			b.alerts.add(a)
		}
	}
	if threshold := eval.ThresholdOf(&out.Model.Manifest); len(records) > 0 && threshold != b.thresholds[len(b.thresholds)-1].threshold {
		b.thresholds = append(b.thresholds, thresholdFrom{records[0].Time, threshold})
	}
	for part := range out.Parts(records) {
		last := len(part.Records) - 1
		for i := range last {
			prefetchLater(b.nodes, part.Records[i:], part.Events[i:])
			b.line(&part.Records[i], &part.Events[i], out.Model, nil)
		}
		b.line(&part.Records[last], &part.Events[last], out.Model, part.Alerts)
	}
}

func (b *Backtest) line(record *parser.Record, event *pipeline.Event, served *model.Model, alerts []alert.Alert) {
	if record.Phrase != nil && !record.Undated {
		b.heard.Add(record.Time)
	}
	for i, node := range event.Failed() {
		failure := &event.Failures[i]
		at := failure.Time
		if failure.Unusable {
			at = max(at, record.Time) // a lockup's later reports may have raised an alert, which ends with it
		}
		b.predicted.fail(node, at)
		b.baseline.fail(node, at)
		b.days.fail(node, at)
		if state := b.nodes.Get(node); state != nil && state.recent != nil {
			b.before[eval.MomentOf(*failure)] = state.recent.clone()
		}
	}
	for node, at := range event.Ended() {
		b.predicted.release(node, at)
		b.baseline.release(node, at)
	}
	node := event.Node
	if pipeline.EndsEpisode(event.Verdict) {
		b.events.end(event, record)
	}
	if !event.MayWarn(record) {
		if event.Verdict == life.Ignored && b.wouldWarn(record, node) {
			b.remember(node, record, true, true)
		}
		return
	}
	if isTelling(event) {
		b.remember(node, record, event.Scored || event.Label == catalog.Error, false)
	}
	b.events.add(event, record, served)
	if step, ok := b.keywords.Step(record.Phrase, record.Time); ok {
		b.days.countError(node, &step)
		if step.Raised = b.baseline.try(node, &step); step.Raised != 0 {
			b.baseline.step(node, step)
		}
	}

	step := eval.Step{Time: record.Time, Prediction: event.Prediction}
	for _, a := range alerts {
		switch {
		case a.State != alert.Firing:
		case event.Scored && a.Raised == record.Time:
			step.Raised = 1
		default: // a late line completed a chain that ends after it
			later := eval.Step{Time: a.Raised, Prediction: a.Prediction}
			later.Raised = 1 | b.predicted.try(node, &later)
			b.predicted.step(node, later)
		}
	}
	if event.Scored {
		step.Raised |= b.predicted.try(node, &step)
		b.predicted.step(node, step)
	}
}

// Summary ends the backtest. nodes is the size of the machine, or zero to count the hosts that logged.
func (b *Backtest) Summary(read logfile.Summary, nodes int) (*Summary, error) {
	found := b.survey.Findings(read)
	found.Nodes = cmp.Or(nodes, found.Nodes)
	over := b.judged(&found)
	predicted, baseline := b.predicted.finish(&found, b.names), b.baseline.finish(&found, b.names)
	for i := range b.wrong {
		b.wrong[i].Node = b.names.Resolve(b.wrong[i].Node)
	}
	cases := b.casebook(&found, over)
	s := summarize(&b.model.Manifest, &found, over, cases, predicted, baseline)
	s.Model.ID, s.Declining = b.model.ID, b.days.summary(b.model.Declines, &found, over, b.names)
	s.FalseAlerts = cases.falseAlerts(b.wrong)
	for node, alerts := range cases.alerts {
		for _, a := range alerts {
			s.History.Alerts = append(s.History.Alerts, eval.Moment{Node: node, Time: a.at})
		}
	}
	if s.TooLittle != "" {
		s.Warnings = append(s.Warnings, fmt.Sprintf("there is too little to judge, only %s; give at least a day of logs, with %d failures or more", s.TooLittle, leastFailures))
	}
	switch trained := b.model.Training; {
	case b.model.Starter:
		s.Warnings = append(s.Warnings, "this is the starter model, which knows only simulated logs; run `forewarn train` on this site's own")
	case len(over.Period.Within(stamp.Of(trained.From), stamp.Of(trained.To))) > 0:
		s.Warnings = append(s.Warnings, fmt.Sprintf("these logs overlap the model's training (%s to %s UTC), so the figures may flatter it; "+
			"add --since %s", trained.From.Format(time.DateTime), trained.To.Format(time.DateTime), trained.To.Add(time.Second).Format(time.RFC3339)))
	}
	var err error
	if s.NextEvent, err = b.events.summary(); err != nil {
		return nil, fmt.Errorf("cannot forecast events: %w", err)
	}
	return s, nil
}

// HeldOut sums up the episodes of a model and of the keyword baseline in the period that training held out.
func HeldOut(m *model.Manifest, found survey.Findings, over eval.Judged, episodes, baseline []eval.Episode) *Summary {
	cases := &casebook{horizon: m.Horizon(), threshold: func(stamp.Time) float32 { return eval.ThresholdOf(m) }}
	return summarize(m, &found, over, cases, newTotals(m.Horizon(), eval.ThresholdOf(m)).withCurve().judge(episodes), newTotals(m.Horizon(), 1).judge(baseline))
}
