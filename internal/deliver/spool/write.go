package spool

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
)

// activeSegment is the file that commits are added to.
type activeSegment struct {
	file     *os.File
	identity os.FileInfo
	reserve  bool
	tail     []byte // what its last block holds, if that is not full
}

// write stores a frame at the end. Direct I/O takes whole blocks, so the commits that share the frame's first block are
// written again, with the very same bytes. A power cut leaves each sector old or new, and both hold those bytes, so it can
// tear only the frame itself. A database's write-ahead log rests on the same promise of the disk.
func (s *Spool) write(frame *writtenFrame, commit Commit, reserve bool) error {
	if err := s.prepare(reserve); err != nil {
		return err
	}
	frame.header.At = s.end
	begin := int64(len(s.active.tail))
	end := begin + frame.header.frameSize()
	frame.blocks = aligned(frame.blocks, roundUp(end, blockSize))
	copy(frame.blocks, s.active.tail)
	encode(frame.blocks[begin:], frame.header, commit)
	if _, err := s.active.file.WriteAt(frame.blocks, s.end.offset()-begin); err != nil {
		return errors.Join(err, s.active.file.Truncate(s.end.offset()))
	}
	s.active.tail = append(s.active.tail[:0], frame.blocks[end-end%blockSize:end]...)
	s.acknowledge(s.end + Position(frame.header.frameSize()))
	return nil
}

// prepare makes sure of an active segment that is of the right kind, has room, and has not been tampered with.
func (s *Spool) prepare(reserve bool) error {
	limit := s.segmentSize
	if reserve {
		limit = s.reserveSize / reserveSegments
	}
	if s.active != nil {
		if size := s.activeSize(); size < s.end.offset() {
			s.reportCut(s.end, max(size, 0))
		} else if s.end.offset() < limit && reserve == s.active.reserve {
			return nil
		}
		s.seal()
	}
	return s.beginSegment(reserve)
}

// activeSize returns -1 when the active segment's name no longer leads to its file.
func (s *Spool) activeSize() int64 {
	named, err := os.Stat(s.active.file.Name())
	if err != nil || !os.SameFile(named, s.active.identity) {
		return -1
	}
	return named.Size()
}

func (s *Spool) beginSegment(reserve bool) error {
	file, err := s.openSegment(s.end.segment(), os.O_WRONLY|os.O_CREATE|unix.O_DSYNC)
	if err != nil {
		return err
	}
	identity, err := file.Stat()
	if err := errors.Join(err, disk.SyncFolder(s.dir)); err != nil {
		return errors.Join(err, file.Close())
	}
	s.active = &activeSegment{file: file, identity: identity, reserve: reserve}
	s.mu.Lock()
	s.segments = append(s.segments, segment{Number: s.end.segment(), Reserve: reserve})
	s.mu.Unlock()
	s.updateInventory()
	return nil
}

// seal ends the active segment, and cuts the padding off its last block.
func (s *Spool) seal() {
	if s.active == nil {
		return
	}
	if s.activeSize() > s.end.offset() {
		_ = errors.Join(s.active.file.Truncate(s.end.offset()), s.active.file.Sync()) // padding that stays is skipped as damage
	}
	_ = s.active.file.Close() // every write was synced
	s.active = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end = s.end.nextSegment()
	s.wakeReaders() // an idle one would keep the file open, and so keep its space
}

// failedWrite keeps Room failing until the disk has taken as much as it refused.
type failedWrite struct {
	err  error
	size int64
}

// noteWrite returns a write's error as an ErrFull.
func (s *Spool) noteWrite(size int64, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.failed = failedWrite{fmt.Errorf("%w: the disk refuses a write: %w", ErrFull, err), max(size, s.failed.size)}
		return s.failed.err
	}
	if size >= s.failed.size {
		s.failed = failedWrite{}
	}
	return nil
}

// Probe tries the disk again after a failed write, so that Room recovers even if no commit comes.
func (s *Spool) Probe() {
	s.mu.Lock()
	size := s.failed.size
	s.mu.Unlock()
	if size == 0 || s.withinLimits() != nil {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return
	}
	err := s.prepare(false)
	if err == nil {
		_, err = s.active.file.WriteAt(aligned(nil, roundUp(size, blockSize)), roundUp(s.end.offset(), blockSize))
		err = errors.Join(err, s.active.file.Truncate(s.end.offset()))
	}
	_ = s.noteWrite(size, err) // Room tells
}
