package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"forewarn/internal/base/textfile"
	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
)

const (
	listedOutages    = 5
	noFailuresAdvice = "No node failed on its own in these logs. If some did, add the console logs, or name the lines that show it with --catalog (see docs/logs.md)."
)

func failuresCommand() *cobra.Command {
	var (
		flags        historyFlags
		listOutages  bool
		withLastSign bool
	)
	cmd := &cobra.Command{
		Use:   "failures LOGS...",
		Short: "List the node failures in the logs, as CSV",
		Args:  needLogs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			input, ledger, err := flags.open(cmd, paths)
			if err != nil {
				return err
			}
			var found pipeline.Findings
			var machineSize eval.MachineSize
			read, err := input.process(nil, func(_ []parser.Record, out *pipeline.Output) error {
				machineSize.Add(out)
				for i := range out.Events {
					found.Take(&out.Events[i])
				}
				return nil
			})
			if err != nil {
				return err
			}
			isolated, outages := ledger.Settle(found.Failures(), read.First, read.Last, machineSize.Nodes)
			if listOutages {
				return writeFailures(cmd.OutOrStdout(), eval.InOutages(outages), withLastSign)
			}
			if err := writeFailures(cmd.OutOrStdout(), isolated, withLastSign); err != nil {
				return err
			}
			_, err = io.WriteString(cmd.ErrOrStderr(), failuresNote(isolated, outages))
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&listOutages, "outages", false, "list the nodes that went down together in outages, instead of the single failures")
	cmd.Flags().BoolVar(&withLastSign, "last-sign", false, "add a column with each node's last sign of life before it failed")
	return cmd
}

func writeFailures(w io.Writer, failures []life.Failure, withLastSign bool) error {
	out, columns := csv.NewWriter(w), 5
	if withLastSign {
		columns++
	}
	_ = out.Write([]string{"time", "node", "class", "line", "note", "last_sign_of_life"}[:columns]) // Error reports any error
	for _, f := range failures {
		note, lastSign := "", ""
		if f.LastSign != 0 {
			lastSign = life.Failure{Time: f.LastSign, Offset: f.Offset}.LocalTime()
		}
		switch {
		case f.Operator:
			note = "possibly an operator's doing"
		case f.Unusable:
			note = "unusable, though it may keep logging"
		case f.Phrase == 0:
			note = "from the list of failures"
		}
		_ = out.Write([]string{f.LocalTime(), spreadsheetText(f.Node), string(f.Class), spreadsheetText(f.Line), note, lastSign}[:columns])
	}
	out.Flush()
	return out.Error()
}

// spreadsheetText keeps log text from being run as a formula, also by a spreadsheet that splits at semicolons.
func spreadsheetText(text string) string {
	cells := strings.Split(printable(textfile.ToUTF8(text)), ";")
	for i, cell := range cells {
		if start := strings.TrimLeft(cell, ` "`); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
			cells[i] = "'" + cell
		}
	}
	return strings.Join(cells, ";")
}

func failuresNote(isolated []life.Failure, outages []life.Outage) string {
	var note strings.Builder
	if len(isolated) == 0 {
		note.WriteString(noFailuresAdvice + "\n")
	}
	if len(outages) > 0 {
		fmt.Fprintf(&note, "Outages, whose nodes --outages lists: %d\n", len(outages))
	}
	for _, outage := range outages[:min(len(outages), listedOutages)] {
		fmt.Fprintf(&note, "  %d nodes from %s\n", outage.Nodes(), outage.Failures[0].LocalTime())
	}
	if len(outages) > listedOutages {
		fmt.Fprintf(&note, "  and %d more\n", len(outages)-listedOutages)
	}
	return note.String()
}
