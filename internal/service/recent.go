package service

import (
	"path/filepath"

	"forewarn/internal/base/guard"
	"forewarn/internal/eval/scoreboard"
	"forewarn/internal/pipeline"
)

// recoverRecent takes up the alerts and failures that the status page lists. Damage costs only those.
func (s *Service) recoverRecent() {
	s.journal = scoreboard.Journal{Path: filepath.Join(s.enricher.config.StateFolder(), "recent.jsonl")}
	if err := guard.Func(func() error { return s.journal.Load(&s.board) })(); err != nil {
		s.stats.StateErrors++
		s.log.Error("the status page lacks some past alerts and failures", "error", err)
	}
	s.board.RecallDown(s.enricher.parts.Pipeline.Down())
}

// keepRecent comes before the commit, so that what a sender has had acknowledged outlives even a kill.
func (s *Service) keepRecent(out *pipeline.Output) {
	if h, found := scoreboard.HappeningsOf(out); found {
		if err := s.journal.Add(h, &s.board); err != nil {
			s.reminders.Error("cannot save the latest alerts and failures, so the status page may lack them after a restart", "error", err)
		}
	}
}
