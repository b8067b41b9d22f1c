// Package spool is the log on disk between the pipeline and the sinks.
//
// Append stores a commit (alerts, events, notices and node state) as one checksummed frame and returns once it is synced; after
// a crash a commit is there whole or not at all. Each consumer reads its lanes at its own pace, and
// saves how far it got in a Cursor. A segment file is deleted when every cursor and the checkpoint have passed it.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

// format covers the segments, the cursors and the checkpoint.
const format = "forewarn spool 2"

const (
	maxSegmentSize = 32 * disk.MiB
	// MinSize is the smallest cap that leaves room for several segments.
	MinSize = disk.MiB
)

// ErrFull means that nothing can be stored until the sinks catch up or the disk has space.
var ErrFull = errors.New("the spool is full")

// Options are a spool's limits and its consumers.
type Options struct {
	MaxSize   disk.Size // exceeded by one commit at most
	MinFree   disk.Size
	Consumers []string
	Log       *slog.Logger
}

// Commit is what is stored together. Any part may be nil.
type Commit struct {
	Events, Alerts, Notices *document.Batch
	State                   []byte // opaque: what changed since the last commit or checkpoint
}

// Spool is safe for concurrent use.
type Spool struct {
	dir         string
	options     Options
	segmentSize int64
	reserveSize int64
	lock        *flock.Flock

	writing   sync.Mutex // held across disk writes, so readers never take it; guards the next three
	active    *os.File   // the last segment, or nil when the next commit begins a new one
	inReserve bool       // of active
	closed    bool

	mu             sync.Mutex
	segments       []segment
	end            Position
	latest         *writtenFrame
	laneEnds       [lanes]Position // no frame from there on holds anything for the lane
	checkpoint     Position        // the state of the frames from here on is not in the checkpoint
	checkpointSize int64
	cursors        []*Cursor
	damaged        map[Position]bool
	droppedAlerts  int64
	appended       chan struct{}
}

// Open locks the spool in dir, creating it if need be, and drops a commit that a crash left half written.
func Open(dir string, options Options) (*Spool, error) {
	s := &Spool{
		dir:         dir,
		options:     options,
		segmentSize: int64(min(options.MaxSize/16, maxSegmentSize)),
		reserveSize: int64(min(options.MaxSize/8, maxReserveSize)),
		lock:        flock.New(filepath.Join(dir, "lock")),
		damaged:     map[Position]bool{},
		appended:    make(chan struct{}),
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the spool %q: %w", dir, err), s.Close())
	}
	return s, nil
}

func (s *Spool) load() error {
	if err := os.MkdirAll(s.dir, disk.FolderMode); err != nil {
		return fmt.Errorf("%w: set state_dir to a folder that this user may write", err)
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("another Forewarn is using it: give each plugin instance and agent a state_dir of its own")
	}
	for _, step := range []func() error{s.checkFormat, s.loadSegments, s.dropTornTail, s.loadCheckpoint, s.loadCursors} {
		if err := step(); err != nil {
			return err
		}
	}
	for lane := range s.laneEnds {
		s.laneEnds[lane] = s.end
	}
	return s.release()
}

func (s *Spool) checkFormat() error {
	path := filepath.Join(s.dir, "format")
	found, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || strings.TrimSpace(string(found)) == format1 {
		return disk.Replace(path, []byte(format+"\n"))
	}
	if err == nil && strings.TrimSpace(string(found)) != format {
		return fmt.Errorf("its format is %.40q and this version reads %q: drain it with the version that wrote it, then remove it",
			found, format)
	}
	return err
}

// Room returns an ErrFull when there is no room for events.
func (s *Spool) Room() error {
	s.mu.Lock()
	var slowest string
	var backlog int64
	for _, cursor := range s.cursors {
		if behind := s.bytesFrom(cursor.saved.oldest()); behind > backlog {
			slowest, backlog = cursor.name, behind
		}
	}
	s.mu.Unlock()
	// The segment that the slowest consumer is in stays on disk whole.
	if backlog+s.segmentSize+s.reserveSize >= int64(s.options.MaxSize) {
		return fmt.Errorf("%w: %v is waiting for %s: repair that sink, remove it from the configuration, or raise spool_size",
			ErrFull, disk.Size(backlog), slowest)
	}
	if err := disk.CheckFree(s.dir, s.options.MinFree); err != nil {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return nil
}

// Append stores and syncs a commit. After an error nothing of it is stored.
// One without events goes into the reserve while Room fails.
func (s *Spool) Append(commit Commit) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	header, err := measure(commit)
	if err != nil || header.empty() {
		return err
	}
	err = s.Room()
	reserve := err != nil && header.Sections[Events].Size == 0
	if reserve {
		err = s.makeReserveRoom()
	}
	if err != nil {
		return err
	}
	frame := s.takeFrame()
	frame.header = header
	if err := s.write(frame, commit, reserve); err != nil {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = frame
	s.end += Position(header.frameSize())
	last := &s.segments[len(s.segments)-1]
	last.Size, last.written = s.end.offset(), time.Now()
	for lane, part := range header.Sections {
		if part.Size > 0 {
			s.laneEnds[lane] = s.end
		}
	}
	s.wakeReaders()
	return nil
}

// wakeReaders is called with mu held.
func (s *Spool) wakeReaders() {
	close(s.appended)
	s.appended = make(chan struct{})
}

func (s *Spool) write(frame *writtenFrame, commit Commit, reserve bool) error {
	limit := s.segmentSize
	if reserve {
		limit = s.reserveSize / reserveSegments
	}
	if s.end.offset() >= limit || reserve != s.inReserve {
		s.seal()
	}
	if s.active == nil {
		if err := s.beginSegment(reserve); err != nil {
			return err
		}
	}
	frame.header.At = s.end
	frame.data = aligned(frame.data, frame.header.frameSize())
	encode(frame.data, frame.header, commit)
	if _, err := s.active.WriteAt(frame.data, s.end.offset()); err != nil {
		return errors.Join(err, s.active.Truncate(s.end.offset()))
	}
	return nil
}

// Appended returns a channel that is closed by the next commit, or by the end of a segment.
func (s *Spool) Appended() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.appended
}

// Usage returns the size of the segments, and how many damaged places have been skipped since Open.
func (s *Spool) Usage() (size disk.Size, damaged int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return disk.Size(s.bytesFrom(0)), len(s.damaged)
}

// Close releases the folder. Everything appended is already on disk.
func (s *Spool) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.seal()
	var err error
	for _, cursor := range s.cursors {
		err = errors.Join(err, cursor.file.Close())
	}
	return errors.Join(err, s.lock.Close())
}

// reportDamage counts a place once, however many readers pass it.
func (s *Spool) reportDamage(at Position, lost string) {
	s.mu.Lock()
	known := s.damaged[at]
	s.damaged[at] = true
	s.mu.Unlock()
	if !known {
		s.options.Log.Error("skipping a damaged part of the spool: check the disk",
			"file", s.segmentPath(at.segment()), "offset", at.offset(), "lost", lost)
	}
}
