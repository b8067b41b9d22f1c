package status

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/pipeline"
	"forewarn/internal/respond/quiet"
	"forewarn/internal/service"
	"forewarn/test/testenv"
)

func overloaded(t *testing.T) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(server.Close)
	return server.URL
}

func withImpatientFeed(c *config.Config) {
	c.Response.Feeds = []quiet.Expectation{{Format: quiet.All, QuietAfter: time.Millisecond}}
}

func withEmptiedSpoolFormat(t *testing.T) func(*config.Config) {
	return func(c *config.Config) {
		d, err := deliver.Open(c.StateDir, c.Delivery, slog.New(slog.DiscardHandler), nil)
		must(t, err)
		must(t, errors.Join(d.Append(deliver.Commit{State: []byte{0}}), d.Close(t.Context())))
		must(t, os.Truncate(filepath.Join(c.StateDir, "spool", "format"), 0))
	}
}

func TestProbesTellTheTruth(t *testing.T) {
	for _, c := range []struct {
		want           problemKind
		change         func(*config.Config)
		age            time.Duration
		healthy, ready bool
	}{
		{starterModel, func(*config.Config) {}, 0, true, true},
		{oldLogs, func(*config.Config) {}, time.Hour, true, true},
		{futureLogs, func(*config.Config) {}, -time.Hour, true, true},
		{spoolDamaged, withEmptiedSpoolFormat(t), 0, true, true},
		{noModel, func(c *config.Config) { c.Model = filepath.Join(c.StateDir, "absent") }, 0, false, true},
		{spoolFull, func(c *config.Config) { c.Delivery.MinFree = 1 << 60 }, 0, false, false},
		{feedQuiet, withImpatientFeed, 0, false, true},
		{sinkFailing, func(c *config.Config) {
			c.Delivery.Sinks = []deliver.Sink{{Elasticsearch: &elasticsearch.Settings{URL: overloaded(t)}}}
		}, 0, false, true},
		{receiverFailing, withFailingWebhook(t), 0, false, true},
		{slurmFailing, withFailingSlurm(t), 0, false, true},
	} {
		t.Run(string(c.want), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, c.change)
			if err := s.service.IngestLines("console", "", append(present(c.age), console(c.age, "c0-0c0s1n0", omen))); (err == nil) != c.ready {
				t.Errorf("taking lines: %v", err)
			}
			for path, passes := range map[string]bool{"/healthz": c.healthy, "/readyz": c.ready} {
				var code int
				var body string
				testenv.Eventually(t, string(c.want), func() bool {
					code, body = get(t, s.url+path)
					return strings.Contains(body, string(c.want))
				})
				if (code == http.StatusOK) != passes || strings.HasPrefix(body, "ok\n") != passes {
					t.Errorf("%s: %d %s", path, code, body)
				}
			}
			fetch[summary](s, "status")
			if code, body := get(t, s.url+"/metrics"); code != http.StatusOK {
				t.Errorf("/metrics: %d %s", code, body)
			}
		})
	}
}

// slowSource answers once it is released.
type slowSource struct {
	Source
	release chan struct{}
	calls   atomic.Int64
}

func (s *slowSource) Overview() *service.Overview {
	s.calls.Add(1)
	<-s.release
	return &service.Overview{ModelError: errors.New("there is none")}
}

func (s *slowSource) NotableNodes() []pipeline.NodeView {
	s.calls.Add(1)
	return nil
}

func TestAStuckServiceFailsEveryProbeAndIsAskedOnce(t *testing.T) {
	source := &slowSource{release: make(chan struct{})}
	r := newReader(source, time.Now)
	r.patience = 50 * time.Millisecond
	server := httptest.NewServer(newHandler(r, nil))
	defer server.Close()
	var askers sync.WaitGroup
	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/api/v1/status"} {
		askers.Go(func() {
			if code, body := get(t, server.URL+path); code < 500 || !strings.Contains(body, errStuck.Error()) {
				t.Errorf("%s: %d %s", path, code, body)
			}
		})
	}
	if askers.Wait(); source.calls.Load() > 1 {
		t.Errorf("%d goroutines wait for the service", source.calls.Load())
	}
	close(source.release)
	testenv.Eventually(t, "readiness", func() bool { code, _ := get(t, server.URL+"/readyz"); return code == http.StatusOK })
}

func TestViewersShareASweep(t *testing.T) {
	source, now := new(slowSource), time.Unix(1, 0)
	r := newReader(source, func() time.Time { return now })
	for range 50 {
		_, err := r.notableNodes()
		must(t, err)
		now = now.Add(freshFor / 25)
	}
	if source.calls.Load() != 2 {
		t.Errorf("there were %d sweeps in twice the time for which one is fresh", source.calls.Load())
	}
}
