package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/eval/watchlist"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/status"
	"forewarn/internal/status/control"
	"forewarn/internal/status/monitor"
)

func statusCommand() *cobra.Command {
	var flags runningFlags
	var asJSON, link bool
	cmd := &cobra.Command{
		Use:   "status [--config FILE | --state-dir DIR | --address HOST:PORT] [--json] [--link]",
		Short: "Print what the status page of a running agent or plugin shows",
		Long: "Print the problems, the live score, the kill switch, the silences, the open alerts, the nodes at risk and the latest events of a running agent or plugin.\n" +
			"With --link, print a link that signs a browser in to its status page.\n\n" +
			"Run it as root, as the service's user, or as one of the monitor's admin_users.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			service, err := flags.find(cmd.Context())
			if err != nil {
				return err
			}
			method, path := http.MethodGet, "/api/v1/status"
			if link {
				method, path = http.MethodPost, monitor.LinkPath
			}
			answer, err := call[json.RawMessage](cmd.Context(), service, method, path, nil)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), answer, "  ")
			case link:
				return printLink(cmd, answer)
			}
			steering, err := call[control.Steering](cmd.Context(), service, http.MethodGet, control.SteeringPath, nil)
			if err != nil {
				return err
			}
			watched, err := call[struct{ Entries []watchlist.Entry }](cmd.Context(), service, http.MethodGet, "/api/v1/watchlist", nil)
			if err != nil {
				return err
			}
			return printStatus(cmd.OutOrStdout(), answer, &steering, watched.Entries)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the API's answer as it is")
	cmd.Flags().BoolVar(&link, "link", false, "print a link that signs one browser in")
	return cmd
}

func printLink(cmd *cobra.Command, answer []byte) error {
	var link monitor.Link
	if err := json.Unmarshal(answer, &link); err != nil {
		return err
	}
	page, err := url.Parse(link.URL)
	if err != nil {
		return err
	}
	cmd.PrintErrf("Paste this link into a browser. It works once, within %s.\nFrom another machine, first run: ssh -L %s:%s THIS_HOST\n",
		span(link.ValidSeconds), page.Port(), printable(page.Host))
	_, err = fmt.Fprintln(cmd.OutOrStdout(), page)
	return err
}

func printStatus(w io.Writer, answer []byte, steering *control.Steering, watched []watchlist.Entry) error {
	var s status.Summary
	if err := json.Unmarshal(answer, &s); err != nil {
		return err
	}
	t := newTable(w)
	for _, p := range s.Problems {
		t.line("%s", printable(fmt.Sprintf("%s: %s. %s", p.Severity, p.Title, p.Detail)))
	}
	if len(s.Problems) > 0 {
		t.line("")
	}
	printFigures(t, &s)
	t.line("Acting\t%s", printable(actingText(steering.Acting)))
	if len(steering.Silences) > 0 {
		t.line("")
		printSilences(t, steering.Silences)
	}
	if len(s.Alerts) > 0 {
		t.line("\nOPEN ALERT\tRISK NOW\tFAILURE EXPECTED\tCLASS\tACTION\tDRAINED\tSILENCED")
	}
	for _, a := range s.Alerts {
		t.line("%s\t%s\t%s\t%s\t%s\t%s\t%s", printable(a.Node), percent(a.RiskNow), fromNow(a.Expected, s.Clock),
			printable(string(a.Class)), printable(a.Action), yesOrNo(a.Drained), yesOrNo(a.Silenced))
	}
	if len(s.Declining) > 0 {
		t.line("\nDECLINING\tRISK\tFAILURE EXPECTED\tDRAINED\tSILENCED\tWHY")
	}
	for _, a := range s.Declining {
		t.line("%s\t%s\t%s\t%s\t%s\t%s", printable(a.Node), percent(a.Risk), fromNow(a.Expected, s.Clock), yesOrNo(a.Drained), yesOrNo(a.Silenced), printable(a.Reason))
	}
	printRisks(t, &s, watched)
	if len(s.Recent) > 0 {
		t.line("\nRECENT (UTC)\tNODE\tEVENT\tMESSAGE")
	}
	for _, e := range s.Recent {
		t.line("%s\t%s\t%s\t%s", e.Time.Format(time.DateTime), printable(e.Node), printable(e.Kind), printable(e.Message))
	}
	return t.Flush()
}

// printRisks names the riskiest nodes that have no alert, and the top of the watch list.
func printRisks(t table, s *status.Summary, watched []watchlist.Entry) {
	const listed = 10
	atRisk := s.AtRisk()
	if len(atRisk) > 0 {
		t.line("\nAT RISK, NO ALERT\tRISK NOW")
	}
	for _, node := range atRisk[:min(len(atRisk), listed)] {
		t.line("%s\t%s", printable(node.Name), percent(node.Risk))
	}
	if len(watched) > 0 {
		t.line("\nWATCH LIST\tRISK IN 24 HOURS\tWHY")
	}
	for _, entry := range watched[:min(len(watched), listed)] {
		t.line("%s\t%s\t%s", printable(entry.Node), percent(float32(entry.Risk)), printable(entry.Reason))
	}
}

func printFigures(t table, s *status.Summary) {
	share := func(value float64) string { return percent(float32(value)) }
	known := func(value *float64, format func(float64) string) string {
		if value == nil {
			return "not known yet"
		}
		return format(*value)
	}
	inCondition := map[life.Condition]int{}
	for _, node := range s.Notable {
		inCondition[node.Condition]++
	}
	model, trained := "none", [3]string{}
	if s.Model != nil {
		model = printable(s.Model.ID)
	}
	if b := s.Backtest; b != nil {
		trained = [3]string{"; in training " + share(b.Precision), "; in training " + share(b.Recall), "; in training " + span(b.MedianLeadSeconds)}
	}
	live := s.Live
	t.line("Time in the logs\t%s UTC", s.Clock.Format(time.DateTime))
	t.line("Lines\t%d, %d unparsed; lag %s; none for %s", s.Lines, s.Unparsed, known(s.LagSeconds, span), span(s.SilenceSeconds))
	t.line("Model\t%s", model)
	t.line("Nodes\t%d: %d failed, %d stopped, %d booting, %d at some risk with no alert",
		s.Nodes, inCondition[life.Down], inCondition[life.Off], inCondition[life.Starting], len(s.AtRisk()))
	t.line("Open alerts\t%d imminent, %d declining", s.OpenAlerts, s.OpenDeclining)
	t.line("Live precision\t%s (%d of %d alerts)%s", known(live.Precision, share), live.Caught, live.Caught+live.False, trained[0])
	t.line("Live recall\t%s (%d of %d failures, %d unproven, and %d not judged yet)%s",
		known(live.Recall, share), live.Caught, live.Failures, live.Unproven, live.Unsettled, trained[1])
	t.line("Median warning\t%s%s", known(live.MedianLeadSeconds, span), trained[2])
	if s.Backtest != nil {
		t.line("\tFigures from training are optimistic: the threshold was chosen on the same logs.")
	}
	if d := live.Declining; d.Judged() > 0 {
		t.line("Days ahead\t%s (right in %d of %d declining alerts)", share(d.Precision()), d.Right, d.Judged())
	}
	t.line("Unknown phrases\t%s", known(live.UnknownPhrases, share))
}

func fromNow(at, now time.Time) string {
	if at.Before(now) {
		return span(now.Sub(at).Seconds()) + " ago"
	}
	return "in " + span(at.Sub(now).Seconds())
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
