// Package spool is the log on disk between the pipeline and the sinks.
//
// Append stores a commit (alerts, events, notices and node state) as one checksummed frame and returns once it is synced; after
// a crash a commit is there whole or not at all. Each consumer reads its lanes at its own pace, and
// saves how far it got in a Cursor. A segment file is deleted when every cursor and the checkpoint have passed it.
// Whatever is found damaged or missing is counted, logged and skipped.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/throttle"
	"forewarn/internal/deliver/document"
)

const (
	// Events are packed, so a segment holds very many. Having many segments bounds what one lost file costs.
	usualSegments    = 64
	minSegmentSize   = MinSize / 16
	maxSegmentSize   = 32 * disk.MiB
	stretchedMinFree = 256 * disk.MiB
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
	Events          *document.Packed
	Alerts, Notices *document.Batch
	State           []byte // opaque: what changed since the last commit or checkpoint
}

// Spool is safe for concurrent use.
type Spool struct {
	dir         string
	options     Options
	segmentSize int64
	reserveSize int64
	lock        *flock.Flock
	reminders   *throttle.Log
	stretched   atomic.Bool
	leftovers   []*leftover

	writing        sync.Mutex     // held across disk writes, so readers never take it; guards the next four
	active         *activeSegment // nil when the next commit begins a new segment
	acknowledged   *os.File
	reservedStates []span // since the checkpoint
	closed         bool

	listing sync.Mutex // held while the inventory is written

	mu             sync.Mutex
	segments       []segment
	end            Position
	latest, spare  *writtenFrame
	laneEnds       [lanes]Position // no frame from there on holds anything for the lane
	checkpoint     Position        // the state of the frames from here on is not in the checkpoint
	checkpointSize int64
	cursors        []*Cursor
	failed         failedWrite
	damaged        map[place]bool
	lastDamage     string
	stateAtRisk    bool // damage was found since the checkpoint
	droppedAlerts  int64
	appended       chan struct{}
}

// Room returns an ErrFull when there is no room for events, or the disk refuses writes.
func (s *Spool) Room() error {
	if err := s.withinLimits(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed.err
}

// Stretch lifts the cap until Close, and lowers the space that must stay free.
func (s *Spool) Stretch() { s.stretched.Store(true) }

func (s *Spool) withinLimits() error {
	if s.stretched.Load() && disk.CheckFree(s.dir, min(s.options.MinFree, stretchedMinFree)) == nil {
		return nil
	}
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
	err = s.withinLimits()
	reserve := err != nil && header.Sections[Events].Size == 0
	if reserve {
		err = s.makeReserveRoom()
	}
	if err != nil {
		return err
	}
	frame := s.takeFrame()
	frame.header = header
	if err := s.noteWrite(header.frameSize(), s.write(frame, commit, reserve)); err != nil {
		return err
	}
	if reserve {
		s.noteReservedState(frame.header)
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

// Appended returns a channel that is closed by the next commit, or by the end of a segment.
func (s *Spool) Appended() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.appended
}

// Usage returns the size of the segments, and how many damaged places have been found since Open.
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
	s.updateInventory()
	return s.closeFiles()
}

func (s *Spool) closeFiles() (err error) {
	for _, cursor := range s.cursors {
		err = errors.Join(err, cursor.file.Close())
	}
	for _, l := range s.leftovers {
		err = errors.Join(err, l.file.Close())
	}
	if s.acknowledged != nil {
		err = errors.Join(err, s.acknowledged.Close())
	}
	return errors.Join(err, s.lock.Close())
}
