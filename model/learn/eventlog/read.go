package eventlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"forewarn/internal/base/disk"
	"forewarn/internal/pipeline"
)

// heldBack is how many notes wait for earlier ones that a slower source may still bring.
const heldBack = 1 << 19

// Read passes a history's entries to each: notes in time order, and the others as they were written.
// A segment that cannot be used is reported to warn, and is a gap like any other. A writer may be at work meanwhile.
func Read(ctx context.Context, dir string, each func([]Entry), warn func(error)) error {
	numbers, err := segments(dir)
	if err != nil {
		return err
	}
	if err := missing(dir); err != nil {
		warn(err)
	}
	known := map[string]*pipeline.Node{}
	var entries, waiting []Entry
	release := func(keep int) {
		slices.SortStableFunc(waiting, func(a, b Entry) int { return cmp.Compare(a.Time, b.Time) })
		each(waiting[:len(waiting)-keep])
		waiting = slices.Delete(waiting, 0, len(waiting)-keep)
	}
	for _, number := range numbers {
		if err := ctx.Err(); err != nil {
			return err
		}
		path := segmentPath(dir, number)
		if entries, err = readSegment(entries[:0], path, known); err != nil && !errors.Is(err, fs.ErrNotExist) {
			warn(fmt.Errorf("cannot use all of the history in %q: %w", path, err))
		}
		for i := range entries {
			if entries[i].Kind == Noted {
				waiting = append(waiting, entries[i])
			} else {
				each(entries[i : i+1])
			}
		}
		if len(waiting) >= 2*heldBack {
			release(heldBack)
		}
	}
	release(0)
	return nil
}

func readSegment(entries []Entry, path string, known map[string]*pipeline.Node) ([]Entry, error) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < len(header) {
		return entries, err
	}
	frames, ok := bytes.CutPrefix(data, []byte(header))
	if !ok {
		frames, ok = bytes.CutPrefix(data, []byte(firstHeader))
	}
	if !ok {
		return entries, fmt.Errorf("it does not begin with %q, so it is damaged or from another release", header)
	}
	return (&decoder{known: known}).appendFrames(entries, frames)
}

// Recover sets aside the segments that are emptied or garbled from their start, and reports those that are gone
// as fs.ErrNotExist. No writer may be at work.
func Recover(dir string) error {
	numbers, err := segments(dir)
	err = errors.Join(err, missing(dir))
	for _, number := range numbers {
		if path := segmentPath(dir, number); lacksHeader(path) {
			err = errors.Join(err, fmt.Errorf("cannot use %q: %w", path, disk.ErrDamaged), disk.SetAside(path))
		}
	}
	return errors.Join(err, relist(dir))
}

// lacksHeader takes that of any format.
func lacksHeader(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // Read says so
	}
	defer file.Close()
	_, err = fmt.Fscanf(file, "forewarn history, format %d", new(int))
	return err != nil
}
