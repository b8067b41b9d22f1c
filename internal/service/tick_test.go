package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/respond/notify"
	"forewarn/test/testenv"
)

const omenText = "Debug NMI detected on CPU 0"

// setClock stops the service's clock. It is for a service with no receiver, whose goroutines would read it too.
func (s *site) setClock(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = func() time.Time { return now }
}

func (s *site) say(host, message string) {
	s.t.Helper()
	must(s.t, s.IngestLines("console", "", []string{time.Now().Format("2006-01-02T15:04:05.000000-07:00") + " " + host + " " + message}))
}

type hook struct {
	dead  atomic.Bool
	mu    sync.Mutex
	heard []string
}

func (s *site) addHook() *hook {
	h := new(hook)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m notify.Message
		if h.dead.Load() || json.NewDecoder(r.Body).Decode(&m) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.heard = append(h.heard, fmt.Sprint(m.State, " ", m.Place))
	}))
	s.t.Cleanup(server.Close)
	s.setting.Response.NotifyStarter, s.setting.Response.Notify = true, []notify.Settings{{Webhook: &notify.Endpoint{URL: server.URL}}}
	return h
}

func (h *hook) expect(t *testing.T, want string) {
	t.Helper()
	testenv.Eventually(t, want, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		return strings.Join(h.heard, ", ") == want
	})
}

func TestAQuietFeedEndsItsAlertsAndRaisesAnAlarm(t *testing.T) {
	s := newSite(t).open()
	s.say("c0-0c0s1n0", omenText)
	s.setClock(time.Now().Add(29 * time.Minute))
	if s.tick(); s.Stats().Alerts != 1 || len(s.Stats().Response.QuietFeeds) != 0 {
		t.Fatalf("too soon: %+v", s.Stats())
	}
	s.setClock(time.Now().Add(31 * time.Minute))
	if s.tick(); len(s.Stats().Response.QuietFeeds) != 1 || s.logged("a feed has gone quiet") != 1 {
		t.Fatalf("no alarm: %+v", s.Stats())
	}
	s.say("c0-0c0s1n1", "hello")
	if s.tick(); len(s.Stats().Response.QuietFeeds) != 0 {
		t.Error("the alarm did not clear")
	}
	if got := strings.Join(s.expectDocuments(4), "\n"); strings.Count(got, `"state":"unknown"`) != 1 {
		t.Errorf("got %s", got)
	}
}

func TestADeadReceiverHoldsUpNoLogsAndIsToldAfterARestart(t *testing.T) {
	s := newSite(t)
	h := s.addHook()
	h.dead.Store(true)
	s.setting.Delivery.SpoolSize = disk.MiB
	s.open().say("c0-0c0s1n0", omenText)
	const lines = 40 // of 60 kB, so that the spool turns over twice
	for range lines {
		testenv.Eventually(t, "room in the spool", func() bool { return s.Stats().Delivery.Full == nil })
		s.say("c0-0c0s1n1", strings.Repeat("x ", 30_000))
	}
	s.restart()
	h.dead.Store(false)
	h.expect(t, "firing c0-0c0s1n0")
	must(t, s.Reload(s.setting))
	s.say("c0-0c0s1n0", "Kernel panic - not syncing: Fatal exception")
	h.expect(t, "firing c0-0c0s1n0, resolved c0-0c0s1n0")
	if got := strings.Join(s.expectDocuments(lines+4), "\n"); strings.Contains(got, `{"notice"`) {
		t.Error("a notice reached a sink")
	}
}

func TestADiskUnderItsFloorIsFreedWithNoChunk(t *testing.T) {
	s := newSite(t).open()
	s.ingest(packed(1, sameLine))
	testenv.Eventually(t, "the sink", func() bool { return s.Stats().Delivery.Sinks[0].Backlog == 0 })
	s.setting.Delivery.MinFree = 1 << 20 * disk.GiB
	s.setting.Delivery.DrainTimeout = time.Millisecond
	s.crash()
	testenv.Eventually(t, "a checkpoint", func() bool {
		_, err := os.Stat(filepath.Join(s.setting.StateFolder(), "spool", "checkpoint"))
		return err == nil
	})
}
