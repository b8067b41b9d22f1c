// Package status answers the monitor's requests: metrics, health, the status page and its JSON API.
// Orders go to package control. However many read, they take the service's lock one at a time, and share what they get for a moment.
package status

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"log/slog"
	"net/http"
	"regexp"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/service"
	"forewarn/internal/status/control"
	"forewarn/internal/status/metrics"
	"forewarn/internal/status/monitor"
)

//go:embed page
var page embed.FS

// Source is the running service.
type Source interface {
	control.Source
	NodeNames(limit int) []string
	NotableNodes() []pipeline.NodeView
	Watchlist() service.Watchlist
}

// Summary is the answer of /api/v1/status, for its clients to decode.
type Summary = summary

// NewMonitor returns a monitor of source that listens nowhere yet. moreMetrics may be nil.
func NewMonitor(source Source, log *slog.Logger, moreMetrics func(metrics.Scrape)) *monitor.Monitor {
	var m *monitor.Monitor
	m = monitor.New(discreet(newHandler(newReader(source, time.Now), func(s metrics.Scrape) {
		s.Counter("monitor_refusals", "Requests for the page or the API that were turned away.", m.Refusals())
		if moreMetrics != nil {
			moreMetrics(s)
		}
	})), log)
	return m
}

func newHandler(r *reader, moreMetrics func(metrics.Scrape)) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler(r.overview, moreMetrics))
	mux.Handle("GET /healthz", r.probe(func(p problem) bool { return p.Severity == critical }))
	mux.Handle("GET /readyz", r.probe(func(p problem) bool { return p.Kind == spoolFull }))
	mux.Handle("GET /api/v1/status", answer(func(*http.Request) (*summary, error) { return r.summary() }))
	mux.Handle("GET /api/v1/nodes", answer(func(*http.Request) (*machine, error) { return r.machine() }))
	mux.Handle("GET /api/v1/node", answer(func(q *http.Request) (*timeline, error) { return r.timeline(q.URL.Query().Get("name")) }))
	mux.Handle("GET /api/v1/watchlist", answer(func(*http.Request) (*ranking, error) { return r.ranking() }))
	control.Register(mux, r.source)
	files, _ := fs.Sub(page, "page") // the name is valid
	mux.Handle("GET /", http.FileServerFS(files))
	return mux
}

// answer serves what find returns as JSON, where nil is "not found".
func answer[T any](find func(*http.Request) (*T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, q *http.Request) {
		switch found, err := find(q); {
		case err != nil:
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case found == nil:
			http.Error(w, "no line has come from or named such a node", http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(found) // fails only when the client has gone
		}
	}
}

// discreet keeps a health check's verdict and kinds of problem for anyone, and its details, which can quote a log line
// or name a job, for those who may read the page.
func discreet(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, q *http.Request) {
		if !monitor.AskerOf(q).Reader && q.URL.Path != "/metrics" { // the monitor lets no other path through
			w = kindsOnly{w}
		}
		next.ServeHTTP(w, q)
	}
}

var verdictOrKind = regexp.MustCompile(`\A(ok|failing)|(?m)^(critical|warning) [a-z_]+:`)

// kindsOnly takes a health check's whole answer in one Write.
type kindsOnly struct{ http.ResponseWriter }

func (w kindsOnly) Write(answer []byte) (int, error) {
	kinds := bytes.ReplaceAll(bytes.Join(verdictOrKind.FindAll(answer, -1), []byte("\n")), []byte(":"), nil)
	_, err := w.ResponseWriter.Write(append(kinds, '\n'))
	return len(answer), err
}
