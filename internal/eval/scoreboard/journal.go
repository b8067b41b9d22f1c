package scoreboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"forewarn/internal/base/disk"
)

const (
	journalHeader = `{"format":1}`
	// journalSlack is how far a journal may grow beyond twice its size when it was last written whole.
	journalSlack = 1 << 20
	// itemsInLine bounds what one damaged line costs.
	itemsInLine = 10
)

// Journal keeps a Board's happenings in a file: a header, and then lines of JSON that each add some.
// A line is not synced, so it outlives the process, but perhaps not the host.
type Journal struct {
	Path string

	size, whole int  // now, and when it was last written whole
	lacking     bool // a write has failed since
}

// Load gives the board all that can be read. A file of another format is set aside, since it may be a later release's.
func (j *Journal) Load(b *Board) error {
	data, err := os.ReadFile(j.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	header, lines, _ := bytes.Cut(data, []byte("\n"))
	if err == nil && string(header) != journalHeader {
		err = fmt.Errorf("it begins with %.40q and this release reads %s", header, journalHeader)
	}
	if err != nil {
		aside := j.Path + ".unread"
		return errors.Join(fmt.Errorf("cannot use %q, which is set aside as %q: %w", j.Path, aside, err), os.Rename(j.Path, aside))
	}
	damaged := 0
	for line := range bytes.Lines(lines) {
		var h Happenings
		if json.Unmarshal(line, &h) != nil {
			damaged++
		} else {
			b.Recall(h)
		}
	}
	if j.size = len(data); damaged > 0 {
		return errors.Join(fmt.Errorf("%q has damaged lines, which are left out: %d", j.Path, damaged), j.rewrite(b))
	}
	return nil
}

// Add stores happenings that the board has just observed, and any that an earlier call could not.
func (j *Journal) Add(h Happenings, b *Board) error {
	err := j.add(h, b)
	if err == nil && j.lacking {
		err = j.rewrite(b)
	}
	j.lacking = err != nil
	return err
}

func (j *Journal) add(h Happenings, b *Board) error {
	if len(h.Corrections) > remembered { // most are of failures that are forgotten
		return j.rewrite(b)
	}
	line, err := appendLine(nil, h)
	if err != nil {
		return err
	}
	if j.size += len(line); j.size > 2*j.whole+journalSlack {
		return j.rewrite(b)
	}
	file, err := os.OpenFile(j.Path, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return j.rewrite(b)
	} else if err != nil {
		return err
	}
	_, err = disk.Append(file, line)
	return errors.Join(err, file.Close())
}

func (j *Journal) rewrite(b *Board) (err error) {
	all := b.Happenings()
	var lines []Happenings
	for some := range slices.Chunk(all.Ended, itemsInLine) {
		lines = append(lines, Happenings{Ended: some})
	}
	for some := range slices.Chunk(all.Failures, itemsInLine) {
		lines = append(lines, Happenings{Failures: some})
	}
	for some := range slices.Chunk(all.LastLines, itemsInLine) {
		lines = append(lines, Happenings{LastLines: some})
	}
	data := []byte(journalHeader)
	for _, h := range lines {
		if data, err = appendLine(data, h); err != nil {
			return err
		}
	}
	j.size, j.whole = len(data), len(data)
	return disk.Replace(j.Path, data)
}

// appendLine puts the line's break first, so that a line that was cut short does not spoil the next.
func appendLine(buf []byte, h Happenings) ([]byte, error) {
	line, err := json.Marshal(h)
	return append(append(buf, '\n'), line...), err
}
