package spool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/throttle"
)

// Open locks the spool in dir, creating it if need be. It drops a commit that a crash left half written, and reports
// what is missing. No damage keeps it from opening.
func Open(dir string, options Options) (*Spool, error) {
	s := &Spool{
		dir:         dir,
		options:     options,
		segmentSize: int64(min(max(options.MaxSize/usualSegments, minSegmentSize), maxSegmentSize)),
		reserveSize: int64(min(options.MaxSize/8, maxReserveSize)),
		lock:        flock.New(filepath.Join(dir, "lock")),
		reminders:   throttle.New(options.Log, time.Minute, time.Now),
		damaged:     map[place]bool{},
		appended:    make(chan struct{}),
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the spool %q: %w", dir, err), s.closeFiles())
	}
	return s, nil
}

func (s *Spool) load() error {
	if err := os.MkdirAll(s.dir, disk.FolderMode); err != nil {
		return fmt.Errorf("%w: set state_dir to a folder that this user may write", err)
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("another Forewarn is using it: give each plugin instance and agent a state_dir of its own")
	}
	found, err := s.readFormat()
	if err != nil {
		return err
	}
	if err := s.loadContents(found); err != nil {
		return err
	}
	if err := s.openAcknowledged(); err != nil {
		return err
	}
	if found == format {
		s.updateInventory()
	} else if err := s.writeInventory(); err != nil {
		return err
	} else if err := s.writeFormat(); err != nil { // last, since it promises the other files
		return err
	}
	return s.release()
}

func (s *Spool) loadContents(foundFormat uint) error {
	listed, listErr := s.readInventory()
	acknowledged, known, endErr := s.readAcknowledged()
	sizes, sizeErr := s.fileSizes()
	if err := errors.Join(listErr, endErr, sizeErr); err != nil {
		return err
	}
	if foundFormat == 0 && (len(sizes) > 0 || acknowledged > 0) {
		s.reportDamage(place{path: s.formatPath()}, "nothing is lost")
	}
	if foundFormat == format && !known {
		s.reportDamage(place{path: s.acknowledgedPath()}, "damage to the last commits would pass for a crash's")
	}
	if foundFormat == format && listed == nil {
		s.reportDamage(place{path: s.inventoryPath()}, "other files may be missing too")
	}
	if foundFormat == format1 || listed == nil {
		listed = new(inventory)
	}
	if err := s.loadSegments(listed.Segments, acknowledged, sizes); err != nil {
		return err
	}
	if err := s.loadCheckpoint(listed.Checkpoint); err != nil {
		return err
	}
	if err := s.forgetDismissed(listed); err != nil {
		return err
	}
	if err := s.loadCursors(listed.Cursors, foundFormat != format1 && listed.Cursors == nil); err != nil {
		return err
	}
	if err := s.loadLeftovers(listed.Removed); err != nil {
		return err
	}
	for _, g := range s.segments {
		if sizes[g.Number] < g.Size {
			s.reportCut(g.start(), sizes[g.Number])
		}
	}
	return nil
}

// fileSizes measures the segments' files, by number.
func (s *Spool) fileSizes() (map[uint32]int64, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	sizes := map[uint32]int64{}
	for _, entry := range entries {
		digits, found := strings.CutSuffix(entry.Name(), segmentSuffix)
		number, err := strconv.ParseUint(digits, 10, 32)
		if !found || err != nil {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		sizes[uint32(number)] = info.Size()
	}
	return sizes, nil
}

// loadSegments lists every segment that is there or should be, with the size that it should have.
func (s *Spool) loadSegments(listed []segment, acknowledged Position, sizes map[uint32]int64) error {
	expected := map[uint32]segment{}
	for number := range sizes {
		expected[number] = segment{Number: number}
	}
	for _, g := range listed {
		expected[g.Number] = g
	}
	if g := expected[acknowledged.segment()]; g.Size < acknowledged.offset() {
		g.Number, g.Size = acknowledged.segment(), acknowledged.offset()
		expected[g.Number] = g
	}
	s.segments = slices.SortedFunc(maps.Values(expected), func(a, b segment) int { return cmp.Compare(a.Number, b.Number) })
	for i := range s.segments {
		g := &s.segments[i]
		if s.end = g.start().nextSegment(); sizes[g.Number] <= g.Size {
			continue
		}
		if i == len(s.segments)-1 {
			return s.dropTornTail(g, sizes[g.Number])
		}
		g.Size = sizes[g.Number]
	}
	return nil
}

// dropTornTail keeps the whole commits that follow the known part of the last segment.
// Only one can be torn: each is synced before the next.
func (s *Spool) dropTornTail(last *segment, fileSize int64) (err error) {
	if last.Size, err = s.wholeSize(segment{Number: last.Number, Size: fileSize}, last.end()); err != nil {
		return err
	}
	path := s.segmentPath(last.Number)
	if roundUp(last.Size, blockSize) < fileSize {
		s.options.Log.Warn("dropping an incomplete commit at the end of the spool; a crash leaves one, before it is acknowledged",
			"file", path, "size", disk.Size(fileSize-last.Size).String())
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(last.Size), file.Sync(), file.Close())
}

func (s *Spool) wholeSize(g segment, from Position) (int64, error) {
	view := window{spool: s}
	defer view.close()
	var last header
	for at := from; at < g.end(); at += Position(last.frameSize()) {
		h, found, err := view.findFrame(g, at)
		if err != nil {
			return 0, err
		}
		if !found {
			break
		}
		last, at = h, h.At
	}
	if last.empty() {
		return from.offset(), nil
	}
	for lane := range last.Sections {
		if _, intact, err := view.section(g, last, Lane(lane)); !intact {
			return last.At.offset(), err
		}
	}
	return last.At.offset() + last.frameSize(), nil
}
