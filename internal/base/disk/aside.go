package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const asideSuffix = ".unread"

// ErrDamaged marks a file that is neither good nor a later release's.
var ErrDamaged = errors.New("it is damaged")

// SetAside renames a file of state that cannot be used. That keeps it for a person, and is how the service
// learns of the loss, whichever part or process found it.
func SetAside(path string) error {
	now := time.Now()
	return errors.Join(os.Chtimes(path, now, now), os.Rename(path, path+asideSuffix))
}

// SetAsideSince lists the files that were set aside in some folders, by their former paths.
func SetAsideSince(since time.Time, folders ...string) (paths []string) {
	for _, folder := range folders {
		names, _ := fs.Glob(os.DirFS(folder), "*"+asideSuffix) // fails only for a bad pattern
		for _, name := range names {
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err == nil && !info.ModTime().Before(since) {
				paths = append(paths, strings.TrimSuffix(path, asideSuffix))
			}
		}
	}
	return paths
}
