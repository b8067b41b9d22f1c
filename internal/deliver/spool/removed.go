package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

const (
	leftoverSuffix   = ".removed"
	rescueBatchBytes = 4 << 20
)

// Removed is what has become, since Open, of the backlog of a sink that is no longer configured and that no new one took over.
type Removed struct {
	Sink    string
	Kept    int64     // documents that a Rescuer took
	Waiting disk.Size // of the spool
	Lost    disk.Size // of the spool, at most
	Why     error     // that was lost
}

// Rescuer stores documents that were waiting for a sink that is gone. A batch that comes again after a crash has the same name.
type Rescuer func(sink, name string, batch *document.Batch) error

// leftover is a gone sink's cursor. It holds its segments, but counts against no cap, so it never makes the spool refuse.
// Its file is the cursor's, renamed to say where the backlog ends, since that needs no room on the disk.
type leftover struct {
	*Cursor
	path    string
	until   Position
	outcome Removed // guarded by spool.mu
}

// leftoverCopy stands in for a leftover's file that is lost.
type leftoverCopy struct {
	Sink     string
	Progress Progress
}

// holds is called with spool.mu held.
func (l *leftover) holds(g segment) bool { return g.start() < l.until && l.awaits(g) }

// Removed returns the gone sinks that had a backlog at Open.
func (s *Spool) Removed() (removed []Removed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.leftovers {
		r := l.outcome
		if r.Waiting = disk.Size(s.bytesFrom(l.saved.oldest()) - s.bytesFrom(l.until)); r.Kept > 0 || r.Waiting > 0 || r.Lost > 0 {
			removed = append(removed, r)
		}
	}
	return removed
}

// dismiss makes a leftover of a gone sink's cursor, if it has a backlog that no new sink has taken over.
func (s *Spool) dismiss(path string, record cursorRecord, inherited bool) error {
	backlog := disk.Size(s.bytesFrom(record.Progress.oldest()))
	if backlog == 0 {
		return nil
	}
	if inherited {
		s.options.Log.Warn("a sink is no longer configured; what was waiting for it goes to the new one", "sink", record.name(), "waiting", backlog.String())
		return nil
	}
	cursor, err := s.openCursor(path, record.name(), record.Progress)
	if err != nil {
		return err
	}
	if err := errors.Join(cursor.write(record.Progress), cursor.file.Truncate(cursorFileSize), cursor.file.Close()); err != nil { // it may have been damaged
		return err
	}
	until := s.segments[len(s.segments)-1].end()
	return errors.Join(os.Rename(path, fmt.Sprintf("%s.%016x%s", strings.TrimSuffix(path, cursorSuffix), uint64(until), leftoverSuffix)), disk.SyncFolder(s.dir))
}

// leftoverFiles lists the names of the gone sinks' files.
func (s *Spool) leftoverFiles() ([]string, error) {
	return fs.Glob(os.DirFS(s.dir), "*"+leftoverSuffix)
}

// forgetDismissed drops the copies of cursors that have become leftovers since the inventory was written, as on a full disk.
func (s *Spool) forgetDismissed(listed *inventory) error {
	files, err := s.leftoverFiles()
	for _, file := range files {
		if _, known := listed.Removed[file]; !known {
			stem, _, _ := strings.Cut(file, ".")
			maps.DeleteFunc(listed.Cursors, func(name string, _ Progress) bool { return filepath.Base(s.cursorPath(name)) == stem+cursorSuffix })
		}
	}
	return err
}

func (s *Spool) loadLeftovers(copies map[string]leftoverCopy) error {
	files, err := s.leftoverFiles()
	if err != nil {
		return err
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(files, maps.Keys(copies))))) {
		_, digits, _ := strings.Cut(strings.TrimSuffix(file, leftoverSuffix), ".")
		until, err := strconv.ParseUint(digits, 16, 64)
		if err != nil {
			continue
		}
		path := filepath.Join(s.dir, file)
		data, err := readChecked(path)
		if err != nil {
			return err
		}
		var record cursorRecord
		_, damage := binary.Decode(data, binary.LittleEndian, &record)
		if spare, copied := copies[file]; damage != nil && copied {
			record = newCursorRecord(spare.Sink, spare.Progress)
			s.reportDamage(place{path: path}, "nothing is lost, but a removed sink's dead letters may repeat")
		} else if damage != nil {
			s.reportDamage(place{path: path}, "nothing is lost, but a removed sink's dead letters name no sink, and may repeat")
		}
		cursor, err := s.openCursor(path, record.name(), record.Progress)
		if err != nil {
			return err
		}
		if damage != nil {
			_ = errors.Join(cursor.write(record.Progress), cursor.file.Truncate(cursorFileSize)) // on a full disk, the copy serves again
		}
		s.leftovers = append(s.leftovers, &leftover{cursor, path, Position(until), Removed{Sink: record.name()}})
	}
	return nil
}

func (s *Spool) openCursor(path, name string, saved Progress) (*Cursor, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|unix.O_DSYNC, disk.FileMode)
	return &Cursor{spool: s, name: name, file: file, saved: saved}, err
}

// Rescue hands over the next batch that a gone sink left in a lane, and reports whether there may be more.
// After an error the batch stays. Rescue and Shed belong to one goroutine.
func (s *Spool) Rescue(lane Lane, keep Rescuer) (more bool, err error) {
	i := slices.IndexFunc(s.leftovers, func(l *leftover) bool { return l.Saved().At(lane) < l.until })
	if i < 0 {
		return false, nil
	}
	l := s.leftovers[i]
	progress := l.Saved()
	batch, end, err := l.read(lane, progress.At(lane))
	if err == nil && len(batch.Entries) > 0 {
		err = keep(l.name, fmt.Sprintf("%s.%d.%016x", strings.TrimSuffix(filepath.Base(l.path), leftoverSuffix), lane, uint64(progress.At(lane))), batch)
	}
	if err != nil {
		return true, err
	}
	progress.Move(lane, end)
	return true, l.advance(progress, func(r *Removed) { r.Kept += int64(len(batch.Entries)) })
}

// read goes a commit at a time, since those that came after the sink had gone are not its own.
func (l *leftover) read(lane Lane, from Position) (batch *document.Batch, end Position, err error) {
	reader := l.spool.NewReader(lane, from)
	defer reader.Close()
	for batch = new(document.Batch); len(batch.JSON) < rescueBatchBytes; {
		commit, err := reader.Next(1)
		if err != nil || len(commit.Entries) == 0 || reader.Position() > l.until {
			return batch, l.until, err
		}
		for entry, line := range commit.All() {
			batch.Add(entry.ID, entry.Time, line)
		}
	}
	return batch, reader.Position(), nil
}

func (l *leftover) advance(progress Progress, count func(*Removed)) error {
	if err := l.write(progress); err != nil {
		return err
	}
	l.spool.mu.Lock()
	l.saved = progress
	count(&l.outcome)
	l.spool.mu.Unlock()
	if progress.oldest() >= l.until {
		l.spool.updateInventory() // which removes the file
	}
	return l.spool.release()
}

// Shed gives up the oldest segment that only gone sinks hold, and reports whether there was one.
func (s *Spool) Shed(why error) (shed bool, err error) {
	s.mu.Lock()
	i := slices.IndexFunc(s.segments, func(g segment) bool { return s.needed(g) && !s.inUse(g) })
	if i < 0 {
		s.mu.Unlock()
		return false, nil
	}
	g := s.segments[i]
	holders := slices.DeleteFunc(slices.Clone(s.leftovers), func(l *leftover) bool { return !l.holds(g) })
	s.mu.Unlock()
	for _, l := range holders {
		progress := l.Saved()
		lost := disk.Size(g.bytesFrom(progress.oldest()))
		for lane, at := range progress.Lanes {
			progress.Lanes[lane] = max(at, g.end())
		}
		if err := l.advance(progress, func(r *Removed) { r.Lost, r.Why = r.Lost+lost, why }); err != nil {
			return false, err
		}
		s.options.Log.Error("the disk has no room, so some of what waited for a removed sink is lost", "sink", l.name, "lost", lost.String(), "error", why)
	}
	return true, nil
}
