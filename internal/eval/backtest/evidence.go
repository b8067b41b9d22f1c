package backtest

import (
	"slices"

	"forewarn/internal/eval"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// wouldWarn reports whether the model would have heeded a line of a running node.
func (b *Backtest) wouldWarn(record *parser.Record, node *pipeline.Node) bool {
	if node == nil || record.Phrase == nil || record.Origin == parser.User || record.Phrase.Rule.NamesOthers() {
		return false
	}
	word := b.model.Vocabulary[record.Phrase.ID]
	return word != nil && word.Precursor && !word.Calm
}

// remember keeps a line for the failure that may follow it.
func (b *Backtest) remember(node *pipeline.Node, record *parser.Record, telling, ignored bool) {
	lines := &b.nodes.Of(node).recent
	lines.add(record, telling, ignored, b.model.Horizon())
	if b.ledger.HasTickets() {
		for _, ticket := range b.ledger.TicketsOf(node.Name, node.NID, record.Time, record.Time.Add(b.model.Horizon())) {
			b.before[eval.Moment{Node: node.Name, Time: ticket.Time}] = lines.clone()
		}
	}
}

func (b *Backtest) thresholdAt(at stamp.Time) (threshold float32) {
	for _, t := range b.thresholds {
		if t.from <= at {
			threshold = t.threshold
		}
	}
	return threshold
}

func (b *Backtest) casebook(found *survey.Findings, over eval.Judged) *casebook {
	c := &casebook{
		horizon: b.model.Horizon(), threshold: b.thresholdAt, ledger: b.ledger, period: over.Period,
		failures: eval.NewFailures(found.Failures, found.Outages), alerts: b.alerts.resolved(b.names), lines: map[string]recentLines{},
		expired: map[eval.Moment]bool{},
	}
	for _, alert := range b.wrong {
		c.expired[alert] = true
	}
	for failure, lines := range b.before {
		node := b.names.Resolve(failure.Node)
		c.lines[node] = append(c.lines[node], lines...)
	}
	return c
}

func (b *Backtest) judged(found *survey.Findings) eval.Judged {
	var nodes []string
	for _, node := range b.nodes.Nodes() {
		if b.nodes.Get(node).recent != nil && !nodename.IsComponent(node.Name) {
			nodes = append(nodes, b.names.Resolve(node.Name))
		}
	}
	slices.Sort(nodes)
	return eval.JudgedOf(b.heard.Period().Within(found.From, found.To), b.ledger.Excluded, slices.Compact(nodes), found.Nodes)
}
