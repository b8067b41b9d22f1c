package main

import (
	"bufio"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/eval/postmortem"
	"forewarn/internal/eval/sacct"
	"forewarn/parser/nodename"
)

var errNoNode = errors.New("no node was named: add --node NAME")

type explainFlags struct {
	modelFlags
	node, at string
	back     time.Duration
	lines    int
	sacct    []string
}

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain LOGS... --node NAME [--at TIME]",
		Short: "Look back on one node: how it failed, its lines, job and neighbours, and what the model thought",
		Example: `  forewarn explain /var/log/cluster --node gpu-017 --model site-model
  forewarn explain /var/log/cluster --node gpu-017 --at "2024-03-01 03:10" --back 24h --sacct jobs.txt`,
		Args: needLogs,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.node, "node", "", "any `name` of the node")
	flags.StringVar(&f.at, "at", "", "the `time` to explain (default: the node's last failure, or else its last alert or highest risk)")
	lengthVar(flags, &f.back, "back", 6*time.Hour, "show the node's lines and its neighbours this far back, such as 90m or 2d")
	flags.IntVar(&f.lines, "lines", 40, "show at most this `number` of lines up to that time, or 0 for all")
	flags.StringArrayVar(&f.sacct, "sacct", nil, "take the node's jobs from this `file` of sacct's output, with JobID, Start, End and NodeList; may be repeated")
	return cmd
}

func (f *explainFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case f.node == "":
		return errNoNode
	case f.back <= 0:
		return fmt.Errorf("cannot use --back %v: give a length of time, such as 90m or 2d", f.back)
	case f.lines < 0:
		return fmt.Errorf("cannot use --lines %d: give a number of lines, or 0 for all", f.lines)
	}
	m, input, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	options := postmortem.Options{
		Node: nodename.Typed(f.node), Back: f.back, Lines: f.lines,
		Model: m, Nodes: input.nodes, Actions: input.config.Actions, Zone: input.parser.Zone,
	}
	if options.At, err = timeFlag("at", f.at, options.Zone); err != nil {
		return err
	}
	if options.At != 0 && options.At.UTC().Nanosecond() == 0 {
		options.At = options.At.Add(time.Second) - 1 // a time copied from a table stands for its whole second
	}
	if options.Jobs, err = sacct.Read(f.sacct, options.Zone); err != nil {
		return err
	}
	story, err := postmortem.New(options)
	if err != nil {
		return err
	}
	if _, err := input.read(story.Read); err != nil {
		return err
	}
	lines, err := story.Tell()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout()) // Flush reports any error
	for _, line := range lines {
		_, _ = fmt.Fprintln(out, printable(line))
	}
	return out.Flush()
}
