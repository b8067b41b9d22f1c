package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"forewarn/internal/config"
	"forewarn/internal/logfile"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
)

// modelFlags are the flags of every command that runs a model over LOGS.
type modelFlags struct {
	logFlags
	dir, engine string
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.logFlags.register(cmd)
	cmd.Flags().StringVar(&f.dir, "model", "", "model `folder` (default: the starter, which knows only simulated logs)")
	cmd.Flags().StringVar(&f.engine, "engine", "", "`engine` that runs the model: native (default) or tensorflow")
}

// open loads the model, and the logs with the catalog that it was trained with.
func (f *modelFlags) open(cmd *cobra.Command, paths []string) (*model.Model, *logs, error) {
	dir, engine := f.dir, f.engine
	if f.config != "" {
		settings, err := config.LoadOffline(f.config)
		if err != nil {
			return nil, nil, err
		}
		dir, engine = cmp.Or(dir, settings.Model), cmp.Or(engine, settings.Engine)
	}
	if engine == model.TensorFlow {
		if err := needTensorFlow("the tensorflow engine"); err != nil {
			return nil, nil, err
		}
	}
	m, err := model.Load(dir, engine)
	if err != nil {
		return nil, nil, err
	}
	if m.Silent != "" {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "warning: this model raises no alerts:", m.Silent)
	}
	input, err := f.logFlags.open(cmd, paths, m.Catalog())
	return m, input, err
}

// process runs the logs through the pipeline that production uses. m may be nil.
func (l *logs) process(m *model.Model, each func([]parser.Record, *pipeline.Output) error) (logfile.Summary, error) {
	return l.processWith(pipeline.Options{Model: m}, each)
}

func (l *logs) processWith(options pipeline.Options, each func([]parser.Record, *pipeline.Output) error) (logfile.Summary, error) {
	options.Nodes, options.Actions = l.nodes, l.config.Actions
	pipe, err := pipeline.New(options)
	if err != nil {
		return logfile.Summary{}, err
	}
	return l.read(func(records []parser.Record) error {
		out, err := pipe.Process(records)
		if err != nil {
			return fmt.Errorf("cannot run the model: %w", err)
		}
		return each(records, out)
	})
}

// needLogs is the argument check of every command that reads LOGS.
func needLogs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no logs were named: run `%s LOGS...` with files, folders, or - for standard input", cmd.CommandPath())
	}
	return nil
}
