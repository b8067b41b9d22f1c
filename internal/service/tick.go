package service

import (
	"os"
	"runtime/debug"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
)

const tickInterval = time.Second

// openDelivery gives the notices to the responder that the same configuration made.
func (s *Service) openDelivery(cfg *config.Config, e *enricher) (*deliver.Delivery, error) {
	return deliver.Open(cfg.StateFolder(), cfg.Delivery, s.log, e.responder.NoticeReader())
}

// keepTime does what must happen while no line arrives, until the service is closed.
func (s *Service) keepTime() {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for open := true; open; open = s.tick() {
		<-ticker.C
	}
}

// pickUp changes to a model that was promoted, or back.
func (s *Service) pickUp() {
	s.changing.Lock()
	defer s.changing.Unlock()
	e := s.enricher
	if s.delivery == nil {
		return
	}
	next := e.learning.Promoted(e.model)
	if next == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := e.modelID()
	if s.serve(e, next); e.modelID() != before {
		s.board.Use(e.model, s.now())
		s.log.Info("changed the model", "from", before, "to", e.modelID())
	}
}

func (s *Service) tick() (open bool) {
	s.pickUp()
	s.saveFailures()
	s.saveScore()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.delivery == nil {
		return false
	}
	s.reportPanic(panicOf(func() {
		if s.countNodes(); s.stats.Nodes >= largeMachine {
			s.thrifty.Do(collectSooner)
		}
		responder, pipe := s.enricher.responder, s.enricher.pipeline
		if s.enricher.standingBy {
			responder.StandBy()
		}
		// An alarm that is on must still be able to end.
		if !s.holdsSendersBack() || len(responder.Stats().QuietFeeds) > 0 {
			responder.Tick()
		}
		drained, ended := responder.MarkDrained(pipe), responder.Lapse(pipe)
		if len(ended.Alerts)+len(ended.Declines) > 0 {
			ended.Model = s.enricher.model
			s.predict(nil, func() (*pipeline.Output, []life.Failure, error) { return &ended, nil, nil })
		}
		if drained || len(ended.Alerts)+len(ended.Declines) > 0 {
			s.unsaved = true
			s.commitWithoutEvents()
		}
		s.catchUp()
	}))
	return true
}

// largeMachine is the number of nodes from which their state is most of the process's memory.
const largeMachine = 50_000

// collectSooner spends CPU time, of which a live feed needs little, to keep the heap near the size of the nodes' state.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(22)
	}
}
