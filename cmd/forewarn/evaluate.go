package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"forewarn/internal/eval/backtest"
	"forewarn/internal/eval/costs"
	"forewarn/internal/eval/report"
	"forewarn/internal/eval/sacct"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
)

type evaluateFlags struct {
	learnFlags
	ledger        ledgerFlags
	nodes         uint32
	asJSON        bool
	report        string
	models, sacct []string
	costs         costs.Assumptions

	jobs []sacct.Job // read with the first model
}

func evaluateCommand() *cobra.Command {
	var f evaluateFlags
	cmd := &cobra.Command{
		Use:   "evaluate LOGS...",
		Short: "Judge a model's alerts on old logs against the failures that followed",
		Example: `  forewarn train logs --until 2024-03-01 --out site-model
  forewarn evaluate logs --since 2024-03-01 --model site-model --report backtest.html
  forewarn evaluate logs --model site-model --model new-model --sacct jobs.txt --checkpoint-time 5m`,
		Args: needLogs,
		RunE: f.run,
	}
	f.register(cmd)
	f.ledger.register(cmd)
	flags, defaults := cmd.Flags(), costs.Defaults()
	// Here alone, --model may be repeated.
	var repeatable pflag.FlagSet
	repeatable.StringArrayVar(&f.models, "model", nil, "")
	flags.Lookup("model").Value = repeatable.Lookup("model").Value
	flags.Lookup("model").DefValue = "[]"
	flags.Lookup("model").Usage += "; repeat it to compare models"
	flags.Uint32Var(&f.nodes, "nodes", 0, "`number` of nodes in the machine, for node-days (default: the hosts that logged)")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON instead of a table")
	flags.StringVar(&f.report, "report", "", "also write a report to this HTML `file`")
	flags.StringArrayVar(&f.sacct, "sacct", nil, "take the real jobs from this `file` of sacct's output, with JobID, Start, End and NodeList; may be repeated")
	flags.Float64Var(&f.costs.JobNodes, "job-nodes", defaults.JobNodes, "without --sacct, assume that a failure kills a job of this `number` of nodes")
	lengthVar(flags, &f.costs.LostWork, "lost-work", defaults.LostWork, "assume that a killed job loses the work of this much `time`; with --sacct it loses all, unless this is given")
	lengthVar(flags, &f.costs.Checkpoint, "checkpoint-time", defaults.Checkpoint, "assume that a checkpoint takes this much `time`")
	lengthVar(flags, &f.costs.Drain, "drain-time", defaults.Drain, "assume that a false alarm keeps a node drained for this much `time`")
	cmd.MarkFlagsMutuallyExclusive("sacct", "job-nodes")
	return cmd
}

// check refuses what it can before the logs are read, which may take hours.
func (f *evaluateFlags) check(paths []string) error {
	if err := f.checkComparison(paths); err != nil {
		return err
	}
	if err := f.costs.Validate(); err != nil || f.report == "" {
		return err
	}
	// The ending also keeps `--report LOGS...` from overwriting a log.
	if ending := filepath.Ext(f.report); ending != ".html" && ending != ".htm" {
		return fmt.Errorf("cannot write the report to %q: name a file that ends in .html", f.report)
	}
	if err := unix.Access(filepath.Dir(f.report), unix.W_OK); err != nil {
		return fmt.Errorf("cannot write the report to %q: %w; name a file in a folder that you may write to", f.report, err)
	}
	return nil
}

// checkComparison refuses input that can be read only once. Each model reads the logs anew, since it has its own catalog.
func (f *evaluateFlags) checkComparison(paths []string) error {
	if len(f.models) < 2 {
		return nil
	}
	for _, path := range slices.Concat(paths, f.ledger.failures, f.ledger.exclusions) {
		if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot compare models on %q: each model reads the input anew, and standard input or a pipe can be read only once; save it to a file", path)
		}
	}
	for _, dir := range f.models[1:] {
		if _, err := model.Load(dir, ""); err != nil {
			return err
		}
	}
	return nil
}

func (f *evaluateFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.check(paths); err != nil {
		return err
	}
	if _, set := os.LookupEnv("GOGC"); !set && !f.learn { // the heap is small, and nearly all garbage is text that was read
		defer debug.SetGCPercent(debug.SetGCPercent(300))
	}
	if f.costs.Periodic = cmd.Flags().Changed("lost-work"); len(f.models) == 0 {
		f.models = []string{""}
	}
	var tests []report.Backtest
	var summaries []*backtest.Summary
	for _, f.dir = range f.models {
		test, err := f.backtest(cmd, paths)
		if err != nil {
			return err
		}
		tests, summaries = append(tests, test), append(summaries, test.Summary)
	}
	// The page comes first, since a closed pipe ends the program.
	return errors.Join(f.writeReport(tests), f.print(cmd, summaries))
}

func (f *evaluateFlags) backtest(cmd *cobra.Command, paths []string) (none report.Backtest, err error) {
	m, input, err := f.open(cmd, paths)
	if err != nil {
		return none, err
	}
	ledger, err := f.ledger.open(input)
	if err == nil && f.jobs == nil {
		f.jobs, err = sacct.Read(f.sacct, input.parser.Zone)
	}
	if err != nil {
		return none, err
	}
	test := backtest.New(m, ledger, input.nodes)
	f.promoted = 0
	read, err := f.process(input, m, ledger, func(records []parser.Record, out *pipeline.Output) error {
		test.Add(records, out)
		return nil
	})
	if err != nil {
		return none, err
	}
	s, err := test.Summary(read, int(f.nodes))
	if err != nil {
		return none, err
	}
	if s.Model.Folder = f.dir; f.promoted > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the alerts are those of %s and of the %d models that were learned from it; "+
			"the threshold and the next-event figures are the first's", m.ID, f.promoted))
	}
	s.Estimate(f.costs, f.jobs, input.nodes)
	for _, warning := range s.Warnings {
		if len(f.models) > 1 {
			warning = "for " + s.Model.Name() + ": " + warning
		}
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "warning:", printable(warning))
	}
	s.Warnings = append(s.Warnings, input.warnings...)
	return report.Backtest{Summary: s, Manifest: &m.Manifest}, nil
}

func (f *evaluateFlags) writeReport(tests []report.Backtest) error {
	if f.report == "" {
		return nil
	}
	var page bytes.Buffer
	if err := report.Write(&page, tests...); err != nil {
		return err
	}
	if err := os.WriteFile(f.report, page.Bytes(), 0o644); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func (f *evaluateFlags) print(cmd *cobra.Command, summaries []*backtest.Summary) error {
	out := cmd.OutOrStdout()
	if len(summaries) == 1 && f.asJSON {
		return writeJSON(out, summaries[0], "  ")
	} else if len(summaries) == 1 {
		return summaryTable{newTable(out), summaries[0]}.write()
	}
	comparison := backtest.Compare(summaries)
	for _, warning := range comparison.Warnings {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
	if f.asJSON {
		return writeJSON(out, comparison, "  ")
	}
	return comparisonTable{newTable(out), comparison}.write()
}
