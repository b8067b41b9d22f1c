package spool

import (
	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

const rescueBatchBytes = 4 << 20

// Removed is what became of the backlog of a sink that is no longer configured, and that no new one took over.
type Removed struct {
	Sink string
	Kept int64     // documents that Options.Rescue took
	Lost disk.Size // of the spool, at most
	Why  error     // that was lost
}

// Removed returns the sinks that Open found gone, with a backlog.
func (s *Spool) Removed() []Removed { return s.removed }

// dismiss deals with a gone sink's backlog. Its cursor is deleted only afterwards, so a crash here loses nothing.
func (s *Spool) dismiss(record cursorRecord, inherited bool) {
	backlog := disk.Size(s.bytesFrom(record.Progress.oldest()))
	if backlog == 0 {
		return
	}
	if inherited {
		s.options.Log.Warn("a sink is no longer configured; what was waiting for it goes to the new one", "sink", record.name(), "waiting", backlog.String())
		return
	}
	removed := Removed{Sink: record.name()}
	for _, lane := range []Lane{Alerts, Events} { // alerts first, since there may not be room for all
		if removed.Why = s.rescue(&removed, lane, &record.Progress); removed.Why != nil {
			removed.Lost = disk.Size(s.bytesFrom(record.Progress.oldest()))
			break
		}
	}
	if removed.Kept > 0 || removed.Lost > 0 {
		s.removed = append(s.removed, removed)
	}
}

// rescue moves progress past what was kept.
func (s *Spool) rescue(removed *Removed, lane Lane, progress *Progress) error {
	reader := s.NewReader(lane, progress.At(lane))
	defer reader.Close()
	for {
		batch, err := reader.Next(rescueBatchBytes)
		if err == nil && len(batch.Entries) > 0 {
			err = s.options.Rescue(removed.Sink, batch)
		}
		if err != nil {
			return err
		}
		if progress.Move(lane, reader.Position()); len(batch.Entries) == 0 {
			return nil
		}
		removed.Kept += int64(len(batch.Entries))
	}
}

// Rescuer stores documents that were waiting for a sink that is gone. After an error the rest are given up.
type Rescuer func(sink string, batch *document.Batch) error
