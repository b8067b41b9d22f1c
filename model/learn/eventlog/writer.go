package eventlog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	largestSegment = 4 * disk.MiB
	// MinSize is the least that a history may be given.
	MinSize = disk.MiB
	// headroom is left above the disk's floor, so that history stops before logs are refused.
	headroom = 64 * disk.MiB
)

// Writer serves one goroutine.
type Writer struct {
	dir         string
	size, floor disk.Size

	selector Selector
	staged   []Entry
	lost     Entry      // Hidden for the minutes that could not be written; zero if none
	heard    stamp.Time // the latest minute

	file    *os.File
	encoder *encoder
	written disk.Size
	buf     []byte
}

// NewWriter keeps at most size bytes in dir, and writes nothing while the disk is near its floor.
func NewWriter(dir string, size, floor disk.Size) *Writer {
	return &Writer{dir: dir, size: size, floor: floor}
}

// Stage takes an output whose lines are not stored yet.
func (w *Writer) Stage(records []parser.Record, out *pipeline.Output) {
	w.staged = w.selector.Append(w.staged, records, out)
}

// Commit writes what is staged. After an error that is dropped, and its time is marked as hidden once writing works again.
func (w *Writer) Commit(now time.Time) error {
	if len(w.staged) == 0 {
		return nil
	}
	from := w.heard
	for i := 0; i < len(w.staged) && w.staged[i].Kind == Heard; i++ {
		w.heard = w.staged[i].Time
		from = min(cmp.Or(from, w.heard), w.heard)
	}
	if w.lost.Kind == Hidden {
		w.staged = append(w.staged, w.lost)
	}
	err := w.write(now)
	if w.staged = w.staged[:0]; err == nil {
		w.lost = Entry{}
		return nil
	}
	if from != 0 { // or else no history has begun that this could be missing from
		w.lost.Kind, w.lost.Time = Hidden, cmp.Or(w.lost.Time, from)
		w.lost.Until = max(w.heard, w.lost.Time) + Minute
	}
	return errors.Join(err, w.Close())
}

func (w *Writer) segmentSize() disk.Size { return min(w.size/8, largestSegment) }

func (w *Writer) write(now time.Time) error {
	w.buf = w.buf[:0]
	if w.file == nil {
		if err := w.begin(now); err != nil {
			return err
		}
		w.buf = append(w.buf, header...)
	}
	w.buf = w.encoder.appendFrame(w.buf, w.staged)
	if _, err := w.file.Write(w.buf); err != nil {
		return err
	}
	if w.written += disk.Size(len(w.buf)); w.written >= w.segmentSize() {
		return w.Close()
	}
	return nil
}

// begin makes room for a new segment, and opens it.
func (w *Writer) begin(now time.Time) error {
	if err := os.MkdirAll(w.dir, disk.FolderMode); err != nil {
		return err
	}
	if err := disk.CheckFree(w.dir, w.floor+headroom); err != nil {
		return fmt.Errorf("history stops %v above the floor: %w", headroom, err)
	}
	numbers, err := segments(w.dir)
	if err != nil {
		return err
	}
	spent, err := w.spent(numbers, now)
	if err != nil {
		return err
	}
	listed, err := inventory(w.dir).Load()
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		return err
	}
	// One that is missing stays listed, until Recover has reported it.
	listed, next := slices.Compact(slices.Sorted(slices.Values(append(listed, numbers...)))), 0
	if len(listed) > 0 {
		next = listed[len(listed)-1] + 1
	}
	w.encoder, w.written = newEncoder(), 0
	if w.file, err = os.OpenFile(segmentPath(w.dir, next), os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.FileMode); err != nil {
		return err
	}
	listed = slices.DeleteFunc(listed, func(number int) bool { return slices.Contains(spent, number) })
	if err := inventory(w.dir).Save(append(listed, next)); err != nil {
		return errors.Join(err, os.Remove(w.file.Name()))
	}
	for _, number := range spent {
		err = errors.Join(err, os.Remove(segmentPath(w.dir, number)))
	}
	return err
}

// spent returns the segments that are too old, or for which a new one leaves no room.
func (w *Writer) spent(numbers []int, now time.Time) (spent []int, err error) {
	total := 2 * w.segmentSize() // a segment ends after the frame that fills it
	for _, number := range slices.Backward(numbers) {
		info, err := os.Stat(segmentPath(w.dir, number))
		if err != nil {
			return nil, err
		}
		if total += disk.Size(info.Size()); total > w.size || now.Sub(info.ModTime()) > Retention {
			spent = append(spent, number)
		}
	}
	return spent, nil
}

// Close ends the present segment. A later Commit begins another.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	file := w.file
	w.file, w.encoder = nil, nil
	return file.Close()
}

func segmentPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("%010d", number))
}

// segments lists a history's files, oldest first.
func segments(dir string) (numbers []int, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if number, err := strconv.Atoi(file.Name()); err == nil && filepath.Base(segmentPath(dir, number)) == file.Name() {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}
