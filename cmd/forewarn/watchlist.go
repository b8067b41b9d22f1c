package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/base/progress"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/watchlist"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	watchedOnATerminal = 20
	// Records that ended longer ago than this are an archive, and say little about today.
	archiveAge = 90 * 24 * time.Hour
)

type watchlistFlags struct {
	modelFlags
	ledger     ledgerFlags
	at, format string
	nodes, top uint32
}

func watchlistCommand() *cobra.Command {
	var f watchlistFlags
	cmd := &cobra.Command{
		Use:   "watchlist [LOGS...]",
		Short: "Rank the nodes by their risk of failing within 24 hours",
		Example: `  forewarn watchlist --failures tickets.csv --nodes 1024
  forewarn watchlist logs --model site-model --failures tickets.csv --at "2024-03-01 08:00"`,
		RunE: f.run,
	}
	f.register(cmd)
	f.ledger.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("failures").Usage = "take past failures from this CSV `file` of time,node[,class][,end][,part]; may be repeated"
	flags.StringVar(&f.at, "at", "", "rank as of this `time`, and use nothing later (default: the end of the logs, or now)")
	flags.Uint32Var(&f.nodes, "nodes", 0, "`number` of nodes in the machine (default: those that logged or failed)")
	flags.Uint32Var(&f.top, "top", 0, "list this `number` of nodes (default: 20 in a table, and all in CSV)")
	flags.StringVar(&f.format, "format", "", "output `format`: csv or table (default: a table on a terminal, CSV on a pipe)")
	return cmd
}

func (f *watchlistFlags) run(cmd *cobra.Command, paths []string) error {
	if !slices.Contains([]string{"", "csv", "table"}, f.format) {
		return fmt.Errorf("there is no --format %q: use csv or table", f.format)
	}
	// A list from records alone is done in megabytes, and collecting them on the way would take a good part of its time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	list, err := f.rank(cmd, paths)
	if err != nil {
		return err
	}
	if out := cmd.OutOrStdout(); f.format == "table" || f.format == "" && progress.IsTerminal(out) {
		return writeWatchTable(newTable(out), list, cmp.Or(int(f.top), watchedOnATerminal))
	}
	return writeWatchCSV(cmd.OutOrStdout(), list.Top(cmp.Or(int(f.top), math.MaxInt)))
}

func (f *watchlistFlags) rank(cmd *cobra.Command, paths []string) (*watchlist.List, error) {
	m, input, err := f.openAny(cmd, paths)
	if err != nil {
		return nil, err
	}
	if configured := input.config.Response.FailuresFile; len(f.ledger.failures) == 0 && configured != "" {
		f.ledger.failures = []string{configured}
	}
	if len(f.ledger.failures) == 0 && len(paths) == 0 {
		return nil, errors.New("there is nothing to rank from: name logs, or a list of past failures with --failures, or both")
	}
	sources := watchlist.Sources{Names: input.nodes, Size: int(f.nodes)}
	if sources.At, err = timeFlag("at", f.at, input.parser.Zone); err != nil {
		return nil, err
	}
	if sources.Ledger, err = f.ledger.open(input); err != nil {
		return nil, err
	}
	var opinions []watchlist.Opinion
	if len(paths) > 0 {
		if opinions, err = readForWatchlist(input, m, &sources); err != nil {
			return nil, err
		}
	} else if sources.At == 0 {
		sources.At = presentOf(sources.Ledger, cmd.ErrOrStderr())
	}
	history, err := sources.History()
	if err != nil {
		return nil, err
	}
	list := watchlist.Rank(history).With(opinions)
	if len(paths) == 0 {
		written := sources.Ledger.Until(sources.At).Spellings()
		for i := range list.Entries {
			list.Entries[i].Node = written[list.Entries[i].Node]
		}
	}
	switch stderr := cmd.ErrOrStderr(); {
	case len(list.Entries) == 0:
		_, _ = fmt.Fprintf(stderr, "warning: no node is on record up to %s UTC\n", list.At.UTC().Format(time.DateTime))
	case len(paths) == 0 && f.nodes == 0:
		_, _ = fmt.Fprintf(stderr, "warning: the machine is taken to have only the %d nodes that failed: give its size with --nodes\n", list.Nodes)
	}
	return list, nil
}

// openAny loads a model only where there are logs for it to read.
func (f *watchlistFlags) openAny(cmd *cobra.Command, paths []string) (*model.Model, *logs, error) {
	if len(paths) > 0 {
		return f.open(cmd, paths)
	}
	if f.dir != "" || f.since != "" || f.until != "" {
		return nil, nil, errors.New("--model, --since and --until are for logs, and none were named: name some, or set the time with --at")
	}
	input, err := f.logFlags.open(cmd, nil, nil)
	return nil, input, err
}

// readForWatchlist adds what the logs show to the sources.
func readForWatchlist(input *logs, m *model.Model, sources *watchlist.Sources) ([]watchlist.Opinion, error) {
	if sources.At != 0 && (input.until == 0 || sources.At < input.until) {
		input.until = sources.At + 1
	}
	if learned := m.Training.To; sources.At != 0 && !m.Starter && stamp.Of(learned) > sources.At {
		_, _ = fmt.Fprintf(input.cmd.ErrOrStderr(), "warning: the model learned from logs up to %s UTC, which is after --at, so the list may flatter it\n", learned.UTC().Format(time.DateTime))
	}
	pipe, err := pipeline.New(pipeline.Options{Model: m, Nodes: input.nodes})
	if err != nil {
		return nil, err
	}
	var found watchlist.Found
	read, err := input.read(func(records []parser.Record) error {
		out, err := pipe.Process(records)
		if err != nil {
			return fmt.Errorf("cannot run the model: %w", err)
		}
		found.Take(records, out)
		return nil
	})
	if err != nil {
		return nil, err
	}
	sources.At = cmp.Or(sources.At, read.Last)
	sources.Found, sources.Logged, sources.Down = found.Record(), pipe.Names(math.MaxInt), watchlist.Down(pipe, sources.At)
	sources.Found.Since = read.First
	return watchlist.Opinions(pipe, m, sources.At), nil
}

// presentOf is now, or the end of an archive.
func presentOf(ledger *operators.Ledger, stderr io.Writer) stamp.Time {
	now := stamp.Of(time.Now())
	tickets := ledger.Until(now).Tickets()
	if len(tickets) == 0 || now.Sub(tickets[len(tickets)-1].Time) <= archiveAge {
		return now
	}
	last := tickets[len(tickets)-1].Time
	_, _ = fmt.Fprintf(stderr, "warning: the last failure was on %s UTC, so the list is as of then: for today's, add --at now\n", last.UTC().Format(time.DateTime))
	return last
}

func writeWatchCSV(w io.Writer, entries []watchlist.Entry) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"node", "risk", "part", "reason", "failures", "down"}) // Error reports any error
	for _, e := range entries {
		_ = out.Write([]string{
			spreadsheetText(e.Node), strconv.FormatFloat(e.Risk, 'f', 6, 64), spreadsheetText(e.Part), spreadsheetText(e.Reason),
			strconv.Itoa(e.Failures), strconv.FormatBool(e.Down),
		})
	}
	out.Flush()
	return out.Error()
}

func writeWatchTable(t table, list *watchlist.List, top int) error {
	t.line("Risk of failing in the 24 hours from %s UTC. Nodes: %d. Past failures: %d. Average risk: %.2f%%.\n",
		list.At.UTC().Format(time.DateTime), list.Nodes, list.Failures, 100*list.Average())
	t.line("NODE\tRISK\tPART\tREASON")
	for _, e := range list.Top(top) {
		t.line("%s\t%5.2f%%\t%s\t%s", printable(e.Node), 100*e.Risk, printable(cmp.Or(e.Part, "-")), printable(e.Reason))
	}
	return t.Flush()
}
