package spool

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

// A checkpoint is due when the spool has grown by this many times its size, which keeps its part of the work small.
const checkpointSpacing = 64

func (s *Spool) checkpointPath() string { return filepath.Join(s.dir, "checkpoint") }

// readCheckpoint returns position 0 and no state when there is no usable checkpoint. It reports one that is damaged, or
// older than expected. The file holds a position, the state and a checksum.
func (s *Spool) readCheckpoint(expected Position) (at Position, state []byte, err error) {
	data, err := readChecked(s.checkpointPath())
	if err != nil {
		return 0, nil, err
	}
	if len(data) >= 8 {
		at, state = Position(binary.LittleEndian.Uint64(data)), data[8:]
	}
	if at < expected || state == nil && unix.Access(s.checkpointPath(), unix.F_OK) == nil {
		s.reportDamage(place{path: s.checkpointPath()}, "older node history is forgotten")
	}
	return at, state, nil
}

func (s *Spool) loadCheckpoint(expected Position) error {
	at, state, err := s.readCheckpoint(expected)
	if s.checkpoint, s.checkpointSize = at, int64(len(state)); at > 0 {
		s.end = max(s.end, at.nextSegment())
	}
	return err
}

// Recover calls each with the last checkpoint, then with the State of every later commit. Empty ones are left out.
// The bytes are valid during the call.
func (s *Spool) Recover(each func(state []byte) error) error {
	s.mu.Lock()
	expected := s.checkpoint
	s.mu.Unlock()
	at, state, err := s.readCheckpoint(expected)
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

// RecentAlerts returns the ids of the alerts that were stored since the last checkpoint.
func (s *Spool) RecentAlerts() (map[document.ID]bool, error) {
	s.mu.Lock()
	reader := s.NewReader(Alerts, s.checkpoint)
	s.mu.Unlock()
	defer reader.Close()
	ids := map[document.ID]bool{}
	for {
		batch, err := reader.Next(1)
		if err != nil || len(batch.Entries) == 0 {
			return ids, err
		}
		for _, entry := range batch.Entries {
			ids[entry.ID] = true
		}
	}
}

// CheckpointDue reports whether a checkpoint would free enough of the spool to be worth its cost, or mend damage.
func (s *Spool) CheckpointDue() bool {
	s.mu.Lock()
	grown, reserved := s.bytesFrom(s.checkpoint), s.reserved(s.checkpoint)
	spacing := min(max(checkpointSpacing*s.checkpointSize, 2*s.segmentSize), int64(s.options.MaxSize/2))
	atRisk := s.stateAtRisk
	s.mu.Unlock()
	return atRisk || grown >= spacing || reserved >= s.reserveSize/4 || grown > 0 && disk.CheckFree(s.dir, s.options.MinFree) != nil
}

// Checkpoint replaces the State of every commit so far. It may use the space under the floor, since it frees more.
func (s *Spool) Checkpoint(state []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return fs.ErrClosed
	}
	if s.active != nil && !s.active.reserve { // where a file for each checkpoint would add up
		s.seal()
	}
	record := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+len(state)+4), uint64(s.end))
	if err := disk.Replace(s.checkpointPath(), appendChecksum(append(record, state...))); err != nil {
		return fmt.Errorf("cannot write the checkpoint: %w", err)
	}
	s.mu.Lock()
	s.checkpoint, s.checkpointSize, s.stateAtRisk = s.end, int64(len(state)), false
	s.mu.Unlock()
	s.freeReservedStates()
	s.updateInventory()
	return s.release()
}
