package dashboards

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/service"
	"forewarn/internal/simulate"
	"forewarn/test/testenv"
)

type record struct {
	Time     string `json:"@timestamp"`
	Event    struct{ Kind string }
	Host     struct{ Name string }
	Forewarn struct {
		Risk         float64
		LeadClass    string `json:"lead_class"`
		FailureClass string `json:"failure_class"`
		Alert        struct{ ID, State, Corrects string }
		Phrase       struct{ Label, Text string }
		Location     struct{ Cabinet string }
		Failure      []struct{ Predicted bool }
	}
}

// deliverLogs sends a simulated day to OpenSearch and to a file, and returns the file's records.
func deliverLogs(t *testing.T, url string) []record {
	var logs bytes.Buffer
	start := time.Date(2024, 3, 4, 12, 0, 0, 0, time.UTC)
	_, err := simulate.Run(t.Context(), simulate.Options{Format: "xc", Nodes: 384, Start: start, Days: 1, FailuresPerDay: 100, LinesPerSecond: 0.01, Seed: 5, Stream: &logs})
	must(t, err)
	logs.WriteString("\x01 not a log line")

	path := filepath.Join(t.TempDir(), "records.jsonl")
	cfg := &config.Config{StateDir: t.TempDir()}
	cfg.Delivery.MinFree, cfg.Delivery.DrainTimeout = 1, 3*time.Minute
	cfg.Delivery.Sinks = []deliver.Sink{{File: &file.Settings{Path: path}}, {Elasticsearch: &elasticsearch.Settings{URL: url}}}
	s, err := service.Open(cfg, slog.New(slog.NewTextHandler(t.Output(), nil)))
	must(t, err)
	s.Start()
	must(t, s.IngestLines("console", "", strings.Split(logs.String(), "\n")))
	failLate(t, s, path)
	// A stop gives up on a store that is slow to answer.
	written := len(readRecords(t, path))
	testenv.Eventually(t, "the index to catch up", func() bool {
		time.Sleep(time.Second) // each count has the store refresh
		return testenv.Count(t, elasticsearch.DefaultIndex, "*") >= written
	})
	must(t, s.Close(context.Background()))
	return readRecords(t, path)
}

// readRecords leaves out a line that is still being written.
func readRecords(t *testing.T, path string) (records []record) {
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		records = append(records, record{})
		must(t, json.Unmarshal(line, &records[len(records)-1]))
	}
	return records
}

// failLate has a lagging file show that a node failed just before its alert expired.
func failLate(t *testing.T, s *service.Service, path string) {
	var expired record
	testenv.Eventually(t, "an expired alert", func() bool {
		records := readRecords(t, path)
		i := slices.IndexFunc(records, func(r record) bool { return r.Forewarn.Alert.State == "expired" })
		if i >= 0 {
			expired = records[i]
		}
		return i >= 0
	})
	at, err := time.Parse(time.RFC3339, expired.Time)
	must(t, err)
	line := fmt.Sprintf("%s %s Kernel panic - not syncing: Fatal exception", at.Add(-time.Minute).Format("2006-01-02T15:04:05.000000-07:00"), expired.Host.Name)
	must(t, s.IngestLines("lagging", "", []string{line}))
}

// expectedBuckets says in Go, for each object, which buckets a record belongs in.
func expectedBuckets(r *record) map[string][]string {
	f, day, in := &r.Forewarn, " "+r.Time[:len(time.DateOnly)], map[string][]string{}
	put := func(belongs bool, id, bucket string) {
		if id = "forewarn-" + id; belongs && !slices.Contains(in[id], bucket) {
			in[id] = append(in[id], bucket)
		}
	}
	firing := f.Alert.State == "firing"
	put(firing, "alerts", "")
	put(firing, "alert-count", "")
	put(firing, "lead", " "+f.LeadClass)
	put(firing, "alerts-by-class", day+" "+f.FailureClass)
	put(firing, "nodes", " "+r.Host.Name)
	put(firing, "cabinets", " "+f.Location.Cabinet)
	put(f.Alert.State == "expired" || f.Alert.Corrects == "expired", "false-alarms", " "+r.Host.Name)
	put(r.Event.Kind == "alert" && !firing, "outcomes", "")
	put(r.Event.Kind == "event" && f.Risk >= 0.5, "at-risk", "")
	put(r.Event.Kind == "event", "lines", day+" "+f.Phrase.Label)
	put(f.Phrase.Label == "error", "phrases", " "+f.Phrase.Text)
	put(r.Event.Kind == "pipeline_error", "unparsed", "")
	for _, failure := range f.Failure {
		put(!failure.Predicted, "unpredicted", "")
		put(true, "failures", fmt.Sprint(day, " ", failure.Predicted))
	}
	return in
}

func TestEveryQueryGivesWhatTheRecordsHold(t *testing.T) {
	url := testenv.OpenSearch(t)
	records := deliverLogs(t, url)
	objects := readObjects(t)
	indices := url + "/" + objects[0].Attributes.Title
	testenv.Request(t, http.MethodPost, indices+"/_refresh", "")

	if got := testenv.Count(t, elasticsearch.DefaultIndex, "ecs.version:8.11.0"); got != len(records) {
		t.Errorf("%d of %d documents have ecs.version", got, len(records))
	}

	if !slices.ContainsFunc(records, func(r record) bool { return r.Forewarn.Alert.Corrects == "expired" }) {
		t.Error("no expired alert was corrected")
	}

	want := map[string]map[string][]*record{}
	for i := range records {
		for id, buckets := range expectedBuckets(&records[i]) {
			if want[id] == nil {
				want[id] = map[string][]*record{}
			}
			for _, key := range buckets {
				want[id][key] = append(want[id][key], &records[i])
			}
		}
	}
	for _, o := range objects {
		if o.Type != "search" && o.Type != "visualization" {
			continue
		}
		var answer struct {
			Aggregations bucket
			Hits         struct {
				Total struct{ Value int }
				Hits  []struct{ Fields members }
			}
		}
		must(t, json.Unmarshal(testenv.Request(t, http.MethodPost, indices+"/_search", o.request(t)), &answer))
		if answer.Aggregations.Count = answer.Hits.Total.Value; answer.Hits.Total.Value == 0 {
			t.Errorf("%s finds nothing", o.ID)
			continue
		}
		leaves, wanted := answer.Aggregations.leaves(""), len(want[o.ID])
		if len(leaves) != wanted {
			t.Errorf("%s has %d buckets, not %d", o.ID, len(leaves), wanted)
		}
		for key, got := range leaves {
			compare(t, o.ID+key, got, want[o.ID][key])
			compareEnds(t, o.ID, got, want[o.ID][key])
		}
		if answer.Hits.Hits[0].Fields["message"] == nil && slices.Contains(o.Attributes.Columns, "message") {
			t.Errorf("%s shows only %v", o.ID, answer.Hits.Hits[0].Fields)
		}
	}
}

func compare(t *testing.T, name string, got bucket, want []*record) {
	highest, hosts := 0.0, map[string]bool{}
	for _, r := range want {
		highest, hosts[r.Host.Name] = max(highest, r.Forewarn.Risk), true
	}
	if got.Count != len(want) {
		t.Errorf("%s counts %d, not %d", name, got.Count, len(want))
	}
	if got.Max != nil && math.Abs(got.Max.Value-highest) > 1e-6 {
		t.Errorf("%s has a highest risk of %v, not %v", name, got.Max.Value, highest)
	}
	if got.Cardinality != nil && int(got.Cardinality.Value) != len(hosts) {
		t.Errorf("%s has %v nodes, not %d", name, got.Cardinality.Value, len(hosts))
	}
}

// compareEnds wants each alert counted once, by the last of its records.
func compareEnds(t *testing.T, id string, got bucket, want []*record) {
	last, counts := map[string]string{}, map[string]float64{}
	for _, r := range want {
		last[r.Forewarn.Alert.ID] = r.Forewarn.Alert.State
	}
	for _, state := range last {
		counts[state]++
	}
	columns := map[string]map[string]*struct{ Value float64 }{
		"forewarn-false-alarms": {"expired": got.FalseAlarms},
		"forewarn-outcomes":     {"confirmed": got.Confirmed, "expired": got.Expired, "cancelled": got.Cancelled, "intervened": got.Intervened, "unknown": got.Unknown},
	}
	for state, column := range columns[id] {
		if column == nil || column.Value != counts[state] {
			t.Errorf("%s counts %v alerts as %s, not %v", id, column, state, counts[state])
		}
	}
}
