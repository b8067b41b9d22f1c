package main

import (
	"fmt"
	"slices"
	"strconv"

	"forewarn/internal/eval/backtest"
)

// comparisonTable prints several models' backtests side by side.
type comparisonTable struct {
	table
	c *backtest.Comparison
}

func (t comparisonTable) write() error {
	t.line("%s\n", printable(t.c.Verdict))
	row := func(label string, cell func(summaryTable) string) {
		for _, s := range t.c.Models {
			label += "\t" + cell(summaryTable{t.table, s})
		}
		t.line("%s", label)
	}
	name := func(m summaryTable) string { return printable(m.s.Model.Name()) }
	row("", name)
	row("Model", func(m summaryTable) string { return m.s.Model.ID })
	row("Threshold", summaryTable.threshold)
	row("Horizon", func(m summaryTable) string { return span(m.s.Model.HorizonSeconds) })
	row("Judged", func(m summaryTable) string { return backtest.Length(m.s.Days) })
	row("Caught", func(m summaryTable) string { return fmt.Sprintf("%d of %d", m.s.True, m.s.Failures) })
	row("  by it alone", func(m summaryTable) string { return strconv.Itoa(t.c.Alone[slices.Index(t.c.Models, m.s)]) })
	row("Median lead", func(m summaryTable) string { return backtest.Lead(m.s.MedianLeadSeconds) })
	row("False alerts", func(m summaryTable) string { return fmt.Sprintf("%.0f", m.s.False) })
	row("  a day", func(m summaryTable) string { return m.daily(m.s.FalsePerDay) })
	row("Precision", func(m summaryTable) string { return m.share(m.s.Precision) })
	row("Recall", func(m summaryTable) string { return m.share(m.s.Recall) })
	row("F1", func(m summaryTable) string { return m.share(m.s.F1) })
	row("Net node-hours, drain only", func(m summaryTable) string { return fmt.Sprintf("%.0f", m.s.Costs.Without.Net) })
	row("  with checkpoints", func(m summaryTable) string { return fmt.Sprintf("%.0f", m.s.Costs.With.Net) })
	row("Days ahead", func(m summaryTable) string {
		if d := m.s.Declining; d.Silent == "" {
			return fmt.Sprintf("%d caught, %.0f false", d.True, d.False)
		}
		return "-"
	})
	t.line("\nCaught, and false alerts, at each threshold:")
	row("", name)
	for i, p := range t.c.Models[0].TradeOff {
		row(p.Setting(), func(m summaryTable) string {
			return fmt.Sprintf("%d, %.0f", m.s.TradeOff[i].True, m.s.TradeOff[i].False)
		})
	}
	t.line("\nFor each model's cases, add --report or --json.")
	return t.Flush()
}
