package file

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
)

// Source returns a lane's next batch, which is empty at the end.
type Source func() (*document.Batch, error)

// Resume finds out what was written after the last saved mark, so that a crash repeats no line. The sources start
// where they stood at that mark. Each line after the mark that is a source's next document is skipped in that source;
// other lines are somebody else's and stay as they are. A torn last line is completed.
// On success, every batch taken from the sources is in the file.
func (f *File) Resume(ctx context.Context, saved disk.Mark, sources ...Source) error {
	size, err := f.follow()
	if err != nil {
		return err
	}
	if saved != (disk.Mark{}) {
		expected := make(expectations, len(sources))
		for i, source := range sources {
			expected[i].source = source
		}
		if err := f.catchUp(ctx, saved, size, expected); err != nil {
			return err
		}
		if size, err = f.follow(); err != nil {
			return err
		}
	}
	f.mark.Offset = size
	return disk.EndLine(f.file, size)
}

func (f *File) catchUp(ctx context.Context, saved disk.Mark, size int64, expected expectations) error {
	if saved.Inode != f.mark.Inode {
		if err := f.skipRotated(ctx, saved, expected); err != nil {
			return err
		}
		saved.Offset = 0
	} else if saved.Offset > size { // copytruncate
		saved.Offset = 0
	}
	torn, err := expected.skipWritten(ctx, f.file, saved.Offset)
	if err != nil {
		return err
	}
	if rest := expected.skip(torn); rest != nil {
		if err := f.append(rest, size); err != nil {
			return err
		}
	}
	for _, lane := range expected {
		if len(lane.lines) > 0 {
			if _, err := f.Send(ctx, &document.Batch{JSON: lane.lines}); err != nil {
				return err
			}
		}
	}
	return nil
}

// skipRotated reads the end of the marked file if it is still in the folder under another name.
func (f *File) skipRotated(ctx context.Context, saved disk.Mark, expected expectations) error {
	entries, err := os.ReadDir(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || inode(info) != saved.Inode {
			continue
		}
		file, err := os.Open(filepath.Join(filepath.Dir(f.path), entry.Name()))
		if err != nil {
			return nil // no longer ours to read: a repeated line is better than none
		}
		_, err = expected.skipWritten(ctx, file, saved.Offset)
		return errors.Join(err, file.Sync(), file.Close())
	}
	return nil
}

// expectations hold, for each lane, the lines of its current batch that have not been seen in the file.
type expectations []struct {
	source Source
	lines  []byte
	ended  bool
}

// load gives each lane a batch, and reports whether any has one.
func (e expectations) load() (waiting bool, err error) {
	for i := range e {
		if lane := &e[i]; len(lane.lines) == 0 && !lane.ended {
			batch, err := lane.source()
			if err != nil {
				return false, err
			}
			lane.lines, lane.ended = batch.JSON, len(batch.JSON) == 0
		}
		waiting = waiting || !e[i].ended
	}
	return waiting, nil
}

// skip passes the next line of a lane if it begins with text, and returns the rest of that line. Otherwise it returns nil.
func (e expectations) skip(text []byte) (rest []byte) {
	for i := range e {
		if lane := &e[i]; len(text) > 0 && bytes.HasPrefix(lane.lines, text) {
			end := bytes.IndexByte(lane.lines, '\n') + 1
			rest, lane.lines = lane.lines[len(text):end], lane.lines[end:]
			return rest
		}
	}
	return nil
}

// skipWritten passes the lines that are in the file from offset on, and returns a last line that has no newline.
func (e expectations) skipWritten(ctx context.Context, file *os.File, offset int64) (torn []byte, err error) {
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, math.MaxInt64-offset), 1<<20)
	for ctx.Err() == nil {
		if waiting, err := e.load(); !waiting {
			return nil, err
		}
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return line, nil
		} else if err != nil {
			return nil, err
		}
		e.skip(line)
	}
	return nil, ctx.Err()
}
