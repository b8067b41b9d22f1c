package spool

import (
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
)

// The reserve takes commits without events while there is no room for events. It has segments of its own, so that
// when it is used up the oldest can go, from the middle of a dead sink's backlog, and no log line with it.
const (
	maxReserveSize  = 256 * disk.MiB
	reserveSegments = 8
	// A healthy consumer has read a commit long before it is this old.
	reserveGrace = 5 * time.Second
)

// reserved measures the part of the reserve from p on. The caller holds mu.
func (s *Spool) reserved(p Position) (total int64) {
	for _, g := range s.segments {
		if g.Reserve {
			total += g.bytesFrom(p)
		}
	}
	return total
}

// makeReserveRoom puts new alerts before old ones that only a dead sink still waits for. The caller holds writing.
func (s *Spool) makeReserveRoom() error {
	for {
		s.mu.Lock()
		used := s.reserved(0)
		s.mu.Unlock()
		if used < s.reserveSize {
			return nil
		}
		if !s.dropOldestReserve() {
			return fmt.Errorf("%w, and %v of alerts came within %v: raise spool_size", ErrFull, disk.Size(used), reserveGrace)
		}
	}
}

// dropOldestReserve reports whether there was a segment old enough to drop.
func (s *Spool) dropOldestReserve() bool {
	s.mu.Lock()
	i := slices.IndexFunc(s.segments, func(g segment) bool { return g.Reserve })
	if i < 0 || time.Since(s.segments[i].written) < reserveGrace {
		s.mu.Unlock()
		return false
	}
	g, from, slowest := s.segments[i], s.end, ""
	for _, cursor := range s.cursors {
		if at := cursor.saved.Lanes[Alerts]; at < from {
			from, slowest = at, cursor.name
		}
	}
	for _, l := range s.leftovers {
		if at := l.saved.Lanes[Alerts]; l.holds(g) && at < from {
			from, slowest = at, l.name
		}
	}
	s.mu.Unlock()
	if s.End().SameSegment(g.start()) {
		s.seal()
	}
	alerts := s.countAlerts(max(from, g.start()), g.end())
	if alerts > 0 {
		s.options.Log.Error("the spool's reserve is used up, so a sink will never get its oldest alerts: repair that sink, or remove it",
			"sink", slowest, "alerts", alerts)
	}
	s.mu.Lock()
	s.droppedAlerts += alerts
	s.mu.Unlock()
	return s.remove(func(other segment) bool { return other.Number == g.Number }) == nil
}

func (s *Spool) countAlerts(from, to Position) (total int64) {
	reader := s.NewReader(Alerts, from)
	defer reader.Close()
	for {
		data, documents, _ := reader.nextSection() // what cannot be read cannot be counted
		if data == nil || reader.Position() > to {
			return total
		}
		total += int64(documents)
	}
}

// span is whole blocks of a segment.
type span struct {
	at   Position
	size int64
}

func (s *Spool) noteReservedState(h header) {
	from := roundUp(h.At.offset()+h.start(stateLane), blockSize)
	if size := (h.At.offset()+h.dataSize())/blockSize*blockSize - from; size > 0 {
		s.reservedStates = append(s.reservedStates, span{position(h.At.segment(), from), size})
	}
}

// freeReservedStates follows a checkpoint. On a large machine node state would otherwise push alerts out of the reserve,
// as it does on a file system that cannot make holes.
func (s *Spool) freeReservedStates() {
	for _, state := range s.reservedStates {
		file, err := os.OpenFile(s.segmentPath(state.at.segment()), os.O_WRONLY, 0)
		if err != nil {
			continue
		}
		err = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, state.at.offset(), state.size)
		_ = file.Close() // nothing was written
		s.mu.Lock()
		if g := s.segmentAt(state.at); g != nil && err == nil {
			g.Freed += state.size
		}
		s.mu.Unlock()
	}
	s.reservedStates = nil
}

// DroppedAlerts counts the alerts that left the reserve since Open, before every sink had them.
func (s *Spool) DroppedAlerts() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.droppedAlerts
}
