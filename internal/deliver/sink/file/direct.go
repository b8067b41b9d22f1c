package file

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/blocks"
)

// Writing through the page cache takes about ten times the CPU of writing past it, but direct I/O needs aligned offsets.
// A large batch has some lines that happen to end at one, so what lies between them can go directly. Every write is still
// whole lines at the end of the file, which readers and other writers rely on.
const (
	sectorSize     = 512
	minDirectBytes = 256 << 10
	maxDirectBytes = 6 << 20
)

// directPart returns the part of lines that can be written directly, when lines are to start at offset. It may be empty.
// It starts on a page of its own: a reader could find the stale end of a page that is partly in the cache.
func directPart(lines []byte, offset int64) (from, to int) {
	page := os.Getpagesize()
	from = int(-offset & int64(page-1))
	for from > 0 && from < len(lines) && lines[from-1] != '\n' {
		from += page
	}
	for size := min(len(lines)-from, maxDirectBytes) &^ (sectorSize - 1); size >= minDirectBytes; size -= sectorSize {
		if lines[from+size-1] == '\n' {
			return from, from + size
		}
	}
	return len(lines), len(lines)
}

// mixesWell reports whether a file system is known to keep direct and cached writes in step.
func mixesWell(file *os.File) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &fs) == nil && (fs.Type == unix.EXT4_SUPER_MAGIC || fs.Type == unix.XFS_SUPER_MAGIC)
}

// appendDirectly is disk.Append past the page cache. It goes through the cache if the disk has larger sectors, or if
// somebody else has moved the end of the file.
func (f *File) appendDirectly(lines []byte) (end int64, err error) {
	file := f.file
	if err := f.writeBack(); err != nil {
		return 0, err
	}
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_APPEND|unix.O_DIRECT); err != nil {
		return disk.Append(file, lines)
	}
	f.aligned = blocks.Aligned(f.aligned, maxDirectBytes)
	end, err = disk.Append(file, f.aligned[:copy(f.aligned, lines)])
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_APPEND) // cannot fail
	if errors.Is(err, unix.EINVAL) {
		return disk.Append(file, lines)
	}
	return end, err
}

// writeBack empties the cache onto the disk. A direct write makes the file longer at once, so after a power cut
// any cached lines before it would read as zeros, and Resume would repeat all that follows them.
func (f *File) writeBack() error {
	err := unix.SyncFileRange(int(f.file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	if err != nil { // the kernel tells of lost lines only once, and it is Sync that must fail
		f.mu.Lock()
		defer f.mu.Unlock()
		f.syncErr, f.direct = errors.Join(f.syncErr, err), false
	}
	return err
}
