package eventlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"forewarn/internal/base/disk"
)

// inventory lists the segments that must exist, since one that is gone cannot say so itself.
// It lies beside their folder, which may go whole.
func inventory(dir string) disk.Record[[]int] {
	return disk.Record[[]int]{Path: filepath.Clean(dir) + ".json", Format: 1}
}

// missing reports the listed segments that are gone. A writer may be at work.
func missing(dir string) error {
	listed, _ := inventory(dir).Load() // Recover reports its damage
	gone := slices.DeleteFunc(listed, func(number int) bool {
		_, err := os.Stat(segmentPath(dir, number))
		return !errors.Is(err, fs.ErrNotExist)
	})
	// A writer takes a segment off the list before it removes it.
	listed, _ = inventory(dir).Load()
	if gone = slices.DeleteFunc(gone, func(number int) bool { return !slices.Contains(listed, number) }); len(gone) == 0 {
		return nil
	}
	return fmt.Errorf("learning leaves out the time of %d of its history's files, from %q on: %w", len(gone), segmentPath(dir, gone[0]), fs.ErrNotExist)
}

// relist makes the inventory agree with the folder, so that a loss is reported once.
func relist(dir string) error {
	listed, err := inventory(dir).Recover()
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		return err
	}
	numbers, listErr := segments(dir)
	if listErr != nil || slices.Equal(listed, numbers) {
		return errors.Join(err, listErr)
	}
	return errors.Join(err, inventory(dir).Save(numbers))
}
