package status

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/simulate"
	"forewarn/test/testenv"
)

func kinds(entries []entry) string {
	var words []string
	for _, e := range entries {
		words = append(words, e.Kind)
	}
	return strings.Join(words, " ")
}

// threeStories has a failure that was caught, one that was missed, a false alarm, and an alert that is still open.
func threeStories() []string {
	return slices.Concat(
		[]string{console(2*time.Hour, "c0-0c0s1n0", omen)}, present(100*time.Minute), present(80*time.Minute),
		[]string{
			console(20*time.Minute, "c0-0c0s2n0", omen), console(19*time.Minute, "c0-0c0s2n0", death),
			console(10*time.Minute, "c0-0c0s3n0", death), console(0, "c0-0c0s4n0", omen),
		}, present(0))
}

func TestStatusTellsWhatHappened(t *testing.T) {
	s := newSite(t)
	if got := fetch[summary](s, "status"); got.Live.Precision != nil || got.Live.Recall != nil || got.LagSeconds != nil || got.Problems[0].Kind != noLogsYet {
		t.Errorf("before any line: %+v", got)
	}
	s.ingest(threeStories()...)
	got := fetch[summary](s, "status")
	if live := got.Live; *live.Precision != 0.5 || *live.Recall != 0.5 || int(*live.MedianLeadSeconds) != 60 {
		t.Errorf("the live score is %+v", live)
	}
	if got.OpenAlerts != 1 || got.Alerts[0].Node != "c0-0c0s4n0" || !got.Alerts[0].Expected.After(got.Alerts[0].Raised) {
		t.Errorf("the alerts are %+v", got.Alerts)
	}
	if kinds(got.Recent) != "failed confirmed expired" || len(got.Notable) != 3 || len(got.Problems) != 1 {
		t.Errorf("got %+v", got)
	}

	caught := fetch[timeline](s, "node?name=C0-0C0S2N0")
	if caught.Condition != life.Down || kinds(caught.Entries) != "confirmed failed firing line" || caught.Entries[2].Evidence[0].Message != omen {
		t.Errorf("the node that failed has %+v", caught)
	}
	if open := fetch[timeline](s, "node?name=c0-0c0s4n0"); open.Alert == nil || open.Risk < 0.5 || kinds(open.Entries) != "firing line" {
		t.Errorf("the node at risk has %+v", open)
	}
}

func TestTheLiveScoreAgreesWithTheBacktest(t *testing.T) {
	lines := untilNow(t, 48, simulate.Options{Format: "xc", Nodes: 384, FailuresPerDay: 100, Seed: 11})
	evaluate := exec.Command(testenv.Binary(t, "forewarn"), "evaluate", "-", "--json")
	evaluate.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	report, err := evaluate.Output()
	must(t, err)
	var want eval.Score
	must(t, json.Unmarshal(report, &want))

	s := newSite(t)
	// The feed goes on, so the last alerts expire as in the backtest. After a silence they would end as unknown.
	for ahead := 5 * time.Minute; ahead <= time.Hour; ahead += 5 * time.Minute {
		lines = append(lines, present(-ahead)...)
	}
	s.ingest(lines...)
	got := fetch[summary](s, "status").Live
	if want.True < 50 || got.Caught != want.True || got.Failures != want.Failures || got.False != int(want.False) {
		t.Errorf("live: %+v\nbacktest: %+v", got, want)
	}
}

// This is for the race detector too.
func TestViewersBesideIngestion(t *testing.T) {
	s, lines := newSite(t), untilNow(t, 3, simulate.Options{Format: "xc", Nodes: 96, FailuresPerDay: 96, Seed: 1})
	s.ingest(present(4 * time.Hour)...)
	var viewers sync.WaitGroup
	var done atomic.Bool
	for _, path := range []string{"/metrics", "/api/v1/status", "/api/v1/nodes", "/api/v1/node?name=c0-0c2s0n0"} {
		viewers.Go(func() {
			for !done.Load() {
				if code, body := get(t, s.url+path); code != http.StatusOK {
					t.Errorf("%s: %d %s", path, code, body)
					return
				}
			}
		})
	}
	for chunk := range slices.Chunk(lines, len(lines)/20) {
		s.ingest(chunk...)
	}
	done.Store(true)
	viewers.Wait()
	if got, want := fetch[summary](s, "status").Lines, int64(len(lines)+9); got != want {
		t.Errorf("%d lines were taken, not %d", got, want)
	}
}

func TestOnlyNodesAreListed(t *testing.T) {
	s := newSite(t)
	s.ingest(console(0, "c0-0c0s1n2", chatter), console(0, "c0-0c0s1", chatter), console(0, "login1", chatter),
		console(0, "nid00006", chatter), console(0, "c0-0c0s1n2", "Sending ec_node_info with boot code 8 (NODE_INFO_OS_BOOT) for nid 6"))
	got := fetch[machine](s, "nodes")
	if !slices.Equal(got.Others, []string{"login1"}) || !slices.Equal(got.Cabinets[0].Nodes, []place{{"c0-0c0s1n2", 0, 1, 0, 2}}) || !got.Complete {
		t.Errorf("got %+v", got)
	}
	if node := fetch[timeline](s, "node?name=nid00006"); node.Name != "c0-0c0s1n2" || *node.NID != 6 || node.Condition != life.Starting {
		t.Errorf("got %+v", node)
	}
}

func TestOddRequests(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{"/api/v1/node", "/api/v1/node?name=" + url.QueryEscape("\xff<\x00"+strings.Repeat("c", 4000)), "/api/v2/status", "/status.go"} {
		if code, _ := get(t, s.url+path); code != http.StatusNotFound {
			t.Errorf("%.30s: got %d", path, code)
		}
	}
	reply, err := http.Post(s.url+"/api/v1/status", "", nil)
	must(t, err)
	if must(t, reply.Body.Close()); reply.StatusCode != http.StatusMethodNotAllowed {
		t.Errorf("a POST got %s", reply.Status)
	}
}

// BenchmarkTwentyThousandNodes times what holds the service's lock, and then whole requests.
func BenchmarkTwentyThousandNodes(b *testing.B) {
	s := newSite(b)
	s.ingest(crowd(20_000)...)
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	run("locked/overview", func() { s.service.Overview() })
	run("locked/notable", func() { s.service.NotableNodes() })
	run("locked/names", func() { s.service.NodeNames(maxNodes) })
	for _, path := range []string{"/metrics", "/api/v1/status", "/api/v1/nodes"} {
		run("get"+path, func() { get(b, s.url+path) })
	}
}
