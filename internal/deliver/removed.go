package deliver

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/spool"
)

// removedFolder holds the dead letters of removed sinks, in files small enough to resend one at a time. It has no cap.
const (
	removedFolder = "removed-sinks"
	lettersSuffix = ".jsonl"
)

var errNoRoomForLetters = errors.New("the disk has less free than min_free and a quarter of spool_size: free some space, or resend the letters so far")

// rescuer makes dead letters of what removed sinks left in the spool.
type rescuer struct {
	spool    *spool.Spool
	stateDir string
	settings Settings
	waiting  *trouble
}

func (r *rescuer) folder() string { return filepath.Join(r.stateDir, removedFolder) }

// run returns when nothing is left or ctx ends. The next start goes on from there.
func (r *rescuer) run(ctx context.Context) {
	log := r.waiting.log
	for _, removed := range r.spool.Removed() {
		log.Warn(`a sink is no longer configured, so what waits for it becomes dead letters; "forewarn resend" can send them`,
			"sink", removed.Sink, "waiting", removed.Waiting.String(), "folder", r.folder())
	}
	for _, lane := range []spool.Lane{spool.Alerts, spool.Events} { // alerts first, since there may not be room for all
		for more := true; more; {
			if ctx.Err() != nil {
				return
			}
			err := guard.Func(func() (err error) {
				more, err = r.step(lane)
				return err
			})()
			if err == nil {
				continue
			}
			r.waiting.failed(err)
			select {
			case <-time.After(probeInterval):
			case <-ctx.Done():
			}
		}
	}
	for _, removed := range r.spool.Removed() {
		log.Info("nothing more waits for a removed sink", "sink", removed.Sink, "dead_letters", removed.Kept)
	}
}

// step moves one batch. It gives a segment up only when the disk is so full that new logs are refused.
func (r *rescuer) step(lane spool.Lane) (more bool, err error) {
	more, err = r.spool.Rescue(lane, func(sink, name string, batch *document.Batch) error {
		// Letters are larger than the spool's form of them, and must leave room for the other sinks' outages.
		if lane == spool.Events && disk.CheckFree(r.stateDir, r.settings.MinFree+r.settings.SpoolSize/4) != nil {
			return errNoRoomForLetters
		}
		return r.write(name, lettersFor(sink, batch, rejectAll(batch, "the sink was removed from the configuration")))
	})
	if err == nil {
		return more, nil
	}
	if full := disk.CheckFree(r.stateDir, r.settings.MinFree); full != nil {
		if shed, shedErr := r.spool.Shed(full); shed || shedErr != nil {
			return true, shedErr
		}
	}
	return true, err
}

func (r *rescuer) write(name string, letters []byte) error {
	if err := os.Mkdir(r.folder(), disk.FolderMode); err == nil {
		if err := disk.SyncFolder(r.stateDir); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.Replace(filepath.Join(r.folder(), name+lettersSuffix), letters)
}

// removedLetters lists the files that a rescuer has written.
func removedLetters(stateDir string) (paths []string, err error) {
	folder := filepath.Join(stateDir, removedFolder)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == lettersSuffix {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}
