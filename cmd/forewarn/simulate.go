package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/progress"
	"forewarn/internal/simulate"
)

func simulateCommand() *cobra.Command {
	o := simulate.Options{Wait: waitUntil}
	var start, size string
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Write the logs of an imaginary machine, for demonstrations and load tests",
		Example: `  forewarn simulate --days 7 --out sim && forewarn replay sim/logs
  forewarn simulate --days 60 --failures 2 --declines 2 --out slow
  forewarn simulate --format ex --size 20G --out big
  forewarn simulate --live 60 --failures 200 | forewarn replay - --only alerts`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if size != "" {
				if err := (*disk.Size)(&o.Size).Set(size); err != nil {
					return fmt.Errorf("--size: %w", err)
				}
			}
			at, err := timeFlag("start", start, time.UTC)
			if err != nil {
				return err
			}
			if o.Start = at.UTC(); o.Speed != 0 {
				o.Start = time.Now().UTC()
			}
			return runSimulation(cmd, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Folder, "out", "", "write logs/ and failures.csv in this `folder` (default: the lines on standard output)")
	flags.StringVar(&o.Format, "format", "xc", "log `format`: one of "+strings.Join(simulate.FormatNames(), ", "))
	flags.IntVar(&o.Nodes, "nodes", 768, "`number` of nodes")
	flags.Float64Var(&o.Days, "days", 1, "`number` of days to simulate")
	flags.Float64Var(&o.FailuresPerDay, "failures", 20, "`number` of node failures a day, on average")
	flags.Float64Var(&o.DeclinesPerDay, "declines", 0, "`number` of further nodes a day whose memory, GPU or link begins to decline, to fail days later")
	flags.Float64Var(&o.LinesPerSecond, "rate", 0, "`number` of routine lines a second (default: one an hour from each node)")
	flags.StringVar(&size, "size", "", "write logs of this `size`, such as 500M or 20G, over about --days")
	flags.StringVar(&start, "start", "2024-03-04", "`time` at which the logs begin, in UTC")
	flags.Uint64Var(&o.Seed, "seed", 1, "`number` that seeds the simulation; the same seed gives the same logs")
	flags.Float64Var(&o.Speed, "live", 0, "write in real time with current timestamps, sped up by this `factor`")
	cmd.MarkFlagsMutuallyExclusive("live", "start")
	return cmd
}

func runSimulation(cmd *cobra.Command, o simulate.Options) error {
	o.Stream = cmd.OutOrStdout()
	bar := progress.New(cmd.ErrOrStderr(), "Simulating")
	if o.Folder != "" && o.Speed == 0 {
		o.Progress = bar.Set
	}
	summary, err := simulate.Run(cmd.Context(), o)
	bar.Finish()
	if o.Speed != 0 && errors.Is(err, context.Canceled) {
		err = nil // the usual end of a live run
	}
	if err != nil || o.Folder == "" {
		return err
	}
	_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %d lines (%s) to %s, and their %d failures to %s\n", summary.Lines, disk.Size(summary.Bytes),
		filepath.Join(o.Folder, simulate.LogsFolder), summary.Failures, filepath.Join(o.Folder, simulate.FailuresFile))
	return err
}

func waitUntil(ctx context.Context, t time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(t)):
		return nil
	}
}
