package drain

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// StopFileIn returns the path of the kill switch.
func (s *Settings) StopFileIn(stateDir string) string {
	return cmp.Or(s.StopFile, filepath.Join(stateDir, "stop-acting"))
}

// StoppedBy reports whether a stop file exists. It also holds when the file cannot be looked for.
func StoppedBy(stopFile string) bool {
	_, err := os.Lstat(stopFile)
	return !errors.Is(err, fs.ErrNotExist)
}
