package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"forewarn/model"
	"forewarn/test/testenv"
)

// watched returns the rows of a watch list, and checks that the riskiest come first.
func watched(t *testing.T, args ...string) (rows []map[string]string) {
	t.Helper()
	out, _ := outputOf(t, "", append([]string{"watchlist", "--timezone", "UTC"}, args...)...)
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	testenv.Must(t, err)
	above := 1.0
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		risk, err := strconv.ParseFloat(row["risk"], 64)
		if err != nil || !(risk >= 0 && risk <= above) || row["reason"] == "" {
			t.Fatalf("after a risk of %v comes %v", above, row)
		}
		above, rows = risk, append(rows, row)
	}
	return rows
}

func ticketFile(t *testing.T, text string) string {
	return filepath.Join(savedFiles(t, map[string]string{"tickets.csv": text}), "tickets.csv")
}

func TestTheWatchlistKnowsNothingAfterItsTime(t *testing.T) {
	const known = `time,node,class,end,part
2024-01-01 10:00,Old-1,fan,2024-01-01 12:00,
2024-02-27 10:00,fresh,gpu,2024-02-29 19:00,=GPU 3
2024-02-20 10:00,away,nic,`
	list := func(text string) []map[string]string {
		return watched(t, "--failures", ticketFile(t, text), "--nodes", "100", "--at", "2024-03-01")
	}
	rows := list(known)
	if len(rows) != 3 || rows[0]["reason"] != "Failed 3 days ago (gpu) and came back 5 hours ago." || rows[0]["part"] != "'=GPU 3" {
		t.Fatalf("the list is %v", rows)
	}
	if rows[1]["node"] != "away" || rows[1]["down"] != "true" || rows[2]["node"] != "Old-1" {
		t.Errorf("the list is %v", rows)
	}
	later := list(known + "2024-03-01 00:01,\n2024-03-01 00:01,Old-1,cpu,,\n2024-03-05 10:00,new,cpu,the 6th,")
	if !slices.EqualFunc(rows, later, maps.Equal) {
		t.Errorf("what came later changed\n%v to\n%v", rows, later)
	}
}

func TestAnOutageCountsAgainstNoNodeOnTheWatchlist(t *testing.T) {
	rows := watched(t, "--failures", ticketFile(t, "time,node\n2024-01-01 10:00,lone\n2024-02-29 23:00,n[01-40]\n"), "--nodes", "100", "--at", "2024-03-01", "--top", "2")
	if len(rows) != 2 || rows[0]["node"] != "lone" || rows[0]["down"] != "false" || rows[1]["failures"] != "0" {
		t.Errorf("the list is %v", rows)
	}
}

func TestTheWatchlistOfLogsHasTheModelsRiskAndThenTheFailure(t *testing.T) {
	site := filepath.Join(t.TempDir(), "site")
	outputOf(t, "", "simulate", "--nodes", "64", "--days", "2", "--out", site)
	logs := filepath.Join(site, "logs")
	type document struct {
		replayed
		Timestamp string `json:"@timestamp"`
	}
	var fired, ended document
	firing := map[string]document{}
	out, _ := outputOf(t, "", "replay", logs, "--only", "alerts")
	for line := range strings.Lines(out) {
		testenv.Must(t, json.Unmarshal([]byte(line), &ended))
		if fired = firing[ended.Host.Name]; ended.Forewarn.Alert.State == "confirmed" {
			break
		}
		firing[ended.Host.Name] = ended
	}
	node := fired.Host.Name

	rows := watched(t, logs, "--at", fired.Timestamp)
	if rows[0]["node"] != node || !strings.HasPrefix(rows[0]["reason"], "Its latest lines") {
		t.Errorf("as the alert on %s fires, the list begins with %v", node, rows[0])
	}
	// The operators' record of the same failure gives its part, and does not count again.
	tickets := ticketFile(t, "time,node,part\n"+fired.Timestamp+","+node+",DIMM 3\n")
	rowOf := func(rows []map[string]string) map[string]string {
		return rows[slices.IndexFunc(rows, func(row map[string]string) bool { return row["node"] == node })]
	}
	alone, both := rowOf(watched(t, logs, "--at", ended.Timestamp)), rowOf(watched(t, logs, "--at", ended.Timestamp, "--failures", tickets))
	if alone["down"] != "true" || alone["failures"] != "1" || both["failures"] != "1" || both["part"] != "DIMM 3" {
		t.Errorf("once it has failed, the logs give %v, and with its ticket %v", alone, both)
	}
	if rows := watched(t, logs); len(rows) < 64 {
		t.Errorf("%d of 64 nodes are listed", len(rows))
	}
}

func TestTheWatchlistSaysWhatIsWrong(t *testing.T) {
	tickets := ticketFile(t, "time,node,end\n2024-01-01 10:00,n1,the 6th\n")
	for want, args := range map[string][]string{
		"nothing to rank from":    {},
		"tickets.csv:2":           {"--failures", tickets},
		"--at: cannot read":       {"--failures", tickets, "--at", "soon"},
		"are for logs":            {"--failures", tickets, "--until", "2024-02-01"},
		"use csv or table":        {"--failures", tickets, "--format", "json"},
		`cannot use --nodes "-3"`: {"--failures", tickets, "--nodes", "-3"},
	} {
		var stderr bytes.Buffer
		if execute(append([]string{"watchlist"}, args...), nil, io.Discard, &stderr) == 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%v gave %q", args, &stderr)
		}
	}
	// The other commands have no use for an end.
	outputOf(t, "2024-01-01T10:00:00Z n1 kernel: hello\n", "failures", "-", "--failures", tickets)
}

func BenchmarkWatchlist(b *testing.B) {
	args := []string{"watchlist", "--failures", testenv.Shared(b, "data/tickets/lanl18-1024-nodes.csv"), "--nodes", "1024"}
	for b.Loop() {
		if execute(args, nil, io.Discard, io.Discard) != 0 {
			b.Fatal("it failed")
		}
	}
}

func TestTheWatchlistWarnsOfAModelFromAfterItsTime(t *testing.T) {
	m, err := model.Load("", "")
	testenv.Must(t, err)
	m.Starter, m.Training.To = false, time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	dir := filepath.Join(t.TempDir(), "model")
	testenv.Must(t, m.Write(dir))
	for at, want := range map[string]bool{"2024-02-01": true, "2024-04-01": false} {
		if _, said := outputOf(t, "2024-01-01T10:00:00Z n1 kernel: hello\n", "watchlist", "-", "--model", dir, "--at", at); strings.Contains(said, "after --at") != want {
			t.Errorf("at %s it said %q", at, said)
		}
	}
}
