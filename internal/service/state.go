package service

import (
	"cmp"
	"path/filepath"
	"slices"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
	"forewarn/internal/ingest/repeats"
)

// recoverState takes up the stored state, and returns its memory of input. Damage costs history, and is no error.
func (s *Service) recoverState() *repeats.Memory {
	recovered := new(repeats.Memory)
	var damage error
	err := s.delivery.Recover(func(state []byte) error {
		// A part of a node replaces what was stored of it before, so the states after a damaged one are still good.
		if err := guard.Func(func() error { return s.restore(recovered, state) })(); err != nil {
			damage = err
		}
		return nil
	})
	var alertsErr error
	s.alertsBefore, alertsErr = s.delivery.RecentAlerts()
	for _, err := range []error{cmp.Or(err, alertsErr), damage, panicOf(s.enricher.pipeline.Rejoin)} {
		if err != nil {
			s.stats.StateErrors++
			s.log.Error("cannot use part of the stored state, so some node history and open alerts are forgotten; logs still flow",
				"state_dir", s.enricher.config.StateFolder(), "error", err)
		}
	}
	return recovered
}

func (s *Service) restore(into *repeats.Memory, state []byte) error {
	nodes, err := into.Restore(state)
	if err != nil {
		return err
	}
	return s.enricher.pipeline.Restore(nodes)
}

// checkpoint lets the spool drop the commits so far. None may be pending.
func (s *Service) checkpoint() {
	err := guard.Func(func() error {
		// Growing step by step would touch five times the memory. It is not kept, since it is as large as all the nodes.
		state := slices.Grow(s.state[:0], s.checkpointSize+s.checkpointSize/8)
		state = s.enricher.pipeline.AppendState(s.memory.AppendState(state))
		s.checkpointSize = len(state)
		return s.delivery.Checkpoint(state)
	})()
	if s.saved, s.unsaved, s.stateOwed = s.now(), false, err != nil; err != nil {
		s.stats.StateErrors++
		s.reminders.Error("cannot save node state, so the spool cannot shrink", "error", err)
	}
}

// enrol begins learning, and counts a loss of its files.
func (s *Service) enrol() {
	if filesMissing := s.enricher.learning.Enrol(); filesMissing {
		s.stats.StateErrors++
	}
}

// countSetAside counts the files of state that some part could not use. That part has logged the cost.
func (s *Service) countSetAside() {
	e := s.enricher
	history := e.learning.Registry.History()
	for _, path := range disk.SetAsideSince(s.opened, e.config.StateFolder(), filepath.Dir(history), history) {
		if !slices.Contains(s.stats.SetAside, path) {
			s.stats.SetAside = append(s.stats.SetAside, path)
			s.stats.StateErrors++
		}
	}
}
