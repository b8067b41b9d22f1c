package main

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
)

func resendCommand() *cobra.Command {
	var path, stateDir string
	cmd := &cobra.Command{
		Use:   "resend --config FILE",
		Short: "Send again the records that an output rejected",
		Long: "Send the records that an output (a sink) rejected to it again, and keep those that it still rejects in dead-letters.jsonl.\n" +
			"What was waiting for a removed sink, in removed-sinks/, is sent too.\n" +
			"The plugin or agent may keep running.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := config.Load(path)
			if err != nil {
				return err
			}
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			result, err := deliver.Resend(cmd.Context(), cmp.Or(stateDir, c.StateFolder()), c.Delivery, log)
			if err != nil {
				return err
			}
			if result.Kept > 0 {
				return fmt.Errorf("sent %d, and %d remain in %s: %w", result.Sent, result.Kept, result.Path, result.Reason)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Sent %d; none remain in %s\n", result.Sent, result.Path)
			return err
		},
	}
	cmd.Flags().StringVar(&path, "config", "", "YAML `file` that lists the sinks")
	cmd.Flags().StringVar(&stateDir, "state-dir", "", "`folder` that holds dead-letters.jsonl (default: the configuration's)")
	_ = cmd.MarkFlagRequired("config") // fails only for a flag that does not exist
	return cmd
}
