package main

import (
	"encoding/json"
	"io"

	"forewarn/internal/eval"
	"forewarn/internal/eval/backtest"
	"forewarn/internal/eval/survey"
	"forewarn/model/train"
	"forewarn/parser/stamp"
)

// finishTraining writes the model with its headline figures, and says what it learned and how it did.
func finishTraining(w io.Writer, into *replacement, result *train.Result, found survey.Findings) (err error) {
	m := result.Folder
	s := backtest.HeldOut(&m.Manifest, found.Since(stamp.Of(m.Training.HeldOut)), result.Judged, result.Episodes, result.Keywords)
	m.Training.Metrics, err = json.Marshal(struct {
		eval.Score
		Keywords eval.Score       `json:"keyword_baseline"`
		TradeOff []backtest.Point `json:"trade_off"`
	}{s.Score, s.Keywords, s.TradeOff})
	if err != nil {
		return err
	}
	dir, err := into.write(m)
	if err != nil {
		return err
	}

	t := summaryTable{newTable(w), s}
	t.line("Model\t%s, written to %s", m.Arch, dir)
	t.line("Learned from\t%s, %d hosts", periodText(m.Training.From, m.Training.To), found.Nodes)
	t.line("Failures\t%d, and %d outages that were left out", m.Training.Failures, len(found.Outages))
	t.line("Phrases\t%d, of which %d come before failures more often than chance", len(m.Words), train.Precursors(m.Words))
	t.line("Chains\t%d", len(m.Chains))
	if m.Silent == "" {
		t.line("Threshold\t%.2f", m.Threshold)
	} else {
		t.line("Threshold\tnone: the model enriches records, but raises no alerts")
	}
	if d := m.Declines; d != nil && d.Silent != "" {
		t.line("Days ahead\tno alerts: %s", d.Silent)
	} else if d != nil {
		t.line("Days ahead\t%d troubles, threshold %.2f; on held-out nodes %d of %d failures were caught, typically %.0f hours ahead, with %d false alerts",
			len(d.Troubles), d.Threshold, d.HeldOut.Caught, d.HeldOut.Failures, d.HeldOut.MedianLeadSeconds/3600, d.HeldOut.False)
	}
	if result.Overrun > 0 {
		t.line("Budget\texceeded %.1f times: higher thresholds lose many failures for each false alarm that they spare. To insist, give one with --threshold", result.Overrun)
	}
	t.line("\nEach part of the period was tried on a twin of the model that had not seen that part.")
	t.line("Threshold and calibration were chosen there too; `forewarn evaluate` on later logs is the fair test.\n")
	if err := t.write(); err != nil {
		return err
	}
	return into.conclude(w)
}
