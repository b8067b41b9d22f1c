package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
)

type forecastFlags struct {
	modelFlags
	node, at, format string
	count            int
}

// forecast is what a model expects of one node.
type forecast struct {
	Node   string          `json:"node"`
	At     time.Time       `json:"at"`
	Model  string          `json:"model"`
	Events []forecastEvent `json:"events"`
	// Ends is "failure", "quiet", or "count" if more events would follow.
	Ends string `json:"ends"`
}

type forecastEvent struct {
	PhraseID string `json:"phrase_id"`
	Template string `json:"template"`
	Label    string `json:"label"`
}

func forecastCommand() *cobra.Command {
	var f forecastFlags
	cmd := &cobra.Command{
		Use:     "forecast LOGS... --node NAME",
		Short:   "Print the messages that a model expects a node to log next",
		Example: `  forewarn forecast /var/opt/cray/log/p0-current --node c0-0c1s4n2 --at "2024-03-01 14:30" --model site`,
		Args:    needLogs,
		RunE:    f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.node, "node", "", "any `name` of the node")
	flags.StringVar(&f.at, "at", "", "forecast from the lines up to this `time` (default: the end of the logs)")
	flags.IntVar(&f.count, "count", 10, fmt.Sprintf("print at most this `number` of messages, up to %d", model.MaxContext))
	flags.StringVar(&f.format, "format", "", "output `format`: json or table (default: a table on a terminal, JSON on a pipe)")
	cmd.MarkFlagsMutuallyExclusive("at", "until")
	return cmd
}

func (f *forecastFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case f.node == "":
		return errNoNode
	case f.count < 1 || f.count > model.MaxContext:
		return fmt.Errorf("cannot use --count %d: give a number from 1 to %d", f.count, model.MaxContext)
	}
	out := cmd.OutOrStdout()
	asTable, err := wantsTable(out, f.format)
	if err != nil {
		return err
	}
	m, input, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	result, err := f.forecast(m, input)
	if err != nil {
		return err
	}
	if asTable {
		return result.print(out)
	}
	return writeJSON(out, result, "")
}

func (f *forecastFlags) forecast(m *model.Model, input *logs) (*forecast, error) {
	at, err := timeFlag("at", f.at, input.parser.Zone)
	if err != nil {
		return nil, err
	}
	if at != 0 {
		input.until = at + 1
	}
	pipe, err := pipeline.New(pipeline.Options{Model: m, Nodes: input.nodes})
	if err != nil {
		return nil, err
	}
	summary, err := input.read(func(records []parser.Record) error {
		_, err := pipe.Process(records)
		return err
	})
	if err != nil {
		return nil, err
	}
	if at == 0 {
		at = summary.Last
	}
	node, window := pipe.Window(f.node, at)
	when := at.UTC().Format(time.DateTime) + " UTC"
	switch {
	case node == nil:
		return nil, fmt.Errorf("no line up to %s names the node %q: check the name, or give its aliases with --node-map", when, f.node)
	case len(window) == 0:
		return nil, fmt.Errorf("there is nothing to forecast from: in the %v before %s, %s logged no phrase that the model reads, "+
			"or has gone down since; choose another time with --at", m.Horizon(), when, node.Name)
	}
	predictor, err := m.NewPredictor()
	if err != nil {
		return nil, err
	}
	tokens, err := predictor.Forecast(window, f.count)
	if err != nil {
		return nil, fmt.Errorf("cannot forecast with this model: %w", err)
	}
	result := &forecast{Node: node.Name, At: at.UTC(), Model: m.ID, Events: []forecastEvent{}, Ends: "quiet"}
	if len(tokens) == f.count {
		result.Ends = "count"
	}
	return result, result.add(tokens, m.Words)
}

func (f *forecast) add(tokens []model.Token, words []model.Word) error {
	for _, token := range tokens {
		i := slices.IndexFunc(words, func(w model.Word) bool { return w.Token == token })
		switch {
		case token == model.Terminal:
			f.Ends = "failure"
		case i < 0:
			return fmt.Errorf("the model forecast the token %d, which none of its phrases has; train it again", token)
		default:
			f.Events = append(f.Events, forecastEvent{words[i].ID.String(), words[i].Template, words[i].Label.String()})
		}
	}
	return nil
}

func (f *forecast) print(w io.Writer) error {
	out := bufio.NewWriter(w) // Flush reports any error
	_, _ = fmt.Fprintf(out, "%s after %s UTC, by %s:\n", printable(f.Node), f.At.Format(time.DateTime), f.Model)
	for i, event := range f.Events {
		_, _ = fmt.Fprintf(out, "%4d  %-7s  %s\n", i+1, event.Label, printable(event.Template))
	}
	endings := map[string]string{"failure": "a terminal phrase: the node fails", "quiet": "the node falls quiet", "count": "(--count ends the forecast here)"}
	_, _ = fmt.Fprintf(out, "%4s  %-7s  %s\n", "", "", endings[f.Ends])
	return out.Flush()
}
