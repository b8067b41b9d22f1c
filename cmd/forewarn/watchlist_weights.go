package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"forewarn/internal/config"
	"forewarn/internal/respond/steer"
)

func restoreWeightsCommand() *cobra.Command {
	var path, stateDir string
	cmd := &cobra.Command{
		Use:   "restore-weights --config FILE",
		Short: "Put back the Slurm weights that Forewarn raised on risky nodes",
		Long: "Put back the site's own weight on each node whose weight Forewarn raised to keep jobs away. Run it to back out after a crash.\n" +
			"A plugin or agent that is still running will raise them again, so create its stop file instead.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.LoadOffline(path)
			if err != nil {
				return err
			}
			stateDir = cmp.Or(stateDir, c.StateFolder())
			if _, err := os.Stat(stateDir); err != nil {
				return fmt.Errorf("%w: name the service's state folder with --state-dir", err)
			}
			if err := c.Response.RestoreWeights(cmd.Context(), stateDir, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))); err != nil {
				return err
			}
			left, err := steer.Raised(stateDir)
			if err != nil {
				return err
			}
			if len(left) > 0 {
				return fmt.Errorf("the weights of %s were not put back: Slurm does not list them", strings.Join(left, ","))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "No weight that was raised from %s is raised now.\n", stateDir)
			return err
		},
	}
	cmd.Flags().StringVar(&path, "config", "", "YAML `file` with the slurm section")
	cmd.Flags().StringVar(&stateDir, "state-dir", "", "`folder` that holds weights.json (default: the configuration's)")
	_ = cmd.MarkFlagRequired("config") // fails only for a flag that does not exist
	return cmd
}
