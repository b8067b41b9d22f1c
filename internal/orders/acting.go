package orders

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"forewarn/internal/base/disk"
)

// StopActing makes the stop file. That is what stops, so it is no error if who did it can only be logged.
func (b *Book) StopActing(stopFile string, signed Signature) (string, error) {
	const what = "stopped acting"
	file, err := os.OpenFile(stopFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		err = errors.Join(file.Close(), disk.SyncFolder(filepath.Dir(stopFile)))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("acting is NOT stopped; make the stop file by hand: %w", err)
	}
	if _, err := b.change(signed, func(s *State) (string, error) { s.Stop, s.StopFile = signed, stopFile; return what, nil }); err != nil {
		b.announce(what, signed)
	}
	return what, nil
}

// ResumeActing removes the stop file, whoever made it.
func (b *Book) ResumeActing(stopFile string, signed Signature) (string, error) {
	const what = "resumed acting"
	for _, path := range []string{stopFile, cmp.Or(b.State().StopFile, stopFile)} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("acting is still stopped; remove the stop file by hand: %w", err)
		}
	}
	_, err := b.change(signed, func(s *State) (string, error) { s.Stop, s.StopFile, s.Lost = Signature{}, "", false; return what, nil })
	if err != nil && b.State().Lost {
		return "", fmt.Errorf("acting is still stopped: %w", err)
	} else if err != nil {
		b.announce(what, signed)
	}
	return what, nil
}

// Stopper returns who stopped acting, unless that order's file has been removed, or made anew by hand.
func (s *State) Stopper() (signed Signature, holds bool) {
	const clockSlack = time.Minute // a file server has its own
	info, err := os.Lstat(s.StopFile)
	if err != nil || info.ModTime().After(s.Stop.At.Add(clockSlack)) {
		return Signature{}, false
	}
	return s.Stop, true
}
