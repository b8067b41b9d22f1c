package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/eval/backtest"
	"forewarn/model"
	"forewarn/test/testenv"
)

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func pageText(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	testenv.Must(t, err)
	return html.UnescapeString(string(page))
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestTheBacktestReport(t *testing.T) {
	text, _ := outputOf(t, "", "simulate", "--nodes", "96", "--days", "3", "--seed", "7", "--failures", "30", "--start", "2025-01-06")
	logs, page := saved(t, "console", text), filepath.Join(t.TempDir(), "report.html")
	eager := alteredStarter(t, func(m *model.Manifest) { m.Threshold = 0.05 })
	s, _ := evaluation(t, "", logs, "--model", eager, "--report", page)

	t.Run("lists every case", func(t *testing.T) {
		if s.False == 0 || len(s.FalseAlerts) != int(s.False) || len(s.Missed) == 0 || len(s.Missed) != s.Failures-s.True || s.TooLittle != "" {
			t.Fatalf("%d false alerts and %d misses are listed for %+v", len(s.FalseAlerts), len(s.Missed), s.Score)
		}
		shown := pageText(t, page)
		row := func(at time.Time, node string) string { return at.Format(time.DateTime) + "</td><td><b>" + node }
		for _, a := range s.FalseAlerts {
			if a.Risk < 0.05 || len(a.Lines) == 0 || !strings.Contains(shown, row(a.Time, a.Node)) || !strings.Contains(shown, a.Lines[0].Message) {
				t.Errorf("%+v is incomplete, or not on the page", a)
			}
		}
		for _, m := range s.Missed {
			if m.Reason == backtest.LowRisk && m.PeakRisk >= 0.05 || m.PeakRisk > 0 && len(m.Lines) == 0 || !strings.Contains(shown, row(m.Time, m.Node)) {
				t.Errorf("%+v is wrong, or not on the page", m)
			}
		}
	})

	t.Run("a row of thresholds comes true", func(t *testing.T) {
		row := s.TradeOff[13]
		if applied, _ := evaluation(t, "", logs, "--model", eager, "--config", saved(t, "site.yaml", row.Setting())); applied.True != row.True || applied.False != row.False || row.False == s.False {
			t.Errorf("%q gave %+v, and the table %+v", row.Setting(), applied.Score, row.Score)
		}
	})

	t.Run("divides by the judged time", func(t *testing.T) {
		stray := saved(t, "messages", "2025-09-01T00:00:00.000000+00:00 c0-0c0s1n1 hello\n")
		if with, _ := evaluation(t, "", logs, stray, "--model", eager); with.To.Month() != 9 || with.FalsePerDay != s.FalsePerDay || with.Intervals.FalsePerDay != s.Intervals.FalsePerDay {
			t.Errorf("up to %v there are %v false alarms a day, want %v", with.To, with.FalsePerDay, s.FalsePerDay)
		}
		window := saved(t, "exclude.csv", "start,end\n2025-01-07T00:00:00Z,2025-01-08T00:00:00Z\n")
		if less, _ := evaluation(t, "", logs, "--model", eager, "--exclude", window); math.Abs(s.Days-less.Days-1) > 1e-6 || less.FalsePerDay != less.False/less.Days {
			t.Errorf("without one of %v days, %v were judged", s.Days, less.Days)
		}
	})

	t.Run("warns on the page, which a closed pipe does not stop", func(t *testing.T) {
		folder := filepath.Dir(saved(t, "core", "\x7fELF\x00\x00\x00\x01\x02"))
		execute([]string{"evaluate", logs, folder, "--until", "2025-01-06T01:00:00Z", "--report", page}, nil, closedPipe{}, io.Discard)
		if shown := pageText(t, page); !strings.Contains(shown, folder) || !strings.Contains(shown, "too little here to judge") || strings.Contains(shown, "%</b>") {
			t.Errorf("the page of an hour with a skipped file is\n%.9000s", shown)
		}
	})

	t.Run("takes real jobs", func(t *testing.T) {
		m := s.Missed[0]
		jobs := fmt.Sprintf("JobID|Start|End|NodeList\n1|%s|Unknown|%s,other\n", m.Time.Add(-time.Hour).Format("2006-01-02T15:04:05"), m.Node)
		with, stderr := evaluation(t, "", logs, "--model", eager, "--timezone", "UTC", "--sacct", saved(t, "jobs.txt", jobs), "--report", page)
		if c := with.Costs; c.RealJobs != 1 || c.JobsHit != 1 || c.Lost > 2.001 || c.Lost < 1.5 || !strings.Contains(stderr, "--node-map") || !strings.Contains(pageText(t, page), "From your jobs") {
			t.Errorf("got %+v, and %q", c, stderr)
		}
	})

	t.Run("compares models", func(t *testing.T) {
		wary := alteredStarter(t, func(m *model.Manifest) { m.Threshold = 0.95 })
		both := []string{"evaluate", logs, "--model", eager, "--model", wary}
		stdout, _ := outputOf(t, "", append(both, "--json", "--report", page)...)
		var c backtest.Comparison
		testenv.Must(t, json.Unmarshal([]byte(stdout), &c))
		if len(c.Models) != 2 || c.Models[0].False != s.False || c.Models[1].Model.Folder != wary || c.Alone[0] == 0 || c.Alone[0]-c.Alone[1] != s.True-c.Models[1].True {
			t.Fatalf("got %+v", c)
		}
		table, _ := outputOf(t, "", both...)
		want := fmt.Sprintf("Caught %d of %d %d of %[2]d", s.True, s.Failures, c.Models[1].True)
		if !strings.Contains(strings.Join(strings.Fields(table), " "), want) || !strings.Contains(pageText(t, page), c.Verdict) {
			t.Errorf("the page lacks the verdict, or %q is not in\n%s", want, table)
		}
		if _, thresholds, _ := strings.Cut(table, "at each threshold"); !strings.Contains(thresholds, wary) {
			t.Errorf("the columns of thresholds name no model:%s", thresholds)
		}
		var stderr bytes.Buffer
		if execute(slices.Replace(both, 1, 2, "-"), strings.NewReader(text), io.Discard, &stderr) == 0 || !strings.Contains(stderr.String(), "save it to a file") {
			t.Errorf("standard input gave %q", &stderr)
		}
	})
}
