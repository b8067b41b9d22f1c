package service

import (
	"time"

	"forewarn/internal/base/guard"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/repeats"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
)

// commit feeds a batch to the service's own pipeline, but for the records that it has had, and stores the result.
func (s *Service) commit(b *repeats.Batch) error {
	return s.store(b.Records, b.IDs, func() *pipeline.Output {
		fresh := unforeseen(b)
		return s.withForeseen(b, s.predict(fresh, s.ownProcess(fresh)))
	})
}

func (s *Service) ownProcess(records []parser.Record) Process {
	return func() (*pipeline.Output, []life.Failure, error) {
		out, err := s.enricher.pipeline.Process(records)
		if s.enricher.config.RouteOnly {
			return out, nil, err // the agents behind it page and drain
		}
		return out, out.Failures, err
	}
}

// predict does all that follows from records, except for their own documents. It leaves the alerts and notices in hand.
func (s *Service) predict(records []parser.Record, process Process) *pipeline.Output {
	e := s.enricher
	e.responder.MarkDrained(e.pipeline)
	e.responder.Teach(e.pipeline)
	out, pages, err := process()
	if err != nil {
		s.stats.ModelErrors++
		s.reminders.Error("the model failed, so some records have no predictions", "error", err)
	}
	s.respond(records, out, pages)
	s.observe(records, out)
	return out
}

// respond leaves the alerts and notices in hand, and tells the drainer.
func (s *Service) respond(records []parser.Record, out *pipeline.Output, pages []life.Failure) {
	e := s.enricher
	e.responder.Review(records, out, e.pipeline)
	e.encoder.Alerts(&s.alerts, out)
	s.notices = append(s.notices, e.responder.Notices(records, out, pages, e.pipeline)...)
	s.stats.Alerts += int64(len(out.Alerts) + len(out.Declines))
	for i := range out.Declines {
		s.declines[out.Declines[i].State]++
	}
}

// observe keeps the figures and the history.
func (s *Service) observe(records []parser.Record, out *pipeline.Output) {
	s.board.Observe(records, out, s.now())
	s.keepRecent(out)
	s.watch.found.Take(records, out)
	s.enricher.learning.Stage(records, out)
}

// store makes one commit of records and of what enrich makes of them.
func (s *Service) store(records []parser.Record, ids []document.ID, enrich func() *pipeline.Output) error {
	s.state = s.memory.AppendChanges(s.state[:0])
	fault := panicOf(func() {
		s.encode(records, ids, enrich())
		s.state = s.enricher.pipeline.AppendChanges(s.state)
	})
	if s.reportPanic(fault) {
		if err := s.salvage(records, ids); err != nil {
			return err
		}
	}
	s.countRecords(records)
	s.pending = true
	if err := s.finishCommit(); err != nil {
		s.pushBack()
		s.warn()
		return s.notYet(err)
	}
	return nil
}

func (s *Service) encode(records []parser.Record, ids []document.ID, out *pipeline.Output) {
	s.events.Reset()
	s.enricher.encoder.Pack(&s.events, records, ids, out)
}

// salvage encodes records without the pipeline, after a panic.
func (s *Service) salvage(records []parser.Record, ids []document.ID) error {
	stored := s.rewind()
	err := panicOf(func() { s.encode(records, ids, &pipeline.Output{Events: make([]pipeline.Event, len(records))}) })
	if err != nil {
		s.memory = stored // the sender keeps these lines, and they must not pass for repeats
	}
	return err
}

// rewind goes back to the last commit after a panic, which may have left the pipeline half way through a change.
// It returns the memory of input as of then.
func (s *Service) rewind() *repeats.Memory {
	s.alerts.JSON = s.alerts.JSON[:wholeDocuments(&s.alerts)]
	if err := guard.Func(s.enricher.pipeline.Reset)(); err != nil {
		s.log.Error("cannot start a new pipeline", "error", err)
	}
	return s.recoverState()
}

func wholeDocuments(b *document.Batch) (size int) {
	if len(b.Entries) == 0 {
		return 0
	}
	return b.Entries[len(b.Entries)-1].End
}

// finishCommit stores the pending commit, if there is one.
func (s *Service) finishCommit() error {
	if !s.pending {
		return nil
	}
	if err := s.appendWith(&s.events, s.state); err != nil {
		return err
	}
	s.pending = false
	s.enricher.learning.Commit()
	if s.stateOwed && s.now().Sub(s.saved) >= time.Second || s.delivery.CheckpointDue() {
		s.checkpoint()
	}
	return nil
}

// appendWith stores the alerts and notices in hand, with the rest of a commit.
func (s *Service) appendWith(events *document.Packed, state []byte) error {
	s.alerts.Drop(s.alertsBefore)
	err := s.delivery.Append(deliver.Commit{Events: events, Alerts: &s.alerts, Notices: s.notices, State: state})
	if err == nil {
		s.alerts.Reset()
		s.notices = nil
	}
	return err
}
