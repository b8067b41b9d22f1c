package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/orders"
	"forewarn/internal/status/control"
)

const administratorsOnly = "Run it as root, as the service's user, or as one of the monitor's admin_users. It is logged, and outlives a restart."

// give sends an order, and prints what came of it.
func give[Order any](cmd *cobra.Command, flags *runningFlags, method, path string, order Order) error {
	body, err := json.Marshal(order)
	if err != nil {
		return err
	}
	service, err := flags.find(cmd.Context())
	if err != nil {
		return err
	}
	receipt, err := call[control.Receipt](cmd.Context(), service, method, path, body)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), printable(receipt.Done))
	if receipt.Warning != "" {
		cmd.PrintErrln("note:", printable(receipt.Warning))
	}
	return err
}

// fetch asks the running agent or plugin.
func fetch[Answer any](cmd *cobra.Command, flags *runningFlags, path string) (answer Answer, err error) {
	service, err := flags.find(cmd.Context())
	if err != nil {
		return answer, err
	}
	return call[Answer](cmd.Context(), service, http.MethodGet, path, nil)
}

// listCommand prints one part of the orders in force.
func listCommand[Part any](flags *runningFlags, use, short string, pick func(*control.Steering) Part, show func(table, Part)) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			steering, err := fetch[control.Steering](cmd, flags, control.SteeringPath)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), pick(&steering), "  ")
			}
			t := newTable(cmd.OutOrStdout())
			show(t, pick(&steering))
			return t.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// orderGroup is a command whose subcommands all reach a running agent or plugin.
func orderGroup(flags *runningFlags, use, short, long string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Long: long + "\n\n" + administratorsOnly, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }, // without it, a mistyped subcommand would succeed
	}
	for _, sub := range subcommands {
		flags.register(sub)
		cmd.AddCommand(sub)
	}
	return cmd
}

func registerReason(cmd *cobra.Command, why *control.Why) *cobra.Command {
	cmd.Flags().StringVar(&why.Reason, "reason", "", "record this `text` as the reason, in the log and on the status page")
	return cmd
}

func registerWindow(cmd *cobra.Command, w *control.Window) {
	cmd.Flags().StringVar(&w.For, "for", "", "it lasts for this `length` of time, such as 90m, 2h or 3d")
	cmd.Flags().StringVar(&w.Until, "until", "", "it ends at this `time`, in the service's timezone unless it has an offset")
	cmd.Flags().StringVar(&w.From, "from", "", "it begins at this `time` (default: now)")
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.Format(time.DateTime)
}

func signatureCells(s orders.Signature) string { return printable(s.By) + "\t" + printable(s.Reason) }
