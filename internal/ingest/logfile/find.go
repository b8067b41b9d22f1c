package logfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"forewarn/internal/base/textfile"
	"forewarn/parser/stamp"
)

const stdinName = "standard input"

// input is one log and what is known about it.
type input struct {
	name    string
	named   bool        // by the user, not found in a folder
	info    fs.FileInfo // of a regular file
	pipe    io.Reader   // anything else
	spooled *io.SectionReader
	size    int64      // as stored; 0 for a live pipe
	near    stamp.Time // when it was last written
	index   Index
	// documents is set once runs holds the lines of JSON documents, and notes says what was wrong with those.
	documents bool
	notes     []string
	outline
	unpacking *unpacking // of a compressed log
}

// finder lists each file once, however many names lead to it.
type finder struct {
	warn   func(string)
	seen   map[fileID]bool
	inputs []*input
}

type fileID struct{ device, inode uint64 }

// find expands paths to inputs, sorted by name.
func (r *reading) find(paths []string) ([]*input, error) {
	if len(paths)+len(r.Indices) == 0 {
		return nil, errors.New("no logs were named: give files, folders, or - for standard input")
	}
	f := finder{warn: r.Warn, seen: map[fileID]bool{}}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if path == "-" {
			f.inputs = append(f.inputs, &input{name: stdinName, named: true, pipe: cmp.Or(r.Stdin, io.Reader(os.Stdin))})
		} else if err := f.add(path, true); err != nil {
			return nil, cannotRead(path, err)
		}
	}
	for _, index := range r.Indices {
		f.inputs = append(f.inputs, &input{name: index.Name(), named: true, index: index, near: stamp.Of(time.Now())})
	}
	slices.SortFunc(f.inputs, func(a, b *input) int { return strings.Compare(a.name, b.name) })
	return f.inputs, nil
}

func (f *finder) add(path string, named bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		id := fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on some systems
		if f.seen[id] {
			return nil
		}
		f.seen[id] = true
	}
	switch {
	case info.IsDir():
		return f.addFolder(path)
	case info.Mode().IsRegular():
		f.inputs = append(f.inputs, &input{name: path, named: named, info: info, size: info.Size(), near: stamp.Of(info.ModTime())})
	case named:
		pipe, err := os.Open(path)
		if err != nil {
			return err
		}
		f.inputs = append(f.inputs, &input{name: path, named: true, pipe: pipe})
	}
	return nil
}

func (f *finder) addFolder(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	// Links go last, so that a file is known by its own name and not as p0-current/console.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return cmp.Compare(a.Type()&fs.ModeSymlink, b.Type()&fs.ModeSymlink)
	})
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		child := filepath.Join(path, entry.Name())
		if err := f.add(child, false); err != nil {
			f.warn(cannotRead(child, err).Error())
		}
	}
	return nil
}

func cannotRead(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // only a bare one repeats the name
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w%s", name, err, textfile.Remedy(err))
}
