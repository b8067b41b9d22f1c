package service

import (
	"errors"
	"path/filepath"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/eval/scoreboard"
)

// scoreSaveInterval bounds what a kill takes from the live score.
const scoreSaveInterval = 10 * time.Second

// scoreFile keeps the live score across restarts. It is guarded by Service.changing.
type scoreFile struct {
	disk.Record[scoreboard.Saved]
	changes int // the board's, when it was last saved
	tried   time.Time
}

func (s *Service) recoverScore() {
	f := &s.scoreFile
	f.Path, f.Format = filepath.Join(s.enricher.config.StateFolder(), "score.json"), 1
	saved, err := f.Load()
	if err == nil {
		err = panicOf(func() { s.board.Resume(saved, s.now()) })
	}
	if err != nil {
		s.log.Error("the live score starts again at zero", "error", errors.Join(err, disk.SetAside(f.Path)))
	}
}

// saveScore holds the chunks up only to copy.
func (s *Service) saveScore() {
	s.changing.Lock()
	defer s.changing.Unlock()
	if time.Since(s.scoreFile.tried) >= scoreSaveInterval {
		s.keepScore(s.whileOpen)
	}
}

// keepScore writes the score if it has changed. A run without a model leaves the last one's alone.
func (s *Service) keepScore(inTurn func(func(*enricher)) bool) {
	f := &s.scoreFile
	var saved scoreboard.Saved
	var changes int
	inTurn(func(*enricher) {
		// The lines of a pending commit may come again after a restart.
		if changes = s.board.Changes(); changes != f.changes && !s.pending {
			saved = s.board.Save()
		}
	})
	if saved.Model == "" {
		return
	}
	f.tried = time.Now()
	if err := f.Save(saved); err != nil {
		s.reminders.Error("cannot save the live score, so a restart will set it back", "error", err)
		return
	}
	f.changes = changes
}
