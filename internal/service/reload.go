package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"forewarn/internal/base/throttle"
	"forewarn/internal/config"
	"forewarn/internal/deliver"
)

// Reload takes up new settings, a new model and renewed certificates, and keeps node history and open alerts.
// After an error the old settings still apply.
func (s *Service) Reload(cfg *config.Config) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	next, err := s.newEnricher(cfg)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.adopt(cfg, next); err != nil {
		return errors.Join(err, next.close())
	}
	previous := s.enricher
	s.enricher, s.reminders = next, throttle.New(s.log, time.Minute, s.clock)
	closed := previous.learning.Close()
	s.enrol()
	s.board.Use(next.model, s.now())
	s.offerControls()
	s.announce("reloaded")
	if err := errors.Join(closed, previous.close()); err != nil {
		s.log.Warn("cannot close the old history or model", "error", err)
	}
	return nil
}

func (s *Service) adopt(cfg *config.Config, next *enricher) error {
	switch {
	case s.delivery == nil:
		return errClosed
	case cfg.StateFolder() != s.enricher.config.StateFolder():
		return fmt.Errorf("state_dir cannot change from %q while running: stop, move the folder, and start again", s.enricher.config.StateFolder())
	case next.modelErr != nil && s.enricher.model != nil:
		return next.modelErr
	case len(cfg.Delivery.Sinks) == 0:
		return deliver.ErrNoSink
	}
	if err := cfg.Delivery.Validate(); err != nil {
		return err
	}
	// The new pipeline starts with nothing unsaved. A pending commit holds its own changes, but none holds those of refused lines.
	s.stateOwed = s.stateOwed || s.unsaved
	if err := next.pipeline.Restore(s.enricher.pipeline.AppendState(nil)); err != nil {
		return err
	}
	next.pipeline.Rejoin()
	return s.reopenDelivery(cfg, next)
}

// reopenDelivery does not wait for the sinks: what they have not taken stays in the spool.
func (s *Service) reopenDelivery(cfg *config.Config, next *enricher) error {
	atOnce, cancel := context.WithCancel(context.Background())
	cancel()
	if err := s.delivery.Close(atOnce); err != nil {
		s.log.Warn("cannot stop the old sinks cleanly", "error", err)
	}
	opened, err := s.openDelivery(cfg, next)
	if err != nil {
		var again error
		if opened, again = s.openDelivery(s.enricher.config, s.enricher); again != nil {
			// The closed delivery refuses every commit, so senders keep their logs until a reload succeeds.
			return fmt.Errorf("%w; nor can the old sinks be opened again, so logs are refused until the next reload: %w", err, again)
		}
	}
	if err == nil && s.started {
		s.enricher.responder.Close(atOnce)
		next.responder.Start(next.pipeline)
	}
	if s.delivery = opened; s.started {
		opened.Start()
	}
	return err
}
