package main

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"forewarn/internal/status/control"
)

func silenceCommand() *cobra.Command {
	var flags runningFlags
	var order control.SilenceOrder
	add := &cobra.Command{
		Use:     "add NODES... (--for LENGTH | --until TIME)",
		Short:   "Silence nodes, host lists, blades or cabinets, or '*' for the whole machine",
		Example: "  forewarn silence add c3-0 'nid[00010-00020]' --for 2h --reason 'blower swap'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, nodes []string) error {
			order.Nodes = nodes
			return give(cmd, &flags, http.MethodPost, control.SilencesPath, order)
		},
	}
	registerWindow(add, &order.Window)
	end := &cobra.Command{
		Use: "end ID", Short: "End a silence early", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, id []string) error {
			return give(cmd, &flags, http.MethodDelete, control.SilencesPath+"/"+url.PathEscape(id[0]), order.Why)
		},
	}
	return orderGroup(&flags, "silence", "Keep some nodes from paging anyone or being acted on, for a time",
		"Keep some nodes of a running agent or plugin from paging anyone or being acted on. Their alerts are still stored and scored.",
		registerReason(add, &order.Why), registerReason(end, &order.Why),
		listCommand(&flags, "list", "List the silences that are not over", func(s *control.Steering) []control.Silence { return s.Silences }, printSilences))
}

func printSilences(t table, silences []control.Silence) {
	t.line("SILENCE\tNODES\tFROM (UTC)\tUNTIL\tBY\tREASON")
	for _, s := range silences {
		s.By = cmp.Or(s.By, "the "+s.Origin)
		t.line("%s\t%s\t%s\t%s\t%s", printable(cmp.Or(s.ID, "-")), printable(s.Patterns()), timeCell(s.From), timeCell(s.Until), signatureCells(s.Signature))
	}
}
