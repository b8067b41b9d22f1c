package main

import (
	"fmt"
	"strings"

	"forewarn/internal/eval"
	"forewarn/internal/eval/backtest"
	"forewarn/internal/eval/costs"
)

// listedPhrases bounds the phrases in the table. The JSON has them all.
const listedPhrases = 15

// summaryTable prints a backtest for `evaluate` and `train`.
type summaryTable struct {
	table
	s *backtest.Summary
}

func (t summaryTable) write() error {
	t.overview()
	t.scores()
	t.declining()
	t.classes()
	t.tradeOff()
	t.costs()
	t.leadClasses()
	t.calibration()
	t.nextEvent()
	t.phrases()
	return t.Flush()
}

// share writes nothing that too few cases stand behind.
func (t summaryTable) share(x float64) string {
	if t.s.TooLittle != "" {
		return "-"
	}
	return fmt.Sprintf("%.3f", x)
}

func (t summaryTable) daily(x float64) string {
	if !t.s.HasRates() {
		return "-"
	}
	return backtest.Rate(x)
}

func (t summaryTable) threshold() string {
	if t.s.Model.Silent != "" {
		return "silent"
	}
	return fmt.Sprint(t.s.Model.Threshold)
}

func (t summaryTable) overview() {
	s := t.s
	t.line("%s", s.Headline())
	if s.Model.Silent != "" {
		t.line("Why: %s.", s.Model.Silent)
	}
	t.line("")
	if s.Model.ID != "" {
		t.line("Model\t%s, threshold %s, horizon %s", s.Model.ID, t.threshold(), span(s.Model.HorizonSeconds))
	}
	t.line("Period\t%s, %d nodes", periodText(s.From, s.To), s.Nodes)
	if s.Model.ID != "" {
		t.line("Judged\t%s, without gaps and excluded windows", backtest.Length(s.Days))
	}
	t.line("Failures\t%d, of which %d gave no warning %.0f s or more ahead", s.Failures, s.NoWarning, eval.MinLead.Seconds())
	t.line("Outages\t%d, counted apart with their %d failures and the %d alerts before those", s.Outages, s.OutageFailures, s.AlertsBeforeOutages)
	label := "Missed"
	for _, r := range s.Reasons() {
		t.line("%s\t%d because %s", label, r.Cases, r.Reason.Meaning())
		label = ""
	}
	label = "False"
	for _, r := range s.FalseReasons() {
		t.line("%s\t%d where %s", label, r.Cases, r.Reason.Meaning())
		label = ""
	}
	if s.Model.ID != "" && len(s.Missed)+len(s.FalseAlerts) > 0 {
		t.line("\t--report and --json list each case")
	}
}

func (t summaryTable) scores() {
	s, k := t.s, &t.s.Keywords
	var precision, recall, f1, perDay string
	t.line("")
	if i := s.Intervals; i == nil || s.TooLittle != "" {
		t.line("\tMODEL\tKEYWORDS\t(too little for intervals)")
	} else {
		t.line("\tMODEL\tKEYWORDS\tMODEL'S 95%% INTERVAL")
		between := func(ends [2]float64) string { return fmt.Sprintf("%.3f to %.3f", ends[0], ends[1]) }
		precision, recall, f1 = between(i.Precision), between(i.Recall), between(i.F1)
		perDay = backtest.Rate(i.FalsePerDay[0]) + " to " + backtest.Rate(i.FalsePerDay[1])
	}
	t.line("Precision\t%s\t%s\t%s", t.share(s.Precision), t.share(k.Precision), precision)
	t.line("Recall\t%s\t%s\t%s", t.share(s.Recall), t.share(k.Recall), recall)
	t.line("F1\t%s\t%s\t%s", t.share(s.F1), t.share(k.F1), f1)
	t.line("False alarms a day\t%s\t%s\t%s", t.daily(s.FalsePerDay), t.daily(k.FalsePerDay), perDay)
	t.line("  per 1,000 node-days\t%s\t%s", t.daily(s.FalsePer1000NodeDays), t.daily(k.FalsePer1000NodeDays))
	t.line("True alerts\t%d\t%d", s.True, k.True)
	t.line("False alerts\t%.0f\t%.0f", s.False, k.False)
	t.line("Unproven alerts\t%d\t%d", s.Unproven, k.Unproven)
	t.line("Cancelled alerts\t%d\t%d", s.Cancelled, k.Cancelled)
	t.line("Late alerts\t%d\t%d", s.Late, k.Late)
	t.line("Repeated alerts\t%d\t%d", s.Repeated, k.Repeated)
	t.line("Median lead\t%s\t%s", backtest.Lead(s.MedianLeadSeconds), backtest.Lead(k.MedianLeadSeconds))
	if s.TooLittle != "" {
		return
	}
	for _, r := range s.RecallAtLead {
		t.line("Recall %.0f s or more ahead\t%.3f\t%.3f", r.Seconds, r.Recall, r.Keywords)
	}
	t.line("\nWith %.0f candidate chains rightly left alone: accuracy %.3f, MCC %.3f,", s.TrueNegatives, s.Accuracy, s.MCC)
	t.line("false-positive rate %.4f, false-negative rate %.3f.", s.FalsePositiveRate, s.FalseNegativeRate)
}

func (t summaryTable) declining() {
	d := t.s.Declining
	if d == nil {
		return
	}
	k := &d.CountRule
	t.line("\n%s", d.Headline())
	t.line("\n1 HOUR TO 5 DAYS AHEAD\tMODEL\t%d ERRORS A DAY", d.CountRuleLines())
	t.line("Precision\t%s\t%s", t.share(d.Precision), t.share(k.Precision))
	t.line("Recall\t%s\t%s", t.share(d.Recall), t.share(k.Recall))
	t.line("F1\t%s\t%s", t.share(d.F1), t.share(k.F1))
	t.line("False alarms a day\t%s\t%s", t.daily(d.FalsePerDay), t.daily(k.FalsePerDay))
	t.line("Median lead\t%s\t%s", backtest.Lead(d.MedianLeadSeconds), backtest.Lead(k.MedianLeadSeconds))
}

func (t summaryTable) classes() {
	if t.s.Failures == 0 {
		return
	}
	t.line("\nCLASS\tFAILURES\tNO WARNING\tCAUGHT\tUNPROVEN\tRECALL\tMEDIAN LEAD\tCLASS NAMED RIGHT")
	for _, c := range t.s.Classes {
		t.line("%s\t%d\t%d\t%d\t%d\t%s\t%s\t%d", printable(string(c.Name)), c.Failures, c.NoWarning, c.True, c.Unproven, t.share(c.Recall), backtest.Lead(c.MedianLeadSeconds), c.ClassRight)
	}
}

func (t summaryTable) tradeOff() {
	t.line("\nAT THRESHOLD\tCAUGHT\tUNPROVEN\tFALSE\tFALSE A DAY\tPRECISION\tRECALL\tF1\tMEDIAN LEAD\t")
	for _, p := range t.s.Choices() {
		t.line("%.2f\t%d\t%d\t%.0f\t%s\t%s\t%s\t%s\t%s\t%s", p.Threshold, p.True, p.Unproven, p.False, t.daily(p.FalsePerDay),
			t.share(p.Precision), t.share(p.Recall), t.share(p.F1), backtest.Lead(p.MedianLeadSeconds), p.Note())
	}
	if t.s.Model.Silent == "" {
		row := t.s.Suggested()
		t.line("To apply a row, put `%s` in the configuration, or `threshold %v` in Fluent Bit's [OUTPUT]; try it with --threshold %[2]v.", row.Setting(), row.Threshold)
	}
}

func (t summaryTable) costs() {
	e := t.s.Costs
	switch {
	case e == nil:
		return
	case e.RealJobs > 0:
		t.line("\nOf %d jobs, the failures hit %d, which lost %.0f node-hours.", e.RealJobs, e.JobsHit, e.Lost)
	default:
		t.line("\nEach failure is assumed to cost a job of %v nodes %v of work; give the real jobs with --sacct.", e.JobNodes, span(e.LostWork.Seconds()))
	}
	t.line("AT EACH ALERT\tJOBS SAVED\tNODE-HOURS SAVED\tSPENT\tNET")
	row := func(action string, b costs.Balance) {
		t.line("%s\t%d\t%.0f\t%.0f\t%.0f", action, b.JobsSaved, b.Saved, b.Spent(), b.Net)
	}
	row("Drain, with no checkpoint", e.Without)
	for _, b := range e.ByTime {
		row("Drain, and checkpoint in "+span(b.CheckpointSeconds), b)
	}
}

func (t summaryTable) leadClasses() {
	s, l := t.s, &t.s.LeadClasses
	if s.True == 0 || s.TooLittle != "" {
		return
	}
	t.line("\nLEAD CAME \\ SAID\t%s", strings.Join(l.Names, "\t"))
	for i, row := range l.Confusion {
		cells := l.Names[i]
		for _, count := range row {
			cells += fmt.Sprintf("\t%.0f", count)
		}
		t.line("%s", cells)
	}
	t.line("Lead class: accuracy %.3f, F1 %.3f, MCC %.3f. The failure class was right in %.0f%% of true alerts.", l.Accuracy, l.F1, l.MCC, 100*s.FailureClassAccuracy)
	t.line("Lead time: median relative error %.2f; %.0f%% came within the alert's 80%% interval.", s.MedianLeadError, 100*s.LeadWithinInterval)
}

func (t summaryTable) calibration() {
	c := &t.s.Calibration
	if len(c.Bins) == 0 {
		t.line("\nThe model took no line for a sign of failure, so it gave no risks.")
		return
	}
	t.line("\nRISK\tPREDICTIONS\tMEAN RISK\tFAILED")
	for _, b := range c.Bins {
		t.line("%.1f-%.1f\t%.0f\t%.3f\t%.3f", b.From, b.To, b.Steps, b.MeanRisk, b.Failed)
	}
	t.line("Expected calibration error %.4f, Brier score %.4f.", c.Error, c.Brier)
}

func (t summaryTable) nextEvent() {
	n := t.s.NextEvent
	if n == nil || n.Events == 0 {
		return
	}
	row := func(name string, o *backtest.Overlap) {
		if o != nil {
			t.line("%s\t%.3f\t%.3f\t%.3f\t%.3f", name, o.Accuracy, o.BLEU, o.Rouge1, o.RougeL)
		}
	}
	t.line("\nNEXT EVENTS\tACCURACY\tBLEU\tROUGE-1\tROUGE-L")
	row("Model", n.Model)
	row("N-gram, same events", n.NGram)
	row("N-gram, all events", n.NGramAll)
	if n.Model == nil {
		t.line("The model reads none of the %d events, so it has no figures.", n.Events)
		return
	}
	t.line("The model reads %s%% of the %d events. Its figures are of %d forecasts, and nothing followed %.0f%% of those.",
		backtest.Rate(100*n.Coverage), n.Events, n.Forecasts, 100*n.Quiet)
}

func (t summaryTable) phrases() {
	phrases := t.s.Phrases
	if len(phrases) == 0 {
		return
	}
	t.line("\nIN FAILURE CHAINS\tAPPEARANCES\tSHARE\tLABEL\tPHRASE")
	for _, p := range phrases[:min(len(phrases), listedPhrases)] {
		t.line("%d\t%d\t%s%%\t%s\t%.70s", p.Failures, p.Appearances, backtest.Rate(100*p.Share), p.Label, printable(p.Template))
	}
	if more := len(phrases) - listedPhrases; more > 0 {
		t.line("and %d more, which --json lists", more)
	}
}
