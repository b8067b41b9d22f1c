package registry

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/model"
	"forewarn/test/testenv"
)

var must = testenv.Must

func enrol(t *testing.T, s Registry, base Base) (changed bool) {
	changed, err := s.Enrol(Enrolment{Base: base, Enabled: true})
	must(t, err)
	return changed
}

func stateOf(t *testing.T, s Registry) *State {
	state, err := s.State()
	must(t, err)
	return state
}

// offer makes a variant of the starter the candidate.
func offer(t *testing.T, s Registry, seed int) (id string) {
	m, err := model.Load("", "")
	must(t, err)
	m.Starter, m.Training.Seed, m.Memory = false, uint64(seed), []byte("memory")
	m.Training.Comparison = &model.Comparison{Against: stateOf(t, s).Serving(), To: time.Unix(int64(seed), 0)}
	must(t, s.Update(func(state *State) error { return s.Offer(state, &m.Folder) }))
	return stateOf(t, s).Candidate
}

func promote(s Registry) error {
	return s.Update(func(state *State) error { return s.Promote(state, "test", time.Now()) })
}

func rollBack(s Registry) error {
	return s.Update(func(state *State) error { return state.Rollback("test", time.Now()) })
}

func TestASiteWithoutLearningGetsNoRegistry(t *testing.T) {
	dir := t.TempDir()
	_, err := In(dir).Enrol(Enrolment{Base: Base{ID: "starter-1"}})
	must(t, err)
	if left, _ := os.ReadDir(dir); len(left) > 0 || !errors.Is(promote(In(dir)), ErrNotEnrolled) {
		t.Errorf("left %v; promotion says %v", left, promote(In(dir)))
	}
}

func TestRollbackGoesBackOneStepAtATimeAndCanBeUndone(t *testing.T) {
	s := In(t.TempDir())
	enrol(t, s, Base{ID: "starter-1"})
	first := offer(t, s, 1)
	must(t, promote(s))
	second := offer(t, s, 2)
	for i, step := range []struct {
		do      func(Registry) error
		serving string
		paused  bool
	}{{promote, second, false}, {rollBack, first, true}, {promote, second, false}, {rollBack, first, true}, {rollBack, "starter-1", true}} {
		must(t, step.do(s))
		if state := stateOf(t, s); state.Serving() != step.serving || state.Paused != step.paused || len(state.Log) != i+2 {
			t.Errorf("step %d left %+v", i, state)
		}
	}
	if err := rollBack(s); err == nil || !strings.Contains(err.Error(), "nothing to roll back") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedCandidateIsRefused(t *testing.T) {
	for _, name := range []string{"saved_model.pb", "assets.extra/memory.json.gz"} {
		s := In(t.TempDir())
		enrol(t, s, Base{ID: "starter-1"})
		must(t, os.Truncate(filepath.Join(s.Folder(offer(t, s, 1)), name), 3))
		if err := promote(s); err == nil || !strings.Contains(err.Error(), name) || stateOf(t, s).Serving() != "starter-1" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnotherConfiguredModelEndsPromotionsButAnotherStarterDoesNot(t *testing.T) {
	s := In(t.TempDir())
	enrol(t, s, Base{ID: "starter-1"})
	own := offer(t, s, 1)
	must(t, promote(s))
	if enrol(t, s, Base{ID: "starter-2"}) || stateOf(t, s).Serving() != own {
		t.Error("a new release cost the site its model")
	}
	for _, base := range []Base{{"/model", "hazard-1"}, {"/model", "hazard-2"}, {"", "starter-2"}} {
		if changed, state := enrol(t, s, base), stateOf(t, s); !changed || state.Serving() != base.ID || len(state.Log) != 1 {
			t.Errorf("after %v: %+v", base, state)
		}
	}
}

func TestADamagedEnrolmentEndsNoPromotion(t *testing.T) {
	s := In(t.TempDir())
	enrol(t, s, Base{"/model", "hazard-1"})
	enrol(t, s, Base{ID: "starter-1"})
	own := offer(t, s, 1)
	must(t, promote(s))
	must(t, os.Truncate(s.enrolment().Path, 0))
	if s.Recover() == nil || enrol(t, s, Base{ID: "starter-1"}) || stateOf(t, s).Serving() != own {
		t.Errorf("got %+v", stateOf(t, s))
	}
}

func TestOnlyTheLatestModelsAreKept(t *testing.T) {
	s := In(t.TempDir())
	enrol(t, s, Base{ID: "starter-1"})
	for seed := range keptModels + 2 {
		offer(t, s, seed)
		must(t, promote(s))
	}
	if stored, _ := os.ReadDir(filepath.Join(s.dir, "models")); len(stored) != keptModels {
		t.Errorf("%d models are stored", len(stored))
	}
}

func TestOneLearnerAtATime(t *testing.T) {
	s := In(t.TempDir())
	claim, err := s.Claim()
	must(t, err)
	defer claim.Close()
	if _, err := s.Claim(); err == nil || !strings.Contains(err.Error(), "another learner") {
		t.Errorf("got %v", err)
	}
}
