package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
)

// Position is a place in the spool: a segment's number, then an offset in it. Numbers are never reused.
type Position uint64

func position(segment uint32, offset int64) Position { return Position(segment)<<32 | Position(offset) }

func (p Position) segment() uint32 { return uint32(p >> 32) }
func (p Position) offset() int64   { return int64(uint32(p)) }

// nextSegment returns the start of the segment after p's.
func (p Position) nextSegment() Position { return position(p.segment()+1, 0) }

// SameSegment reports whether p and q lie in one file.
func (p Position) SameSegment(q Position) bool { return p.segment() == q.segment() }

type segment struct {
	Number  uint32
	Size    int64
	Reserve bool  `json:",omitempty"` // it holds no events, see reserve.go
	Freed   int64 `json:",omitempty"` // of Size, given back to the file system
	written time.Time
	cut     bool // its file is short or gone, and that has been reported
}

func (g segment) start() Position { return position(g.Number, 0) }
func (g segment) end() Position   { return position(g.Number, g.Size) }

// bytesFrom measures what the segment stores from p on.
func (g segment) bytesFrom(p Position) int64 {
	return min(int64(g.end()-min(max(g.start(), p), g.end())), g.Size-g.Freed)
}

const segmentSuffix = ".segment"

func (s *Spool) segmentPath(number uint32) string {
	return filepath.Join(s.dir, fmt.Sprintf("%010d%s", number, segmentSuffix))
}

// openSegment bypasses the page cache, which would cost many times the CPU of the I/O itself.
func (s *Spool) openSegment(number uint32, flags int) (*os.File, error) {
	file, err := os.OpenFile(s.segmentPath(number), flags, disk.FileMode)
	if err == nil {
		// A file system that refuses gives the same guarantees through the cache.
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_DIRECT)
	}
	return file, err
}

// segmentAt returns nil if p is in no segment. The caller holds mu.
func (s *Spool) segmentAt(p Position) *segment {
	if i := slices.IndexFunc(s.segments, func(g segment) bool { return g.Number == p.segment() }); i >= 0 {
		return &s.segments[i]
	}
	return nil
}

// bytesFrom measures what is stored from p on. The caller holds mu.
func (s *Spool) bytesFrom(p Position) (total int64) {
	for _, g := range s.segments {
		total += g.bytesFrom(p)
	}
	return total
}

// locate returns the first place from p on that may hold something for a lane, and its segment.
// When there is none, it returns the end of the spool.
func (s *Spool) locate(p Position, lane Lane) (at Position, g segment, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p < s.laneEnds[lane] {
		for _, g := range s.segments {
			if at := max(g.start(), p); at < g.end() {
				return at, g, true
			}
		}
	}
	return s.end, segment{}, false
}

// needed reports whether anything has yet to pass the end of a segment. The caller holds mu.
func (s *Spool) needed(g segment) bool {
	return s.inUse(g) || slices.ContainsFunc(s.leftovers, func(l *leftover) bool { return l.holds(g) })
}

// inUse is needed, for the checkpoint and the configured consumers alone.
func (s *Spool) inUse(g segment) bool {
	return s.checkpoint < g.end() || slices.ContainsFunc(s.cursors, func(c *Cursor) bool { return c.awaits(g) })
}

// release deletes the sealed segments that nobody needs.
func (s *Spool) release() error {
	return s.remove(func(g segment) bool { return g.Number != s.end.segment() && !s.needed(g) })
}

// remove deletes segments. It holds mu while it chooses them.
func (s *Spool) remove(chosen func(segment) bool) error {
	var spent []uint32
	s.mu.Lock()
	s.segments = slices.DeleteFunc(s.segments, func(g segment) bool {
		if !chosen(g) {
			return false
		}
		spent = append(spent, g.Number)
		return true
	})
	s.mu.Unlock()
	if len(spent) > 0 {
		s.updateInventory() // first, so that no file that it lists is missed
	}
	var failures error
	for _, number := range spent {
		if err := os.Remove(s.segmentPath(number)); !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}
