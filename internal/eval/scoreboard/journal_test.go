package scoreboard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

func TestAJournalStaysSmallAndKeepsTheLatest(t *testing.T) {
	b, journal := newBoard(), Journal{Path: filepath.Join(t.TempDir(), "recent.jsonl")}
	observe := func(out *pipeline.Output) {
		h, _ := HappeningsOf(out)
		b.Recall(h)
		testenv.Must(t, journal.Add(h, b))
	}
	var out pipeline.Output
	for i := range 8 * remembered {
		out.Failures = append(out.Failures, life.Failure{Node: fmt.Sprint("n", i), Time: stamp.Time(i), Line: strings.Repeat("x", 900)})
		if len(out.Failures) == 100 {
			observe(&out)
			out.Failures = nil
		}
	}
	last := b.Happenings().Failures[remembered-1]
	observe(&pipeline.Output{Failures: []life.Failure{last}}) // its line came again
	observe(&pipeline.Output{Corrections: []life.Change{{Was: &b.Happenings().Failures[500]}}})

	info, err := os.Stat(journal.Path)
	if testenv.Must(t, err); info.Size() > 4<<20 {
		t.Errorf("the journal has %d bytes", info.Size())
	}
	restarted := newBoard()
	testenv.Must(t, (&Journal{Path: journal.Path}).Load(restarted))
	got, want := restarted.Happenings().Failures, b.Happenings().Failures
	if len(got) < remembered-1 || !slices.Equal(got[len(got)-900:], want[100:]) || got[len(got)-2] == last {
		t.Errorf("got %d failures, which end with %+v", len(got), got[len(got)-2:])
	}
}

func TestAFullDiskLeavesAJournalWholeAndItCatchesUp(t *testing.T) {
	b, journal := newBoard(), Journal{Path: filepath.Join(t.TempDir(), "recent.jsonl")}
	fail := func(at stamp.Time) error {
		h, _ := HappeningsOf(&pipeline.Output{Failures: []life.Failure{{Node: fmt.Sprint("n", int(at)), Time: at, Line: strings.Repeat("x", 900)}}})
		b.Recall(h)
		return journal.Add(h, b)
	}
	expectStored := func(want int) {
		t.Helper()
		restarted := newBoard()
		if err := (&Journal{Path: journal.Path}).Load(restarted); err != nil || len(restarted.Happenings().Failures) != want {
			t.Errorf("a restart finds %d failures, want %d: %v", len(restarted.Happenings().Failures), want, err)
		}
	}
	testenv.Must(t, fail(1))

	var usual syscall.Rlimit
	testenv.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	testenv.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(journal.size + 100), Max: usual.Max}))
	err := fail(2)
	if testenv.Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)); err == nil {
		t.Fatal("the disk took the line")
	}
	expectStored(1)
	testenv.Must(t, fail(3))
	expectStored(3)
}
