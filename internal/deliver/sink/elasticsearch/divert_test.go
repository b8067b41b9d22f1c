package elasticsearch

import (
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
	"forewarn/test/testenv"
)

func longAgo() time.Time { return today().AddDate(0, 0, -30) }

// dated has one document for each time.
func dated(times ...time.Time) *document.Batch {
	batch := new(document.Batch)
	for _, at := range times {
		add(batch, at, `"message":"x"`)
	}
	return batch
}

// restarted returns a sink as it is after a start, some days from today.
func restarted(t *testing.T, settings Settings, dir string, days int) sink.Destination {
	calendar := NewCalendar(func() time.Time { return today().AddDate(0, 0, days) })
	destination, err := New(settings, calendar, slog.New(slog.NewTextHandler(t.Output(), nil)))
	testenv.Must(t, err)
	testenv.Must(t, calendar.Keep(filepath.Join(dir, "index-days.json")))
	t.Cleanup(func() { _ = destination.Close() })
	return destination
}

func TestABlockedOldIndexHoldsUpNothingAndDoublesNothing(t *testing.T) {
	url, dir := testenv.OpenSearch(t), t.TempDir()
	settings := Settings{URL: url, Index: "aged"}
	block := func(day time.Time, on bool) {
		testenv.Request(t, http.MethodPut, url+"/aged-"+day.Format(dayLayout)+"/_settings", fmt.Sprintf(`{"index.blocks.write":%t}`, on))
	}
	step := func(days int, batch *document.Batch, diverted int64) {
		t.Helper()
		to := restarted(t, settings, dir, days)
		send(t, to.Events, batch)
		wantCount(t, "aged", "*", len(batch.Entries))
		if got := to.Diversions.Total(); got.Documents != diverted || diverted > 0 && !strings.Contains(got.Why.Error(), "aged-2026.02.08") {
			t.Errorf("diverted %+v, want %d", got, diverted)
		}
	}
	old := longAgo()
	step(0, dated(old), 0)
	block(old, true)
	step(0, dated(old, old, today()), 1) // the first is already in the blocked index
	step(1, dated(old, old, today(), old), 1)
	wantCount(t, "aged", "_index:aged-2026.03.10", 3)
	block(today(), true) // the stand-in ages in its turn
	step(1, dated(old, old, today(), old, old), 1)
	block(old, false)
	step(1, dated(old, old, today(), old, old, old), 0)
	wantCount(t, "aged", "_index:aged-2026.02.08", 2)
}

func TestAnyFaultOfAnOldIndexDivertsButForAFullDisk(t *testing.T) {
	url := testenv.OpenSearch(t)
	for name, c := range map[string]struct {
		method, path, body string
		waits              bool
	}{
		"shut":    {"POST", "/_close", "", false},
		"piped":   {"PUT", "/_settings", `{"index.default_pipeline":"absent"}`, false},
		"sealed":  {"PUT", "/_settings", `{"index.blocks.read_only":true}`, false},
		"drowned": {"PUT", "/_settings", `{"index.blocks.read_only_allow_delete":true}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			index := url + "/" + name + "-2026.02.08"
			testenv.Request(t, http.MethodPut, index, "")
			testenv.Request(t, c.method, index+c.path, c.body)
			to := restarted(t, Settings{URL: url, Index: name}, t.TempDir(), 0)
			rejections, err := to.Events.Send(t.Context(), dated(longAgo(), today()))
			if (err != nil) != c.waits || rejections != nil || (to.Diversions.Total().Documents == 0) != c.waits {
				t.Errorf("got %v, %v, %+v", rejections, err, to.Diversions.Total())
			}
		})
	}
}

func TestAWronglyMappedOldIndexDiverts(t *testing.T) {
	url := testenv.OpenSearch(t)
	testenv.Request(t, http.MethodPost, url+"/guessed-2026.02.08/_doc", `{"forewarn":{"risk":0}}`)
	send(t, newCluster(t, url, "guessed"), dated(longAgo()))
	wantCount(t, "guessed", "_index:guessed-2026.03.10", 1)
}

func TestABlockOnTheWholeClusterWaits(t *testing.T) {
	url := testenv.OpenSearch(t)
	block := func(value string) {
		testenv.Request(t, http.MethodPut, url+"/_cluster/settings", `{"transient":{"cluster.blocks.read_only":`+value+`}}`)
	}
	cluster := newCluster(t, url, "frozen")
	send(t, cluster, dated(longAgo()))
	block("true")
	_, err := cluster.Send(t.Context(), dated(longAgo(), longAgo()))
	checkErr := cluster.Check(t.Context())
	block("null")
	wantError(t, err, "lift the block")
	wantError(t, checkErr, "lift the block")
	send(t, cluster, dated(longAgo(), longAgo()))
	wantCount(t, "frozen", "_index:frozen-2026.02.08", 2)
}

func TestAForbiddenOldIndexDiverts(t *testing.T) {
	first := true
	cluster := newCluster(t, onBulk(t, func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if !first {
			cluster.ServeHTTP(w, r)
			return
		}
		first = false
		fmt.Fprint(w, `{"items":[{"create":{"status":403,"error":{"type":"security_exception","reason":"no permissions for [indices:data/write/bulk[s]]"}}}]}`)
	}), "fenced")
	send(t, cluster, dated(longAgo()))
	wantCount(t, "fenced", "_index:fenced-2026.03.10", 1)
}
