package spool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/internal/base/disk"
)

const cursorSuffix = ".cursor"

// Notifier names the consumer that reads notices. It is no sink, so it neither takes over a backlog nor leaves one.
const Notifier = "notifications"

// Progress is how far a consumer has got.
type Progress struct {
	Lanes [2]Position // of the alerts and the events; a reader of notices keeps its place in both
	Mark  disk.Mark   // for a consumer that writes a file: where that file ended at these positions
}

// At returns how far a lane has been read.
func (p Progress) At(lane Lane) Position {
	if lane == Notices {
		return p.oldest()
	}
	return p.Lanes[lane]
}

// Move notes that a lane has been read up to a place.
func (p *Progress) Move(lane Lane, to Position) {
	if lane == Notices {
		p.Lanes = [2]Position{to, to}
	} else {
		p.Lanes[lane] = to
	}
}

func (p Progress) oldest() Position { return min(p.Lanes[Alerts], p.Lanes[Events]) }

// cursorRecord fits in one sector and is overwritten in place, which is atomic and works on a full disk.
type cursorRecord struct {
	Progress Progress
	Name     [256]byte
}

var cursorFileSize = int64(binary.Size(cursorRecord{}) + 4)

func newCursorRecord(name string, progress Progress) cursorRecord {
	record := cursorRecord{Progress: progress}
	copy(record.Name[:], name)
	return record
}

func (r cursorRecord) name() string { return string(bytes.TrimRight(r.Name[:], "\x00")) }

// Cursor is a consumer's saved progress. The spool keeps everything after it.
type Cursor struct {
	spool *Spool
	name  string
	file  *os.File
	saved Progress // guarded by spool.mu
}

// End returns the place after the last commit.
func (s *Spool) End() Position {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.end
}

// Passed reports whether every consumer has saved progress up to a place.
func (s *Spool) Passed(at Position) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(s.cursors, func(c *Cursor) bool { return c.saved.oldest() < at && s.bytesFrom(c.saved.oldest()) > 0 })
}

// Cursors returns a cursor for each of Options.Consumers, in order.
func (s *Spool) Cursors() []*Cursor { return s.cursors }

// Saved returns the progress last saved.
func (c *Cursor) Saved() Progress {
	c.spool.mu.Lock()
	defer c.spool.mu.Unlock()
	return c.saved
}

// Backlog measures the part of the spool that the cursor holds on to.
func (c *Cursor) Backlog() disk.Size {
	c.spool.mu.Lock()
	defer c.spool.mu.Unlock()
	return disk.Size(c.spool.bytesFrom(c.saved.oldest()))
}

// awaits is called with spool.mu held.
func (c *Cursor) awaits(g segment) bool {
	return c.saved.Lanes[Alerts] < g.end() || !g.Reserve && c.saved.Lanes[Events] < g.end()
}

// Save syncs the progress, and lets the spool delete what lies before it.
func (c *Cursor) Save(progress Progress) error {
	if err := c.write(progress); err != nil {
		return err
	}
	c.spool.mu.Lock()
	rotated := progress.Mark.Inode != c.saved.Mark.Inode
	c.saved = progress
	c.spool.mu.Unlock()
	if rotated { // the file that the inventory's copy points into may soon be gone
		c.spool.updateInventory()
	}
	return c.spool.release()
}

func (c *Cursor) write(progress Progress) error {
	data, err := binary.Append(nil, binary.LittleEndian, newCursorRecord(c.name, progress))
	if err == nil {
		_, err = c.file.WriteAt(appendChecksum(data), 0)
	}
	return err
}

func (s *Spool) cursorPath(name string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%016x%s", xxh3.HashString(name), cursorSuffix))
}

// fromTheStart is for a consumer of whose progress nothing is known. Its mark is in no file, so a file is searched from its
// first line for what it has already.
var fromTheStart = Progress{Mark: disk.Mark{Offset: 1}}

// loadCursors gives each consumer its cursor, and dismisses those of consumers that are gone. copies are the inventory's.
// If that is lost, a new consumer cannot be told from one whose cursor is lost.
func (s *Spool) loadCursors(copies map[string]Progress, inventoryLost bool) error {
	found, err := s.readCursors(copies)
	if err != nil {
		return err
	}
	for lane := range s.laneEnds { // the end is known only now
		s.laneEnds[lane] = s.end
	}
	gone := maps.Clone(found)
	for _, name := range s.options.Consumers {
		delete(gone, s.cursorPath(name))
	}
	change := s.planTakeover(found, s.options.Consumers)
	for _, name := range s.options.Consumers {
		record, known := found[s.cursorPath(name)]
		cursor, err := s.openCursor(s.cursorPath(name), name, record.Progress)
		if err != nil {
			return err
		}
		s.cursors = append(s.cursors, cursor)
		replaced := change.replacedBy(name)
		if !known && inventoryLost && len(s.segments) > 0 && len(replaced) == 0 {
			cursor.saved = fromTheStart
		} else if !known && len(found) > 0 {
			cursor.saved = s.newcomerProgress(replaced)
		}
		if err := errors.Join(cursor.write(cursor.saved), cursor.file.Truncate(cursorFileSize)); err != nil {
			return err
		}
	}
	if err := disk.SyncFolder(s.dir); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(gone)) {
		if record, isSink := change.gone[path]; isSink {
			if err := s.dismiss(path, record, change.hasHeir(path)); err != nil {
				return err
			}
		}
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// newcomerProgress starts a new consumer with the next commit, unless it replaces others: a corrected address must
// get what the wrong one did not.
func (s *Spool) newcomerProgress(gone map[string]cursorRecord) Progress {
	progress := Progress{Lanes: [2]Position{s.end, s.end}}
	for _, record := range gone {
		if len(gone) == 1 {
			progress.Mark = record.Progress.Mark
		}
		for lane, at := range record.Progress.Lanes {
			progress.Lanes[lane] = min(progress.Lanes[lane], at)
		}
	}
	return progress
}

// readCursors returns the records by path. For one that is damaged or missing it returns its copy, if there is one.
func (s *Spool) readCursors(copies map[string]Progress) (map[string]cursorRecord, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	found := map[string]cursorRecord{}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), cursorSuffix) {
			found[filepath.Join(s.dir, entry.Name())] = cursorRecord{Progress: fromTheStart}
		}
	}
	for name, progress := range copies {
		found[s.cursorPath(name)] = newCursorRecord(name, progress)
	}
	for path, spare := range found {
		data, err := readChecked(path)
		if err != nil {
			return nil, err
		}
		var record cursorRecord
		_, err = binary.Decode(data, binary.LittleEndian, &record)
		if anothers := spare.Name[0] != 0 && spare.Name != record.Name; err != nil || anothers {
			s.reportDamage(place{path: path}, "nothing is lost, and a sink that cannot tell repeats may get some")
			record = spare
		}
		found[path] = record
		// Even if the segments were removed, new commits must come after every cursor.
		s.end = max(s.end, max(record.Progress.Lanes[Alerts], record.Progress.Lanes[Events]).nextSegment())
	}
	return found, nil
}
