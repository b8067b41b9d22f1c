package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"forewarn/internal/orders"
	"forewarn/internal/respond"
	"forewarn/internal/status/control"
)

func actingCommand() *cobra.Command {
	var flags runningFlags
	set := func(use, short string, stopped bool) *cobra.Command {
		order := control.ActingOrder{Stopped: &stopped}
		return registerReason(&cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return give(cmd, &flags, http.MethodPost, control.ActingPath, order)
			},
		}, &order.Why)
	}
	return orderGroup(&flags, "acting", "Stop or resume draining nodes, signalling jobs and raising weights",
		"Make or remove the stop file of a running agent or plugin. People are still paged, and drained nodes stay drained.",
		set("stop", "Stop acting on the scheduler", true), set("resume", "Act again, on the alerts that come from now on", false))
}

func actingText(a respond.Acting) string {
	switch {
	case a.Stopped && a.By != "" && a.Reason != "":
		return "STOPPED by " + a.By + " at " + orders.InWords(a.At) + ": " + a.Reason
	case a.Stopped && a.By != "":
		return "STOPPED by " + a.By + " at " + orders.InWords(a.At)
	case a.Stopped && a.Reason != "":
		return "STOPPED: " + a.Reason
	case a.Stopped:
		return "STOPPED by the file " + a.StopFile
	case !a.Configured:
		return "not configured"
	case a.DryRun:
		return "dry run"
	}
	return "on"
}
