package status

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"forewarn/agent/listen"
	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/service"
	"forewarn/internal/simulate"
	"forewarn/internal/status/metrics"
	"forewarn/internal/status/monitor"
	"forewarn/test/testenv"
)

const (
	omen    = "Debug NMI detected on CPU 0"
	death   = "Kernel panic - not syncing: Fatal exception"
	chatter = "nscd: nss_ldap: reconnected to LDAP server ldap://ldap.example.org:636 after 1 attempt"
)

var must = testenv.Must

// site is a real service behind a real monitor.
type site struct {
	t       testing.TB
	service *service.Service
	monitor *monitor.Monitor
	url     string
	config  *config.Config
}

func newSite(t testing.TB, changes ...func(*config.Config)) *site {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	cfg := &config.Config{StateDir: filepath.Join(dir, "state")}
	cfg.Delivery.MinFree, cfg.Delivery.DrainTimeout = 1, 100*time.Millisecond
	cfg.Delivery.Sinks = []deliver.Sink{{File: &file.Settings{Path: filepath.Join(dir, "out.jsonl")}}}
	for _, change := range changes {
		change(cfg)
	}
	opened, err := service.Open(cfg, log)
	must(t, err)
	opened.Start()

	var seconds atomic.Int64 // pass with each look at the clock, so that nothing is served twice
	r := newReader(opened, func() time.Time { return time.Unix(seconds.Add(1), 0) })
	url := make(chan string, 1) // a port that was free a moment ago may not be now, so the monitor chooses
	announce := slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == "url" {
			url <- strings.TrimSuffix(a.Value.String(), "/")
		}
		return a
	}})
	s := &site{t: t, service: opened, config: cfg, monitor: monitor.New(newHandler(r, func(s metrics.Scrape) { listen.Stats{}.Measure(s) }), slog.New(announce))}
	s.monitor.Apply(&monitor.Settings{Address: "127.0.0.1:0"})
	s.url = <-url
	t.Cleanup(func() {
		s.monitor.Close()
		must(t, opened.Close(context.Background()))
	})
	return s
}

func (s *site) ingest(lines ...string) {
	s.t.Helper()
	for chunk := range slices.Chunk(lines, 5000) {
		must(s.t, s.service.IngestLines("console", "", chunk))
	}
}

func get(t testing.TB, url string) (code int, body string) {
	t.Helper()
	reply, err := http.Get(url)
	must(t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(t, err)
	return reply.StatusCode, string(text)
}

func fetch[T any](s *site, path string) (answer T) {
	s.t.Helper()
	code, body := get(s.t, s.url+"/api/v1/"+path)
	if code != http.StatusOK {
		s.t.Fatalf("%s: %d %s", path, code, body)
	}
	must(s.t, json.Unmarshal([]byte(body), &answer))
	return answer
}

const consoleTime = "2006-01-02T15:04:05.000000-07:00"

// console is a line that was logged some time ago.
func console(ago time.Duration, host, message string) string {
	return fmt.Sprintf("%s %s %s", time.Now().UTC().Add(-ago).Format(consoleTime), host, message)
}

// present is a line from each of nine healthy hosts, which is what sets the logs' clock.
func present(ago time.Duration) (lines []string) {
	for slot := range 9 {
		lines = append(lines, console(ago, fmt.Sprintf("c0-0c2s%dn0", slot), chatter))
	}
	return lines
}

// untilNow is the last hours of a simulated machine.
func untilNow(t testing.TB, hours float64, o simulate.Options) []string {
	var logs bytes.Buffer
	now := time.Now().UTC()
	o.Start, o.Days, o.Stream = now.Add(-time.Duration(hours*float64(time.Hour))), (hours+1)/24, &logs
	_, err := simulate.Run(t.Context(), o)
	must(t, err)
	lines := strings.Split(strings.TrimSpace(logs.String()), "\n")
	return lines[:slices.IndexFunc(lines, func(line string) bool {
		at, err := time.Parse(time.RFC3339, strings.Fields(line)[0])
		return err == nil && at.After(now)
	})]
}
