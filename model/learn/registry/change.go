package registry

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/model"
)

// keptModels bounds how far one can roll back before the configured model, and keptChanges the log.
const keptModels, keptChanges = 10, 1000

// Update changes the state under the registry's lock, and then removes the models that it no longer names.
func (s Registry) Update(change func(*State) error) error {
	if _, err := s.State(); err != nil {
		return err
	}
	folder := lockOn(s.dir)
	if err := folder.Lock(); err != nil {
		return fmt.Errorf("cannot lock %q: %w", s.dir, err)
	}
	defer folder.Close()
	state, err := s.State()
	if err != nil {
		return err
	}
	if err := change(state); err != nil {
		return err
	}
	state.Promoted, state.Log = state.Promoted[max(len(state.Promoted)-keptModels, 0):], state.Log[max(len(state.Log)-keptChanges, 0):]
	if err := s.save(*state); err != nil {
		return fmt.Errorf("cannot record the change: %w; run this as the user of the plugin or agent", err)
	}
	for _, id := range s.storedModels() {
		if id != state.Candidate && !slices.Contains(state.Promoted, id) {
			_ = os.RemoveAll(s.Folder(id)) // the next change tries again
		}
	}
	return nil
}

// lockOn uses a folder itself, so that root leaves no lock file that the service's user cannot open.
func lockOn(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// Claim admits one learner at a time, and only as the service's user, who must be able to read what it writes.
// Closing the result ends the claim.
func (s Registry) Claim() (io.Closer, error) {
	var folder unix.Stat_t
	if unix.Stat(s.dir, &folder) == nil && int(folder.Uid) != os.Geteuid() {
		return nil, fmt.Errorf("%q belongs to user %d: learn as that user", s.dir, folder.Uid)
	}
	if err := os.MkdirAll(s.History(), disk.FolderMode); err != nil {
		return nil, err
	}
	claim := lockOn(s.History())
	if locked, err := claim.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %q: %w", s.History(), err)
	} else if !locked {
		return nil, fmt.Errorf("another learner is at work in %q: let it finish", s.dir)
	}
	return claim, nil
}

// Offer stores a folder as the candidate, in place of any other. It is called within Update.
func (s Registry) Offer(state *State, folder *model.Folder) error {
	if err := disk.CheckFree(s.dir, state.MinFree); err != nil {
		return fmt.Errorf("cannot store the candidate: %w", err)
	}
	m, err := folder.Load(model.Native)
	if err != nil {
		return err
	}
	state.Candidate = m.ID
	return errors.Join(folder.Write(s.Folder(m.ID)), m.Close())
}

// Promote makes the candidate serve, if it is whole. It is called within Update.
func (s Registry) Promote(state *State, by string, now time.Time) error {
	if state.Candidate == "" {
		return errors.New("no candidate is waiting: `forewarn model status` shows what the learner last found")
	}
	m, err := s.Load(state, state.Candidate, model.Native)
	if err != nil {
		return fmt.Errorf("the candidate is refused, and %s still serves; the learner will make another: %w", state.Serving(), err)
	}
	state.Log = append(state.Log, Change{now, "promoted", by, state.Serving(), m.ID})
	state.Promoted, state.Candidate, state.Paused = append(state.Promoted, m.ID), "", false
	return m.Close()
}

// Rollback returns to the model that served before. The one that it ends waits as the candidate, so that a
// promotion undoes it. It is called within Update.
func (s *State) Rollback(by string, now time.Time) error {
	if len(s.Promoted) == 0 {
		return fmt.Errorf("there is nothing to roll back: the configured model %s serves", s.Base.ID)
	}
	s.Candidate, s.Paused = s.Serving(), true
	s.Promoted = s.Promoted[:len(s.Promoted)-1]
	s.Log = append(s.Log, Change{now, "rolled back", by, s.Candidate, s.Serving()})
	return nil
}
