package logfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var errReplaced = errors.New("it was replaced while being read; run again, or read a copy")

// storedBytes reads an input as it is stored, up to the size that it had when it was found.
// When many inputs overlap in time it reopens the file for each read, to stay under the open-file limit.
type storedBytes struct {
	reading *reading
	in      *input
	file    *os.File
	offset  int64
}

func (s *storedBytes) Read(p []byte) (int, error) {
	if s.in.pipe != nil {
		return s.in.pipe.Read(p)
	}
	n, err := s.ReadAt(p, s.offset)
	if s.offset += int64(n); n > 0 && errors.Is(err, io.EOF) {
		err = nil // given both at once, the xz decoder would leave out the file's last streams
	}
	return n, err
}

func (s *storedBytes) ReadAt(p []byte, offset int64) (int, error) {
	if s.in.spooled != nil {
		return s.in.spooled.ReadAt(p, offset)
	}
	if offset >= s.in.size {
		return 0, io.EOF
	}
	if s.file == nil {
		file, err := os.OpenFile(s.in.name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or Go sets and clears that flag, in four more calls
		if err != nil {
			return 0, err
		}
		s.file = file
		if info, err := file.Stat(); err != nil || !os.SameFile(info, s.in.info) {
			return 0, &fs.PathError{Op: "open", Path: s.in.name, Err: errReplaced}
		}
	}
	if s.reading.crowd() > s.reading.descriptors {
		defer s.close()
	}
	return s.file.ReadAt(p[:min(int64(len(p)), s.in.size-offset)], offset)
}

func (s *storedBytes) close() {
	if s.file != nil {
		_ = s.file.Close() // only read from
		s.file = nil
	}
}

// isFatal tells a failure of the file system from damage in an archive, which only ends that archive.
func isFatal(err error) bool {
	var pathErr *fs.PathError
	return errors.As(err, &pathErr)
}
