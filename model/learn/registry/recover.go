package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"forewarn/model"
)

// Recover sets damaged files aside, and writes the state and its copy anew from what is left. Its error says what that cost.
func (s Registry) Recover() error {
	folder := lockOn(s.dir)
	if locked, _ := folder.TryLock(); !locked { // there is no registry, or a change is writing both files
		return nil
	}
	defer folder.Close()
	enrolment, enrolmentErr := s.enrolment().Recover()
	state, stateErr := s.state().Recover()
	spare, spareErr := s.spare().Recover()
	err := errors.Join(enrolmentErr, stateErr, spareErr)
	switch _, absent := os.Stat(s.state().Path); {
	case state.OfEpoch != 0 && isLost(spare, spareErr):
		return errors.Join(err, s.spare().Save(state))
	case !errors.Is(absent, fs.ErrNotExist): // it is whole, or a later release's
		return err
	case stateErr == nil:
		stateErr = fmt.Errorf("cannot use %q: %w", s.state().Path, fs.ErrNotExist)
	}
	outcome := "its copy has taken its place, so no model is lost"
	if spare.OfEpoch == 0 {
		if spare, outcome = s.rebuild(enrolment); spare.Candidate == "" {
			return err
		}
	}
	return errors.Join(enrolmentErr, stateErr, spareErr, errors.New(outcome), s.save(spare))
}

// rebuild reads the state off the models, each of which names the one that served when it was trained.
// Nothing tells whether the newest was promoted, so that is left to the operator.
func (s Registry) rebuild(e Enrolment) (state State, outcome string) {
	state = State{OfEpoch: max(e.Epoch, 1), Paused: true}
	parents := map[string]model.Comparison{}
	for _, id := range s.storedModels() {
		m, err := model.Load(s.Folder(id), model.Native)
		if err != nil {
			continue
		}
		if c := m.Training.Comparison; c != nil && m.ID == id {
			if parents[id] = *c; state.Candidate == "" || c.To.After(parents[state.Candidate].To) {
				state.Candidate = id
			}
		}
		_ = m.Close() // it was only read
	}
	root := parents[state.Candidate].Against
	for ; parents[root].Against != "" && !slices.Contains(state.Promoted, root); root = parents[root].Against {
		state.Promoted = slices.Insert(state.Promoted, 0, root)
	}
	if root != e.Base.ID && len(state.Promoted) < keptModels-1 { // they may descend from a model that is no longer configured
		state.Promoted = nil
	}
	state.Enrolment = e
	return state, fmt.Sprintf("the log of changes is lost, and the rest was read off the models' folders: %s serves, and the newest, %s, "+
		"waits for `forewarn model promote`", state.Serving(), state.Candidate)
}
