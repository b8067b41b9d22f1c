package main

import (
	"encoding/csv"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/spf13/cobra"

	"forewarn/internal/orders"
	"forewarn/internal/status/control"
)

func verdictCommand() *cobra.Command {
	var flags runningFlags
	var why control.Why
	withdraw := &cobra.Command{
		Use: "withdraw ID", Short: "Take a verdict back", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, id []string) error {
			return give(cmd, &flags, http.MethodDelete, control.VerdictsPath+"/"+url.PathEscape(id[0]), why)
		},
	}
	export := &cobra.Command{
		Use:       "export failures|exclude",
		Short:     "Print the verdicts as CSV, for the --failures or the --exclude of train and evaluate",
		ValidArgs: []string{"failures", "exclude"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, form []string) error {
			rows, err := fetch[[][]string](cmd, &flags, control.VerdictsPath+"/"+form[0])
			if err != nil {
				return err
			}
			return csv.NewWriter(cmd.OutOrStdout()).WriteAll(rows)
		},
	}
	return orderGroup(&flags, "verdict", "Say that an alert was right or wrong, or that a reboot was planned",
		"Tell a running agent or plugin what its logs cannot. The live score, the watch list and learning go by it.\n"+
			"A second verdict on the same alert or failure replaces the first.",
		alertVerdictCommand(&flags, orders.Right, "Say that an alert's node was failing, even if the logs show no failure"),
		alertVerdictCommand(&flags, orders.Wrong, "Say that an alert was a false alarm, even if a failure followed"),
		plannedCommand(&flags), registerReason(withdraw, &why), export,
		listCommand(&flags, "list", "List the verdicts", func(s *control.Steering) orders.Verdicts { return s.Verdicts }, printVerdicts))
}

var alertID = regexp.MustCompile(`^[0-9a-f]{16}$`)

func alertVerdictCommand(flags *runningFlags, kind orders.Kind, short string) *cobra.Command {
	order := control.VerdictOrder{Verdict: kind}
	cmd := &cobra.Command{
		Use: string(kind) + " ALERT_ID | NODE [--at TIME]", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if alertID.MatchString(args[0]) {
				order.Alert = args[0]
			} else {
				order.Node = args[0]
			}
			return give(cmd, flags, http.MethodPost, control.VerdictsPath, order)
		},
	}
	cmd.Flags().StringVar(&order.Time, "at", "", "the node's alert nearest this `time`, in the service's timezone unless it has an offset (default: its latest)")
	return registerReason(cmd, &order.Why)
}

func plannedCommand(flags *runningFlags) *cobra.Command {
	order := control.VerdictOrder{Verdict: orders.Planned}
	cmd := &cobra.Command{
		Use:     "planned NODE [--at TIME] | NODES... (--for LENGTH | --until TIME)",
		Short:   "Say that a node's failure was a planned reboot, or that any within a window of time is",
		Example: "  forewarn verdict planned c3-0c1s6n2\n  forewarn verdict planned c3-0 --from '2024-03-01 08:00' --for 4h",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, nodes []string) error {
			switch {
			case order.From+order.Until+order.For != "":
				order.Nodes = nodes
			case len(nodes) > 1:
				return errors.New("name one node, or give --for or --until")
			default:
				order.Node = nodes[0]
			}
			return give(cmd, flags, http.MethodPost, control.VerdictsPath, order)
		},
	}
	cmd.Flags().StringVar(&order.Time, "at", "", "the node's failure nearest this `time`, in the service's timezone unless it has an offset (default: its latest)")
	registerWindow(cmd, &order.Window)
	return registerReason(cmd, &order.Why)
}

func printVerdicts(t table, verdicts orders.Verdicts) {
	t.line("ID\tVERDICT\tON\tBY\tREASON")
	for _, v := range verdicts {
		t.line("%s\t%s\t%s\t%s", printable(v.ID), printable(string(v.Kind)), printable(v.Subject()), signatureCells(v.Signature))
	}
}
