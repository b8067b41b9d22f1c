package service

import (
	"time"

	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// This file is the seam for a source that keeps its own places and pipelines, as a Kafka topic does for each partition.

// Pipeline is what the service needs of a pipeline, or of several.
type Pipeline interface {
	respond.Pipeline
	Process(records []parser.Record) (*pipeline.Output, error)
	Use(m *model.Model) error

	AppendChanges(buf []byte) []byte
	AppendState(buf []byte) []byte
	Restore(data []byte) error
	Rejoin()
	Reset() error

	Nodes() (followed int, refused uint64)
	Names(limit int) []string
	Notable(now stamp.Time) []pipeline.NodeView
	Detail(host string, now stamp.Time) *pipeline.NodeDetail
}

// Parts are what the present configuration has made. They may be used only in a Turn.
type Parts struct {
	Pipeline  *pipeline.Pipeline
	Options   pipeline.Options // for further pipelines; its node map is as the site gave it
	Parser    *parser.Parser
	Zone      *time.Location
	RouteOnly bool
}

// Problem is something wrong with a source, for the status page and the health checks.
type Problem struct {
	Kind, Title, Detail string
	Critical            bool
}

// Extend puts a source's pipelines beside the service's own, until the next reload or the next call.
func (s *Service) Extend(with func(Parts) Pipeline) {
	s.InTurn(func(Turn) { s.enricher.pipeline = with(s.enricher.parts) })
}

// Turn is the sole use of a service, between two chunks.
type Turn struct{ s *Service }

// InTurn waits for the service.
func (s *Service) InTurn(work func(Turn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work(Turn{s})
}

// Ready says why new lines cannot be taken, or is nil.
func (t Turn) Ready() error { return t.s.ready() }

// Process is a pipeline's work on the records of one commit. pages are the failures that this process tells people of.
type Process func() (out *pipeline.Output, pages []life.Failure, err error)

// Commit stores records, and what process makes of them.
func (t Turn) Commit(records []parser.Record, ids []document.ID, process Process) error {
	return t.s.store(records, ids, func() *pipeline.Output { return t.s.predict(records, process) })
}

// Foresee warns and acts on what a source has found in records that it will Commit later, with their events alone.
func (t Turn) Foresee(records []parser.Record, out *pipeline.Output, pages []life.Failure) {
	news := *out
	news.Events = nil
	t.s.reportPanic(panicOf(func() {
		t.s.respond(records, out, pages)
		t.s.observe(nil, &news)
	}))
	t.s.afterForeseeing(len(records))
}

// Pending reports whether the lines of a Commit that failed have reached the pipeline. If so, Ready will store them.
func (t Turn) Pending() bool { return t.s.pending }

// Receipt reports whether every commit is stored, and gives a way to ask whether every sink has had them.
func (t Turn) Receipt() (stored bool, delivered func() bool) {
	return t.s.finishCommit() == nil, t.s.delivery.Receipt()
}

// SetAside keeps dead letters, and says where.
func (t Turn) SetAside(letters []byte) (path string, err error) {
	return t.s.delivery.SetAside(letters)
}

// HandOver takes alerts that came from another process, or went to one. It makes no document and pages nobody.
func (t Turn) HandOver(alerts []alert.Alert) {
	t.s.enricher.responder.HandOver(alerts, t.s.enricher.pipeline)
}

// Rebuild runs work that reads old lines again, and takes over the alerts that it finds open.
func (t Turn) Rebuild(work func() (open []alert.Alert, err error)) {
	t.s.reportPanic(panicOf(func() {
		open, err := work()
		if t.HandOver(open); err != nil {
			t.s.stats.ModelErrors++
			t.s.reminders.Error("the model failed while old lines were read back, so some alerts are forgotten", "error", err)
		}
	}))
}

// Hold says which of a source's parts are this process's.
func (t Turn) Hold(ours []int32, total int) { t.s.enricher.responder.SetTurns(ours, total) }

// Report says how the source stands. While it is standing by, no line is due.
func (t Turn) Report(standingBy bool, problems []Problem) {
	t.s.enricher.standingBy, t.s.enricher.problems = standingBy, problems
}
