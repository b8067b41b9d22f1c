package spool

import (
	"fmt"

	"forewarn/internal/base/disk"
)

type place struct {
	path   string
	offset int64
}

// reportDamage counts a place once, however many readers pass it.
func (s *Spool) reportDamage(at place, cost string) {
	s.mu.Lock()
	known := s.damaged[at]
	if !known {
		s.damaged[at], s.lastDamage, s.stateAtRisk = true, at.path+": "+cost, true
	}
	s.mu.Unlock()
	if !known {
		s.options.Log.Error("part of the spool is damaged or missing: check the disk, and whatever cleans it",
			"file", at.path, "offset", at.offset, "cost", cost)
	}
}

// reportSkipped is for readers. It passes over a segment that has been reported whole, or has left the reserve meanwhile.
func (s *Spool) reportSkipped(at Position, lost string) {
	s.mu.Lock()
	g := s.segmentAt(at)
	news := g != nil && !g.cut
	s.mu.Unlock()
	if news {
		s.reportDamage(place{s.segmentPath(at.segment()), at.offset()}, "lost "+lost)
	}
}

// reportCut is for a segment whose file is gone, or holds only size bytes.
func (s *Spool) reportCut(start Position, size int64) {
	s.mu.Lock()
	var lost int64
	if g := s.segmentAt(start); g != nil && s.needed(*g) {
		g.cut, lost = true, g.Size-size
	}
	s.mu.Unlock()
	if lost > 0 {
		s.reportDamage(place{s.segmentPath(start.segment()), size}, fmt.Sprintf("lost up to %v of documents and node history", disk.Size(lost)))
	}
}

// LastDamage names the file in which damage was last found since Open, and says what it cost.
func (s *Spool) LastDamage() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastDamage
}
