package registry

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// withPromotions returns a registry in which three models were promoted, one after the other.
func withPromotions(t *testing.T) (s Registry, ids []string) {
	s = In(t.TempDir())
	enrol(t, s, Base{ID: "starter-1"})
	for seed := range 3 {
		ids = append(ids, offer(t, s, seed))
		must(t, promote(s))
	}
	return s, ids
}

func empty(path string) error { return os.Truncate(path, 0) }

func TestALostStateCostsNothing(t *testing.T) {
	s, ids := withPromotions(t)
	want := stateOf(t, s)
	must(t, os.Remove(s.spare().Path)) // the first release kept no copy
	must(t, s.Recover())
	for _, lose := range []func(string) error{empty, os.Remove} {
		must(t, lose(s.state().Path))
		if err := s.Recover(); !strings.Contains(fmt.Sprint(err), "no model is lost") || !reflect.DeepEqual(stateOf(t, s), want) {
			t.Errorf("got %v and %+v", err, stateOf(t, s))
		}
		must(t, s.Recover())

		must(t, lose(s.state().Path))
		must(t, s.Update(func(*State) error { return nil })) // the learner comes before any restart
		if !reflect.DeepEqual(stateOf(t, s), want) || len(s.storedModels()) != len(ids) {
			t.Errorf("got %+v with %v", stateOf(t, s), s.storedModels())
		}
	}
}

func TestWithoutItsCopyTheStateIsReadOffTheModels(t *testing.T) {
	s, ids := withPromotions(t)
	must(t, empty(s.state().Path))
	must(t, os.Remove(s.spare().Path))
	err := s.Recover()
	if got := stateOf(t, s); !strings.Contains(fmt.Sprint(err), "model promote") || !slices.Equal(got.Promoted, ids[:2]) || got.Candidate != ids[2] || !got.Paused {
		t.Errorf("got %v and %+v", err, got)
	}
	if must(t, promote(s)); !slices.Equal(stateOf(t, s).Promoted, ids) {
		t.Errorf("got %+v", stateOf(t, s))
	}
}

func TestTheModelsOfAnEarlierBaseDoNotComeBackByThemselves(t *testing.T) {
	s, _ := withPromotions(t)
	enrol(t, s, Base{"/model", "hazard-1"})
	must(t, empty(s.state().Path))
	must(t, empty(s.spare().Path))
	if s.Recover() == nil || stateOf(t, s).Serving() != "hazard-1" {
		t.Errorf("got %+v", stateOf(t, s))
	}
}
