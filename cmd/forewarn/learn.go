package main

import (
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"forewarn/model/learn"
)

func learnCommand() *cobra.Command {
	var flags registryFlags
	cmd := &cobra.Command{
		Use:   "learn [--config FILE | --state-dir DIR]",
		Short: "Train a better model from what a running plugin or agent has seen",
		Long: "Read the history of a plugin or an agent that has learning on, and train a new model, the candidate, if there is reason to.\n\n" +
			"The agent runs this by itself. Beside a plugin, run it from a timer. It runs at the lowest CPU priority.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := flags.settings()
			if err == nil {
				err = needTensorFlow("learning")
			}
			if err != nil {
				return err
			}
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if err := giveWay(); err != nil {
				log.Warn("cannot lower the learner's priority", "error", err)
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if err := learn.Once(ctx, flags.registryOf(cfg), log, time.Now); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}

// giveWay makes this process the last to get a core, and the first to go when memory runs out.
// Linux keeps a priority for each thread, and new threads inherit it.
func giveWay() error {
	const lowest = 19
	threads, err := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		err = errors.Join(err, syscall.Setpriority(syscall.PRIO_PROCESS, id, lowest))
	}
	return errors.Join(err, os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0))
}
