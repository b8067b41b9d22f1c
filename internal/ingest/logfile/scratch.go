package logfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

var errScratch = errors.New("cannot write a temporary file")

// scratch is one temporary file that all inputs share. It is made on first use and has no name,
// so nothing is left behind however the process ends.
type scratch struct {
	mu   sync.Mutex
	file *os.File
	size int64
}

// store keeps what write writes, and returns a way to read it back.
func (s *scratch) store(write func(io.Writer) error) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := s.size
	err := write(s)
	return io.NewSectionReader(s.file, start, s.size-start), err
}

func (s *scratch) Write(p []byte) (n int, err error) {
	if err = s.create(); err == nil {
		n, err = s.file.Write(p)
	}
	if s.size += int64(n); err != nil {
		err = cannotStore(err)
	}
	return n, err
}

func (s *scratch) create() error {
	if s.file != nil {
		return nil
	}
	file, err := os.CreateTemp("", "forewarn-")
	if err != nil {
		return err
	}
	s.file = file
	return os.Remove(file.Name())
}

func cannotStore(err error) error {
	return fmt.Errorf("%w: %w; set TMPDIR to a folder with room for the uncompressed log", errScratch, err)
}

func (s *scratch) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close() // its content is no longer wanted
	}
}
