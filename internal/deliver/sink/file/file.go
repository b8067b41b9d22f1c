// Package file is the sink that writes JSON lines to a file, a pipe or standard output.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/sink"
)

const (
	defaultFileSize = 32 * disk.GiB
	cachedTail      = 16 << 20 // stays in memory, for whoever follows the file
)

// ErrMaxSize means that a file takes no more until it is moved.
var ErrMaxSize = errors.New("reached its max_size")

// Settings names a JSON-lines file, a named pipe, or /dev/stdout.
type Settings struct {
	Path    string    `yaml:"path"`
	MaxSize disk.Size `yaml:"max_size"`
}

// New prepares the destination. Nothing is opened until it is used.
func New(s Settings, minFree disk.Size) (sink.Destination, error) {
	if s.Path == "" {
		return sink.Destination{}, errors.New("a file sink needs a path")
	}
	path, err := filepath.Abs(s.Path)
	if err != nil {
		return sink.Destination{}, err
	}
	var to sink.Sink = &File{path: path, maxSize: cmp.Or(s.MaxSize, defaultFileSize), minFree: minFree}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return sink.Destination{}, fmt.Errorf("the file sink's path %q is a folder: add a file name", s.Path)
	case err == nil && !info.Mode().IsRegular(), inheritedDescriptors[path] != 0:
		to = &stream{path: path}
	}
	return sink.Destination{Name: "file " + path, Alerts: to, Events: to}, nil
}

// File appends to a regular file, and follows its path when it is rotated. It never deletes a line: at its cap it
// fails until the file is moved. Sync may run beside Send; everything else takes turns.
type File struct {
	path             string
	maxSize, minFree disk.Size
	mark             disk.Mark
	direct           bool // see direct.go
	aligned          []byte

	mu      sync.Mutex // guards the next two against Sync
	file    *os.File
	syncErr error // that the next Sync would not see by itself
}

// Mark returns the place after the last batch. Resume needs it after a crash.
func (f *File) Mark() disk.Mark { return f.mark }

// Send appends the whole batch or none of it. It is durable after the next Sync.
func (f *File) Send(_ context.Context, batch *document.Batch) ([]sink.Rejection, error) {
	size, err := f.follow()
	if err != nil {
		return nil, err
	}
	if size != f.mark.Offset { // somebody else wrote last
		if err := disk.EndLine(f.file, size); err != nil {
			return nil, err
		}
		if size, err = f.follow(); err != nil {
			return nil, err
		}
	}
	if err := f.room(size, len(batch.JSON)); err != nil {
		return nil, err
	}
	return nil, f.append(batch.JSON, size)
}

func (f *File) room(size int64, more int) error {
	if size > 0 && disk.Size(size)+disk.Size(more) > f.maxSize {
		return fmt.Errorf("%q has %w of %v: rotate or move it, or raise max_size", f.path, ErrMaxSize, f.maxSize)
	}
	return disk.CheckFree(f.path, f.minFree)
}

// append adds all of lines or none to a file of about the given size.
func (f *File) append(lines []byte, size int64) error {
	end, written := size, int64(0)
	for rest := lines; len(rest) > 0; {
		write, count := f.appendCached, len(rest)
		if f.direct {
			if from, to := directPart(rest, end); from > 0 {
				count = from
			} else {
				write, count = f.appendDirectly, to
			}
		}
		next, err := write(rest[:count])
		if err != nil {
			return errors.Join(err, f.takeBack(size, written))
		}
		end, written, rest = next, written+int64(count), rest[count:]
	}
	f.mark.Offset = end
	return nil
}

func (f *File) appendCached(lines []byte) (end int64, err error) { return disk.Append(f.file, lines) }

// takeBack undoes the first writes of a batch, unless somebody else has written too.
func (f *File) takeBack(size, written int64) error {
	if info, err := f.file.Stat(); err != nil || written == 0 || info.Size() != size+written {
		return err
	}
	return f.file.Truncate(size)
}

// follow opens the file that the path names now, and returns its size.
func (f *File) follow() (int64, error) {
	if info, err := os.Stat(f.path); err == nil && f.file != nil && inode(info) == f.mark.Inode {
		return info.Size(), nil
	}
	f.retire()
	if err := os.MkdirAll(filepath.Dir(f.path), disk.FolderMode); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, disk.FileMode)
	if err != nil {
		return 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%q is no longer a regular file: restart to write to it as a pipe", f.path)
	}
	if err := errors.Join(err, disk.SyncFolder(filepath.Dir(f.path))); err != nil {
		return 0, errors.Join(err, file.Close())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.file, f.mark, f.direct = file, disk.Mark{Inode: inode(info)}, mixesWell(file)
	return info.Size(), nil
}

func (f *File) retire() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		f.syncErr = errors.Join(f.syncErr, f.file.Sync(), f.file.Close())
		f.file = nil
	}
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// Sync makes everything sent durable. After an error, lines may be missing, and Resume finds out which.
func (f *File) Sync() error {
	f.mu.Lock()
	file := f.file
	f.mu.Unlock()
	if file != nil {
		if err := file.Sync(); err != nil && !errors.Is(err, fs.ErrClosed) {
			return err
		}
		uncache(file)
	}
	return f.takeSyncErr()
}

// uncache gives back the memory of old lines. Writing into pages just freed takes far less CPU than into cold ones.
func uncache(file *os.File) {
	conn, err := file.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(descriptor uintptr) { // only advice, so a failure does no harm
		var info unix.Stat_t
		if unix.Fstat(int(descriptor), &info) == nil && info.Size > cachedTail {
			_ = unix.Fadvise(int(descriptor), 0, info.Size-cachedTail, unix.FADV_DONTNEED)
		}
	})
}

func (f *File) takeSyncErr() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err, f.syncErr = f.syncErr, nil
	return err
}

// Check creates nothing, since it may be run by another user than the service's.
func (f *File) Check(context.Context) error {
	if info, err := os.Stat(f.path); err == nil {
		return errors.Join(checkAccess(f.path, unix.R_OK|unix.W_OK), f.room(info.Size(), 1))
	}
	folder := disk.NearestExisting(filepath.Dir(f.path))
	return cmp.Or(checkAccess(folder+"/", unix.W_OK|unix.X_OK), disk.CheckFree(folder, f.minFree))
}

func checkAccess(path string, mode uint32) error {
	if err := unix.Access(path, mode); err != nil {
		return fmt.Errorf("cannot write to %q: %w", path, err)
	}
	return nil
}

// Close syncs and closes the file.
func (f *File) Close() error {
	f.retire()
	return f.takeSyncErr()
}
