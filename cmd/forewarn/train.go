package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/base/progress"
	"forewarn/internal/eval/survey"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/model/train"
	"forewarn/model/train/declines"
)

type trainFlags struct {
	historyFlags
	out, arch   string
	seed        uint64
	horizon     time.Duration
	leadClasses []time.Duration
	falseAlarms float64
	threshold   float32
	starter     bool
	force       bool
	place       model.Place // of out
}

func trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:     "train LOGS... --out DIR",
		Short:   "Train a model on your site's old logs; they need no labels",
		Example: "  forewarn train /var/log/cluster --out site-model",
		Args:    needLogs,
		RunE:    f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "write the model to this `folder`, and keep any model there as folder.previous")
	flags.BoolVar(&f.force, "force", false, "replace a working model even with one that is clearly worse or raises no alerts")
	flags.StringVar(&f.arch, "arch", string(model.Hazard), "the `kind` of model: hazard, desh or timemachine")
	flags.Uint64Var(&f.seed, "seed", 1, "`number` that seeds the training; the same logs and seed give the same model")
	lengthVar(flags, &f.horizon, "horizon", life.Horizon, "predict failures this far ahead")
	flags.DurationSliceVar(&f.leadClasses, "lead-classes", nil, "sort warnings by how far ahead they come, into classes that end at these `times`")
	flags.Lookup("lead-classes").DefValue = "1m,3m,5m,10m,15m"
	flags.Float64Var(&f.falseAlarms, "false-alarms", 0, "choose the threshold for at most this `number` of false alarms a day (default: the best balance of missed failures and false alarms)")
	flags.Float32Var(&f.threshold, "threshold", 0, "alert when the `risk` reaches this, from 0 to 1 (default: training chooses it)")
	cmd.MarkFlagsMutuallyExclusive("threshold", "false-alarms")
	flags.BoolVar(&f.starter, "starter", false, "mark the model as the starter")
	flags.Lookup("starter").Hidden = true
	return cmd
}

// options checks everything that can be checked before the logs are read.
func (f *trainFlags) options(cmd *cobra.Command) (train.Options, error) {
	options := train.Options{Arch: model.Arch(f.arch), Seed: f.seed, FalseAlarmsPerDay: -1}
	if f.out == "" {
		return options, errors.New("no model folder was named: add --out DIR")
	}
	if err := checkHorizon(f.horizon); err != nil {
		return options, err
	}
	if cmd.Flags().Changed("false-alarms") {
		if options.FalseAlarmsPerDay = f.falseAlarms; !(f.falseAlarms >= 0) {
			return options, fmt.Errorf("cannot use --false-alarms %v: give a number a day, such as 0.5", f.falseAlarms)
		}
	}
	if options.Threshold = f.threshold; cmd.Flags().Changed("threshold") && !(f.threshold > 0 && f.threshold < 1) {
		return options, fmt.Errorf("cannot use --threshold %v: give a probability between 0 and 1, such as 0.5", f.threshold)
	}
	for _, end := range f.leadClasses {
		options.LeadClasses = append(options.LeadClasses, float32(end.Seconds()))
	}
	if f.leadClasses == nil {
		defaults := model.DefaultLeadClasses()
		options.LeadClasses = defaults[:defaults.Of(float32(f.horizon.Seconds()))]
	}
	if err := options.LeadClasses.Validate(f.horizon.Seconds()); err != nil {
		return options, fmt.Errorf("--lead-classes: %w", err)
	}
	if err := needTensorFlow("training"); err != nil {
		return options, err
	}
	if _, err := arch.Named(options.Arch); err != nil {
		return options, err
	}
	var err error
	if f.place, err = model.PlaceOf(f.out); err != nil {
		return options, err
	}
	return options, f.place.Check()
}

func checkHorizon(horizon time.Duration) error {
	if horizon < time.Minute || horizon > model.MaxHorizon {
		return fmt.Errorf("cannot use --horizon %v: give a time between 1m and %v", horizon, model.MaxHorizon)
	}
	return nil
}

func (f *trainFlags) run(cmd *cobra.Command, paths []string) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	input, ledger, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	corpus, site := train.NewCorpus(f.horizon, ledger), survey.New(ledger, input.nodes, f.horizon)
	slow := declines.NewCorpus(input.parser.Catalog, ledger)
	summary, err := input.process(nil, sideBySide(corpus.Add, slow.Add, site.Add))
	if err != nil {
		return err
	}

	// From here an interrupt must end the work in good order, so that it leaves no draft of the folder.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	bar := progress.New(cmd.ErrOrStderr(), "Training")
	options.From, options.To, options.Workers = summary.First, summary.Last, input.workers
	options.Progress = func(done float64) { bar.Set(int64(done*1000), 1000) }
	result, err := corpus.Train(ctx, options)
	if err == nil && !f.starter { // starter-declines gives it that part, from other logs
		err = slow.Train(ctx, result.Folder)
	}
	bar.Finish()
	if err != nil {
		return err
	}
	result.Folder.Starter, result.Folder.SiteCatalog = f.starter, input.parser.Catalog.Site()
	into := &replacement{place: f.place, alerting: input.config.Alerting}
	if !f.force && !f.starter {
		into.judge(corpus, result, options)
	}
	return finishTraining(cmd.OutOrStdout(), into, result, site.Findings(summary))
}
