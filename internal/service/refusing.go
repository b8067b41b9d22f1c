package service

import (
	"context"
	"time"

	"forewarn/internal/ingest/repeats"
	"forewarn/internal/pipeline"
	"forewarn/parser"
)

// This file keeps warnings going while the spool takes no lines.

const (
	// reserveStateBytes is the most state that goes into the spool's reserve beside an alert. More takes a checkpoint.
	reserveStateBytes = 16 << 10
	// heldAlertBytes bounds the alerts that wait in memory for a disk that cannot be written.
	heldAlertBytes = 16 << 20

	saveInterval = time.Minute
	// awaitTime is how long after the last refusal a sender may take to offer its lines again.
	awaitTime = 24 * time.Hour
)

func (s *Service) pushBack() {
	s.stats.PushedBack++
	s.holding, s.heldBack = true, s.now()
}

// TakeLast comes before a stop: from now on even a full spool takes what the listeners still hold, which nobody would send again.
func (s *Service) TakeLast() { s.InTurn(func(Turn) { s.delivery.Stretch() }) }

// foresee predicts from records that cannot be stored. Unless they are dropped, it keeps what their documents will need.
func (s *Service) foresee(records []parser.Record, dropped bool) {
	var out *pipeline.Output
	if s.reportPanic(panicOf(func() { out = s.predict(records, s.ownProcess(records)) })) {
		s.rewind()
		out = &pipeline.Output{Events: make([]pipeline.Event, len(records))}
	}
	if !dropped {
		forgotten := s.memory.ForgottenFindings()
		s.memory.Await(func(i int) repeats.Note { return noteOf(&out.Events[i]) })
		if more := s.memory.ForgottenFindings() - forgotten; more > 0 {
			s.stats.ForgottenFailures += more
			s.reminders.Error("too many refused lines show a failure, so the oldest will be stored without it: repair the sink", "so_far", s.stats.ForgottenFailures)
		}
	}
	s.unsaved = true
	s.afterForeseeing(len(records))
}

func (s *Service) afterForeseeing(lines int) {
	s.stats.Foreseen += int64(lines)
	s.reminders.Warn("predicting from lines that cannot be stored for now", "so_far", s.stats.Foreseen)
	s.enricher.learning.Commit()
	s.warn()
}

// warn stores the alerts and notices in hand, if there are any.
func (s *Service) warn() {
	if len(s.alerts.Entries)+len(s.notices) > 0 {
		s.commitWithoutEvents()
	}
}

// commitWithoutEvents pages from memory if the disk takes nothing. The alerts then wait there.
func (s *Service) commitWithoutEvents() {
	// A pending commit's state must come first, and calls lines stored that are not.
	var state []byte
	if !s.pending && !s.stateOwed {
		fault := panicOf(func() { s.state = s.enricher.pipeline.AppendChanges(s.memory.AppendChanges(s.state[:0])) })
		if s.stateOwed = s.reportPanic(fault) || len(s.state) > reserveStateBytes && s.delivery.Stats().Full != nil; !s.stateOwed {
			state, s.unsaved = s.state, false
		}
	}
	err := s.appendWith(nil, state)
	if err == nil {
		if !s.pending && (s.stateOwed || s.delivery.CheckpointDue()) {
			s.checkpoint()
		}
		return
	}
	s.stateOwed = s.stateOwed || state != nil
	s.reminders.Error("cannot store alerts: people are still paged, and sinks get them when the spool can be written", "error", err)
	s.pageFromMemory()
	if len(s.alerts.JSON) > heldAlertBytes {
		s.loseAlerts()
	}
}

func (s *Service) pageFromMemory() {
	page := s.enricher.responder.NoticeReader()
	if !s.started || page == nil || len(s.notices) == 0 {
		return
	}
	atOnce, cancel := context.WithCancel(context.Background())
	cancel()
	s.reportPanic(panicOf(func() { page(atOnce, s.notices) }))
	s.stats.PagedFromMemory += int64(len(s.notices))
	s.notices = nil
}

func (s *Service) loseAlerts() {
	if lost := len(s.alerts.Entries); lost > 0 {
		s.stats.LostAlerts += int64(lost)
		s.log.Error("no sink will get some alerts, because the spool cannot be written: check the disk of state_dir", "alerts", lost)
		s.alerts.Reset()
	}
}

// catchUp stores what waits for no sender.
func (s *Service) catchUp() {
	if s.pending && s.delivery.Stats().Full == nil {
		_ = s.finishCommit() // the delivery logs why not
	}
	// The disk may be under min_free with commits that only a checkpoint frees.
	if !s.pending && s.delivery.Stats().Full != nil && s.delivery.CheckpointDue() {
		s.checkpoint()
	}
	s.warn()
	now := s.now()
	if s.memory.Awaits() && now.Sub(s.heldBack) > awaitTime && now.Sub(s.opened) > awaitTime {
		s.memory.StopAwaiting()
		s.stateOwed = true
	}
	if !s.pending && (s.unsaved || s.stateOwed) && now.Sub(s.saved) >= saveInterval {
		s.checkpoint()
	}
}

// holdsSendersBack reports whether silence may be of our own making: from a refusal until a little after there is room again.
func (s *Service) holdsSendersBack() bool {
	const timeToResume = time.Minute
	if s.holding {
		s.holding, s.heldBack = s.pending || s.delivery.Stats().Full != nil, s.now()
	}
	return s.now().Sub(s.heldBack) < timeToResume
}
