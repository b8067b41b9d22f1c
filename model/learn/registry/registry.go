// Package registry keeps the models that a site has learned, and says which one serves.
//
// It lies in the state folder of one plugin or agent. That service writes its enrolment, mends damage, and never waits for
// a lock. The learner and the operator change the rest, one at a time, by replacing one small file and its copy.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/model"
	"forewarn/parser/stamp"
)

const formatVersion = 1

// Registry is the folder of one service's learning.
type Registry struct{ dir string }

// In returns the registry of a state folder, which need not exist.
func In(stateDir string) Registry { return Registry{filepath.Join(stateDir, "learning")} }

// StateDir is the state folder that the registry is in.
func (s Registry) StateDir() string { return filepath.Dir(s.dir) }

// History is the folder of the service's history.
func (s Registry) History() string { return filepath.Join(s.dir, "history") }

// Folder is where a learned model lies.
func (s Registry) Folder(id string) string { return filepath.Join(s.dir, "models", filepath.Base(id)) }

// Base is the configured model, from which the learned ones descend.
type Base struct {
	Dir string `json:"dir"` // empty for the starter
	ID  string `json:"id"`
}

// Keeps reports whether what was learned from an earlier base still serves under this one.
// The starter may change with a release, which must not cost a site its own model.
func (b Base) Keeps(earlier Base) bool {
	return b.Dir == earlier.Dir && (b.Dir == "" || b.ID == earlier.ID)
}

// Enrolment is what a service tells the learner and the operator of its configuration.
type Enrolment struct {
	Base        Base        `json:"base"`
	Enabled     bool        `json:"enabled"`
	AutoPromote bool        `json:"auto_promote"`
	MinFree     disk.Size   `json:"min_free"`
	Given       model.Given `json:"given,omitzero"`
	// Epoch counts the bases, from 1. What was learned in an earlier one no longer serves.
	Epoch int `json:"epoch"`
}

// Pace is what the learner remembers between two looks at the history.
type Pace struct {
	Trained stamp.Time `json:"trained"` // by the time in the logs
	Against string     `json:"against"`
	Tries   int        `json:"tries"` // against that model
}

// Change is one promotion or rollback.
type Change struct {
	Time time.Time `json:"time"`
	What string    `json:"what"`
	By   string    `json:"by"`
	From string    `json:"from"`
	To   string    `json:"to"`
}

// State is how the registry stands.
type State struct {
	Enrolment `json:"-"`

	OfEpoch   int      `json:"epoch"`
	Promoted  []string `json:"promoted"` // the last one serves
	Candidate string   `json:"candidate"`
	// Paused stops automatic promotion from a rollback until an operator promotes.
	Paused bool     `json:"paused"`
	Log    []Change `json:"log"`

	Pace    Pace      `json:"pace"`
	Checked time.Time `json:"checked"` // when the learner last ran
	Finding string    `json:"finding"` // and what it found
}

// Serving returns the id of the model that should serve.
func (s *State) Serving() string {
	if len(s.Promoted) == 0 {
		return s.Base.ID
	}
	return s.Promoted[len(s.Promoted)-1]
}

func (s Registry) enrolment() disk.Record[Enrolment] {
	return disk.Record[Enrolment]{Path: filepath.Join(s.dir, "service.json"), Format: formatVersion}
}

func (s Registry) state() disk.Record[State] {
	return disk.Record[State]{Path: filepath.Join(s.dir, "models.json"), Format: formatVersion}
}

// spare is a copy of the state, without which nothing tells which of the models were promoted.
func (s Registry) spare() disk.Record[State] {
	return disk.Record[State]{Path: filepath.Join(s.dir, "models-copy.json"), Format: formatVersion}
}

// load falls back on the copy, or else a change would take the loss of one file for a reason to remove every model.
func (s Registry) load() (State, error) {
	state, err := s.state().Load()
	if isLost(state, err) {
		if spare, _ := s.spare().Load(); spare.OfEpoch != 0 {
			return spare, nil
		}
	}
	return state, err
}

// isLost takes what was loaded, and reports whether the file is missing or damaged. A later release's is neither.
func isLost(state State, err error) bool {
	return state.OfEpoch == 0 && (err == nil || errors.Is(err, disk.ErrDamaged))
}

func (s Registry) save(state State) error {
	if err := s.spare().Save(state); err != nil {
		return err
	}
	return s.state().Save(state)
}

// storedModels returns the names of the models' folders.
func (s Registry) storedModels() (ids []string) {
	entries, _ := os.ReadDir(filepath.Dir(s.Folder("any"))) // there may be none yet
	for _, entry := range entries {
		ids = append(ids, entry.Name())
	}
	return ids
}

// ErrNotEnrolled reports a state folder whose service has never had learning on.
var ErrNotEnrolled = errors.New("no plugin or agent has run with learning on")

// Enrol records a service's configuration, and reports whether its model has changed, which ends earlier promotions.
// A site that has never turned learning on gets no registry.
func (s Registry) Enrol(e Enrolment) (changed bool, err error) {
	old, err := s.enrolment().Load()
	state, _ := s.load() // it has the epoch too, so a lost enrolment ends no promotion
	epoch := cmp.Or(old.Epoch, state.OfEpoch)
	if err != nil || epoch == 0 && !e.Enabled {
		return false, err
	}
	changed = old.Epoch != 0 && !e.Base.Keeps(old.Base)
	if e.Epoch = max(epoch, 1); changed {
		e.Epoch++
	}
	if e == old {
		return false, nil
	}
	if err := os.MkdirAll(s.dir, disk.FolderMode); err != nil {
		return false, err
	}
	return changed, s.enrolment().Save(e)
}

// State reads the registry.
func (s Registry) State() (*State, error) {
	enrolment, enrolmentErr := s.enrolment().Load()
	state, err := s.load()
	if err = cmp.Or(enrolmentErr, err); errors.Is(err, disk.ErrDamaged) {
		return nil, fmt.Errorf("%w; the plugin or agent sets it aside at its next start or reload", err)
	} else if err != nil {
		return nil, err
	}
	if enrolment.Epoch == 0 {
		return nil, fmt.Errorf("%w in %q: set learning.enabled and start it, or name its folder with --state-dir", ErrNotEnrolled, filepath.Dir(s.dir))
	}
	if state.OfEpoch != enrolment.Epoch {
		state = State{OfEpoch: enrolment.Epoch, Log: state.Log}
	}
	state.Enrolment = enrolment
	return &state, nil
}

// Version is cheap to read, and differs whenever the state may.
type Version struct {
	inode    uint64
	modified int64
}

// Version returns zero while there is no state.
func (s Registry) Version() Version {
	var file unix.Stat_t
	if unix.Stat(s.state().Path, &file) != nil && unix.Stat(s.spare().Path, &file) != nil {
		return Version{}
	}
	return Version{file.Ino, file.Ctim.Nano()}
}

// Load opens a learned model or the base, and refuses one that is not what its id says.
func (s Registry) Load(state *State, id, engine string) (*model.Model, error) {
	dir := s.Folder(id)
	if id == state.Base.ID {
		dir = state.Base.Dir
	}
	m, err := model.Load(dir, engine)
	if err == nil && m.ID != id && dir != "" { // the starter may change with a release
		return nil, errors.Join(fmt.Errorf("%q holds the model %s and not %s; if you replaced it, reload or restart the plugin or agent", dir, m.ID, id), m.Close())
	}
	return m, err
}
