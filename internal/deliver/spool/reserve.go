package spool

import (
	"fmt"
	"slices"
	"time"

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

// DroppedAlerts counts the alerts that left the reserve since Open, before every sink had them.
func (s *Spool) DroppedAlerts() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.droppedAlerts
}
