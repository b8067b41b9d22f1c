package learn

import (
	"slices"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/orders"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// newHeeding is New for a service's history, in which the administrators' verdicts go before the logs.
func newHeeding(m *model.Model, given model.Given, verdicts orders.Verdicts) *Learner {
	l := New(m, given, operators.LedgerOf(verdicts.Unlogged()))
	l.coverage.verdicts = verdicts
	return l
}

// heed shows what a drain or a lost feed hid, where an administrator has said how the alert would have ended.
// It hides a failure that followed a wrong alert: it was real, but the lines before it did not foretell it.
func (c *coverage) heed() {
	for _, v := range c.verdicts {
		if v.Kind == orders.Planned || v.Declining {
			continue
		}
		node, raised := v.Node(), stamp.Of(v.From)
		c.hidden[node] = slices.DeleteFunc(c.hidden[node], func(s eval.Span) bool { return s.From == raised })
		if v.Kind == orders.Wrong && !v.Failure.IsZero() && !v.Failure.After(v.Until) {
			c.hidden[node] = append(c.hidden[node], eval.Span{From: raised, To: stamp.Of(v.Failure)})
		}
	}
}
