package spool

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"forewarn/internal/base/disk"
)

// inventory says what the folder must hold, since a file that is gone cannot say so itself. It may lag behind the other
// files and is never ahead of them, so the spool goes on when it cannot be written, as on a full disk.
type inventory struct {
	Segments   []segment
	Checkpoint Position
	Cursors    map[string]Progress     // by consumer; each stands in for a cursor that is lost
	Removed    map[string]leftoverCopy `json:",omitempty"` // likewise, by the names of the removed sinks' files
}

func (s *Spool) inventoryPath() string    { return filepath.Join(s.dir, "inventory") }
func (s *Spool) acknowledgedPath() string { return filepath.Join(s.dir, "acknowledged") }

// readChecked returns a file without its checksum, or nil if it is missing or damaged.
func readChecked(path string) ([]byte, error) {
	record, err := os.ReadFile(path)
	if data, intact := verified(record); err == nil && intact {
		return data, nil
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return nil, err
}

// readInventory returns nil when there is no usable one.
func (s *Spool) readInventory() (*inventory, error) {
	data, err := readChecked(s.inventoryPath())
	var listed inventory
	if data == nil || json.Unmarshal(data, &listed) != nil {
		return nil, err
	}
	return &listed, nil
}

func (s *Spool) writeInventory() error {
	s.listing.Lock()
	defer s.listing.Unlock()
	s.mu.Lock()
	listed := inventory{slices.Clone(s.segments), s.checkpoint, map[string]Progress{}, map[string]leftoverCopy{}}
	for _, cursor := range s.cursors {
		listed.Cursors[cursor.name] = cursor.saved
	}
	var finished []string
	for _, l := range s.leftovers {
		if l.saved.oldest() < l.until {
			listed.Removed[filepath.Base(l.path)] = leftoverCopy{l.name, l.saved}
		} else {
			finished = append(finished, l.path)
		}
	}
	s.mu.Unlock()
	data, err := json.Marshal(listed)
	if err != nil {
		return err
	}
	if err := disk.Replace(s.inventoryPath(), appendChecksum(data)); err != nil {
		return err
	}
	for _, path := range finished { // only now will they not be missed
		_ = os.Remove(path) // one that stays holds nothing
	}
	return nil
}

func (s *Spool) updateInventory() {
	if err := s.writeInventory(); err != nil {
		s.reminders.Error("cannot update the spool's inventory, so a loss of its newest files could go unnoticed", "error", err)
	}
}

// readAcknowledged returns the end of the last commit that is known to have been whole. That tells damage from a torn write.
func (s *Spool) readAcknowledged() (end Position, known bool, err error) {
	data, err := readChecked(s.acknowledgedPath())
	if len(data) != 8 {
		return 0, false, err
	}
	return Position(binary.LittleEndian.Uint64(data)), true, nil
}

func (s *Spool) openAcknowledged() (err error) {
	if s.acknowledged, err = os.OpenFile(s.acknowledgedPath(), os.O_WRONLY|os.O_CREATE, disk.FileMode); err != nil {
		return err
	}
	s.acknowledge(s.end)
	_ = errors.Join(s.acknowledged.Truncate(8+4), s.acknowledged.Sync()) // it may lag, like the inventory
	return nil
}

// acknowledge is not synced: it outlives a kill, and after a power cut it lags.
func (s *Spool) acknowledge(end Position) {
	_, _ = s.acknowledged.WriteAt(appendChecksum(binary.LittleEndian.AppendUint64(nil, uint64(end))), 0)
}
