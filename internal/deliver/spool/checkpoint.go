package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"forewarn/internal/base/disk"
)

// A checkpoint is due when the spool has grown by this many times its size, which keeps its part of the work small.
const checkpointSpacing = 64

func (s *Spool) checkpointPath() string { return filepath.Join(s.dir, "checkpoint") }

// readCheckpoint returns position 0 and no state when there is no usable checkpoint.
// The file holds a position, the state and a checksum.
func (s *Spool) readCheckpoint() (at Position, state []byte, damaged bool, err error) {
	record, err := os.ReadFile(s.checkpointPath())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil, false, nil
	} else if err != nil {
		return 0, nil, false, err
	}
	data, ok := verified(record)
	if !ok || len(data) < 8 {
		return 0, nil, true, nil
	}
	return Position(binary.LittleEndian.Uint64(data)), data[8:], false, nil
}

func (s *Spool) loadCheckpoint() error {
	at, state, damaged, err := s.readCheckpoint()
	if damaged {
		s.damaged[0] = true
		s.options.Log.Error("the checkpoint is damaged, so older node history is forgotten: check the disk", "file", s.checkpointPath())
	}
	s.checkpoint, s.checkpointSize, s.end = at, int64(len(state)), max(s.end, at)
	return err
}

// Recover calls each with the last checkpoint, then with the State of every later commit. Empty ones are left out.
// The bytes are valid during the call.
func (s *Spool) Recover(each func(state []byte) error) error {
	at, state, _, err := s.readCheckpoint()
	if err != nil {
		return err
	}
	reader := s.NewReader(stateLane, at)
	defer reader.Close()
	for {
		if len(state) > 0 {
			if err := each(state); err != nil {
				return err
			}
		}
		if state, _, err = reader.nextSection(); state == nil {
			return err
		}
	}
}

// CheckpointDue reports whether a checkpoint would free enough of the spool to be worth its cost.
func (s *Spool) CheckpointDue() bool {
	s.mu.Lock()
	grown, reserved := s.bytesFrom(s.checkpoint), s.reserved(s.checkpoint)
	spacing := min(max(checkpointSpacing*s.checkpointSize, 2*s.segmentSize), int64(s.options.MaxSize/2))
	s.mu.Unlock()
	return grown >= spacing || reserved >= s.reserveSize/4 || grown > 0 && disk.CheckFree(s.dir, s.options.MinFree) != nil
}

// Checkpoint replaces the State of every commit so far. It may use the space under the floor, since it frees more.
func (s *Spool) Checkpoint(state []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	if !s.inReserve { // where a file for each checkpoint would add up
		s.seal()
	}
	record := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+len(state)+4), uint64(s.end))
	if err := disk.Replace(s.checkpointPath(), appendChecksum(append(record, state...))); err != nil {
		return fmt.Errorf("cannot write the checkpoint: %w", err)
	}
	s.mu.Lock()
	s.checkpoint, s.checkpointSize = s.end, int64(len(state))
	s.mu.Unlock()
	return s.release()
}
