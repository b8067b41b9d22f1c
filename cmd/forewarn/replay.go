package main

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/ecs"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

func replayCommand() *cobra.Command {
	var flags learnFlags
	var only, format string
	cmd := &cobra.Command{
		Use:   "replay LOGS...",
		Short: "Run a model over old logs, and print what it would have said",
		Args:  needLogs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			selection := ecs.Selection(only)
			if err := selection.Validate(); err != nil {
				return fmt.Errorf("--only: %w", err)
			}
			write, err := replayWriter(cmd.OutOrStdout(), format, selection)
			if err != nil {
				return err
			}
			m, input, err := flags.open(cmd, paths)
			if err != nil {
				return err
			}
			_, err = flags.process(input, m, new(operators.Ledger), write)
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&only, "only", string(ecs.All), "`records` to print: all, at-risk, alerts-and-failures or alerts")
	cmd.Flags().StringVar(&format, "format", "", "output `format`: json or table (default: a table on a terminal, JSON on a pipe)")
	return cmd
}

func replayWriter(w io.Writer, format string, selection ecs.Selection) (outputWriter, error) {
	asTable, err := wantsTable(w, format)
	if err != nil {
		return nil, err
	}
	if asTable {
		return (&replayTable{out: bufio.NewWriter(w), selection: selection}).write, nil
	}
	encoder := ecs.NewEncoder(selection)
	var batch document.Batch
	return func(records []parser.Record, out *pipeline.Output) error {
		batch.Reset()
		for part := range out.Parts(records) {
			encoder.Events(&batch, part.Records, nil, &part.Output)
			encoder.Alerts(&batch, &part.Output)
		}
		if len(batch.JSON) == 0 {
			return nil
		}
		_, err := w.Write(batch.JSON)
		return err
	}, nil
}

type replayTable struct {
	out       *bufio.Writer
	selection ecs.Selection
	started   bool
}

func (t *replayTable) write(records []parser.Record, out *pipeline.Output) error {
	for part := range out.Parts(records) {
		for i := range part.Records {
			if event := &part.Events[i]; t.selection.Includes(event) {
				t.event(&part.Records[i], event)
			}
		}
		for i := range part.Alerts {
			t.alert(&part.Alerts[i])
		}
		for i := range part.Declines {
			t.decline(&part.Declines[i])
		}
	}
	return t.out.Flush()
}

func (t *replayTable) event(record *parser.Record, event *pipeline.Event) {
	node, kind, risk, lead := record.Host, event.Label.String(), "", ""
	if event.Node != nil {
		node = event.Node.Name
	}
	if len(event.Failures) > 0 {
		kind = "FAILURE"
	}
	if event.AtRisk {
		risk, lead = percent(event.Prediction.Risk), fmt.Sprintf("%.0f s", event.Prediction.Lead)
	}
	t.row(record.Time, node, kind, risk, lead, record.Message)
}

func (t *replayTable) alert(a *alert.Alert) {
	if a.State != alert.Firing {
		t.row(a.Changed, a.Node, string(a.State), "", "", a.Sentence())
		return
	}
	what := string(a.Prediction.Class)
	if len(a.Evidence) > 0 {
		what += ": " + a.Evidence[0].Message
	}
	t.row(a.Changed, a.Node, "ALERT", percent(a.Prediction.Risk), fmt.Sprintf("%.0f s", a.Prediction.Lead), fmt.Sprintf("%.80s", what))
}

func (t *replayTable) decline(a *alert.Alert) {
	if a.State != alert.Firing {
		t.alert(a)
		return
	}
	t.row(a.Changed, a.Node, "DECLINING", percent(a.Prediction.Risk), fmt.Sprintf("%.0f h", a.Prediction.Lead/3600), a.Cause.Reason)
}

func (t *replayTable) row(at stamp.Time, node, kind, risk, lead, message string) {
	const layout = "%-19s  %-14s  %-9s  %4s  %6s  %s\n"
	if !t.started {
		t.started = true
		_, _ = fmt.Fprintf(t.out, layout, "TIME (UTC)", "NODE", "WHAT", "RISK", "LEAD", "DETAIL") // Flush reports any error
	}
	_, _ = fmt.Fprintf(t.out, layout, at.UTC().Format(time.DateTime), printable(node), kind, risk, lead, printable(message))
}
