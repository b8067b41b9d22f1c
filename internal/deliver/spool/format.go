package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"forewarn/internal/base/disk"
)

// format covers every file of the spool.
const (
	format     = 2
	formatText = "forewarn spool %d\n"
)

func (s *Spool) formatPath() string { return filepath.Join(s.dir, "format") }

// readFormat returns 0 when the file is missing or illegible. That costs nothing, since each frame shows its own format.
func (s *Spool) readFormat() (found uint, err error) {
	text, err := os.ReadFile(s.formatPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	if _, err := fmt.Sscanf(string(text), formatText, &found); err != nil {
		found = 0
	}
	if found > format {
		return 0, fmt.Errorf("its format is %.40q and this version reads up to %d: drain it with the version that wrote it, then remove it",
			text, format)
	}
	return found, nil
}

func (s *Spool) writeFormat() error {
	return disk.Replace(s.formatPath(), fmt.Appendf(nil, formatText, format))
}
