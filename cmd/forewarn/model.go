package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"forewarn/internal/config"
	"forewarn/model"
)

// modelFlags are the flags of every command that runs a model over LOGS.
type modelFlags struct {
	logFlags
	dir, engine string
	alerting    model.Alerting // from flags, which go before the configuration
	given       model.Given    // what is in force once the model is open
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.logFlags.register(cmd)
	cmd.Flags().StringVar(&f.dir, "model", "", "use the model in this `folder` (default: the built-in starter, which knows only simulated logs)")
	cmd.Flags().StringVar(&f.engine, "engine", "", "`name` of the engine that runs the model: native or tensorflow (default: native)")
}

// open loads the model, and the logs with the catalog that it was trained with.
func (f *modelFlags) open(cmd *cobra.Command, paths []string) (*model.Model, *logs, error) {
	dir, engine, alerting := f.dir, f.engine, f.alerting
	if f.config != "" {
		settings, err := config.LoadOffline(f.config)
		if err != nil {
			return nil, nil, err
		}
		dir, engine, alerting = cmp.Or(dir, settings.Model), cmp.Or(engine, settings.Engine), cmp.Or(alerting, settings.Alerting)
	}
	if engine == model.TensorFlow {
		if err := needTensorFlow("the tensorflow engine"); err != nil {
			return nil, nil, err
		}
	}
	m, given, err := model.LoadAlerting(dir, engine, alerting)
	if err != nil {
		return nil, nil, err
	}
	if f.given = given; m.Silent != "" && given != (model.Given{}) {
		_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "warning: the model in %q raises no alerts, whatever threshold or budget is given: %s\n", dir, m.Silent)
	} else if m.Silent != "" {
		_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "warning: the model in %q raises no alerts: %s\n", dir, m.Silent)
	}
	input, err := f.logFlags.open(cmd, paths, m.Catalog())
	return m, input, err
}
