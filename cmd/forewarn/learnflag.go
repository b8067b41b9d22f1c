package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/eval/operators"
	"forewarn/internal/ingest/logfile"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/model/learn"
	"forewarn/model/train"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// learnFlags are modelFlags with --learn, and with a say in when alerts fire.
type learnFlags struct {
	modelFlags
	learn       bool
	promoted    int
	threshold   float32
	falseAlarms float64
}

func (f *learnFlags) register(cmd *cobra.Command) {
	f.modelFlags.register(cmd)
	cmd.Flags().BoolVar(&f.learn, "learn", false, "keep learning from the logs as they pass, and switch to each new model that does better")
	cmd.Flags().Float32Var(&f.threshold, "threshold", 0, "alert when the `risk` reaches this, from 0 to 1 (default: that of --config, or the model's own)")
	cmd.Flags().Float64Var(&f.falseAlarms, "false-alarms", 0, "use the threshold that, in training, caught the most failures with at most this `number` of false alarms a day")
}

func (f *learnFlags) open(cmd *cobra.Command, paths []string) (*model.Model, *logs, error) {
	if cmd.Flags().Changed("threshold") {
		f.alerting.Threshold = &f.threshold
	}
	if cmd.Flags().Changed("false-alarms") {
		f.alerting.FalseAlarms = &f.falseAlarms
	}
	if err := f.alerting.Validate(); err != nil {
		return nil, nil, err
	}
	if f.learn {
		if err := needTensorFlow("learning"); err != nil {
			return nil, nil, err
		}
	}
	return f.modelFlags.open(cmd, paths)
}

// process is logs.process, with learning if it was asked for.
func (f *learnFlags) process(l *logs, m *model.Model, ledger *operators.Ledger, each outputWriter) (logfile.Summary, error) {
	if !f.learn {
		return l.process(m, each)
	}
	pipe, err := pipeline.New(pipeline.Options{Model: m, Nodes: l.nodes, Actions: l.config.Actions})
	if err != nil {
		return logfile.Summary{}, err
	}
	replay := learn.NewReplay(pipe, m, f.given, cmp.Or(f.engine, l.config.Engine), ledger, func(at stamp.Time, verdict train.Verdict, promoted *model.Model) {
		outcome := "kept the model"
		if promoted != nil {
			outcome, f.promoted = "promoted "+promoted.ID, f.promoted+1
		}
		_, _ = fmt.Fprintf(l.cmd.ErrOrStderr(), "%s UTC: %s: %s\n", at.UTC().Format(time.DateTime), outcome, verdict.Reason)
	})
	summary, err := l.read(func(records []parser.Record) error { return replay.Process(l.cmd.Context(), records, each) })
	return summary, errors.Join(err, replay.Close())
}
