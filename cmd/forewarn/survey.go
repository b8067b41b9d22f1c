package main

import (
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/eval"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline/life"
	"forewarn/model/train/declines"
)

func surveyCommand() *cobra.Command {
	var (
		flags   historyFlags
		horizon time.Duration
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "survey LOGS...",
		Short: "Say what the logs hold, and how many failures had any warning",
		Args:  needLogs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkHorizon(horizon); err != nil {
				return err
			}
			input, ledger, err := flags.open(cmd, paths)
			if err != nil {
				return err
			}
			s, slow := survey.New(ledger, input.nodes, horizon), declines.NewCorpus(input.parser.Catalog, ledger)
			read, err := input.process(nil, sideBySide(s.Add, slow.Add))
			if err != nil {
				return err
			}
			report := s.Report(read)
			report.Troubles = slow.Survey(read.First, read.Last)
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), report, "  ")
			}
			return surveyTable{newTable(cmd.OutOrStdout()), horizon}.write(report)
		},
	}
	flags.register(cmd)
	lengthVar(cmd.Flags(), &horizon, "horizon", life.Horizon, "count a line as a warning up to this long before a failure")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON instead of a table")
	return cmd
}

// surveyTable prints a survey.
type surveyTable struct {
	table
	horizon time.Duration
}

func (t surveyTable) write(r survey.Report) error {
	t.logs(r)
	t.failures(r)
	if r.Failures > 0 {
		t.warnings(r)
		t.troubles(r)
	}
	return t.Flush()
}

func (t surveyTable) logs(r survey.Report) {
	t.line("Files\t%d", r.Files)
	t.line("Lines\t%d", r.Lines)
	t.line("Unparsed\t%d", r.Unparsed)
	t.line("Hosts\t%d", r.Hosts)
	t.line("Period\t%s to %s UTC (%.1f days)", toSecond(r.First), toSecond(r.Last), r.Days)
	t.line("Gaps\t%d of %.0f minutes or more with no line, %s in all", r.Gaps.Count, t.horizon.Minutes(), span(r.Gaps.Seconds))
	for _, gap := range r.Gaps.Longest {
		t.line("\t%s", gapText(&gap))
	}
	t.line("\nFORMAT\tLINES\tLONGEST GAP")
	for _, f := range r.Formats {
		t.line("%s\t%d\t%s", f.Name, f.Lines, gapText(f.LongestGap))
	}
}

func (t surveyTable) failures(r survey.Report) {
	t.line("\nFailures\t%d, of which %d possibly an operator's doing", r.Failures, r.PossiblyOperator)
	t.line("Outages\t%d, not counted as failures", len(r.Outages))
	for _, o := range r.Outages[:min(len(r.Outages), listedOutages)] {
		t.line("\t%d nodes from %s", o.Nodes, toSecond(o.Start))
	}
	if len(r.Outages) > listedOutages {
		t.line("\tand %d more, which --json lists", len(r.Outages)-listedOutages)
	}
	if r.Failures == 0 {
		t.line("\n%s", noFailuresAdvice)
		return
	}
	t.line("\nCLASS\tFAILURES\tWITH A WARNING")
	for _, c := range r.Classes {
		t.line("%s\t%d\t%d", c.Name, c.Failures, c.Warned)
	}
}

func (t surveyTable) warnings(r survey.Report) {
	w := r.Warnings
	t.line("\n%d of %d failures (%s) had a warning; %d had none, which leaves a model nothing to go on.",
		w.Warned, r.Failures, percent(float32(w.Warned)/float32(r.Failures)), r.Failures-w.Warned)
	t.line("A warning is a line from the node, %.0f s to %.0f minutes ahead, that the catalog knows as trouble (%d failures)",
		eval.MinLead.Seconds(), t.horizon.Minutes(), w.ByKnownTrouble)
	t.line("or whose phrase came before a failure at least once in %d appearances (%d more).", eval.RoutineOdds, w.Warned-w.ByKnownTrouble)
	if w.Warned == 0 {
		return
	}
	t.line("The first warning came a median of %s ahead.", span(w.MedianLeadSeconds))
	t.line("This is a ceiling, not a forecast: such phrases appeared %d times, and %d times no failure followed.", w.Appearances, w.WithoutFailure)
	t.line("\nFAILURES\tAPPEARANCES\tWARNING")
	for _, p := range w.Phrases {
		t.line("%d\t%d\t%.100s", p.Failures, p.Appearances, printable(p.Template))
	}
}

func (t surveyTable) troubles(r survey.Report) {
	found := r.Troubles
	if len(found.Phrases) == 0 {
		t.line("\nNo phrase came an hour to five days before failures more often than chance. It takes weeks of logs to tell.")
		return
	}
	t.line("\n%d of %d failures (%s) had a trouble an hour to five days before: a phrase that failures follow more often than by chance.",
		found.Failures, r.Failures, percent(float32(found.Failures)/float32(r.Failures)))
	t.line("This too is a ceiling: nodes spent %s of their time within five days after a trouble.", percent(float32(found.ShareOfTime)))
	t.line("\nFAILURES\tFROM LINES A DAY\tTROUBLE")
	for _, p := range found.Phrases[:min(len(found.Phrases), listedPhrases)] {
		t.line("%d\t%d\t%.100s", p.Failures, p.DailyLines, printable(p.Template))
	}
}

func gapText(gap *survey.Gap) string {
	if gap == nil {
		return "none"
	}
	return span(gap.Seconds) + " from " + toSecond(gap.Start)
}

func toSecond(timestamp string) string { return timestamp[:len(time.DateTime)] }
