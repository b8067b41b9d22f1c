package eventlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/test/testenv"
)

func TestAMissingSegmentIsReportedUntilTheNextStart(t *testing.T) {
	for _, lost := range []string{"0000000000", "0000000001", "0000000002", ""} {
		dir, machine := filepath.Join(t.TempDir(), "history"), testenv.NewMachine()
		w := NewWriter(dir, MinSize, 0)
		addSegment := func() {
			must(t, write(t, w, machine.Failures(1, testenv.PumpChain)))
			must(t, w.Close())
		}
		for range 3 {
			addSegment()
		}
		must(t, os.RemoveAll(filepath.Join(dir, lost)))
		addSegment()
		if _, warnings := read(t, dir); len(warnings) != 1 || !strings.Contains(warnings[0], filepath.Join(dir, lost)) {
			t.Errorf("without %q: %q", lost, warnings)
		}
		if err := Recover(dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("without %q: %v", lost, err)
		}
		must(t, Recover(dir))
	}
}

func TestASegmentThatAgedOutIsNotMissed(t *testing.T) {
	dir, machine := t.TempDir(), testenv.NewMachine()
	w := NewWriter(dir, MinSize, 0)
	for _, now := range []time.Time{time.Now(), time.Now().Add(2 * Retention)} {
		w.Stage(processed(t, machine.Failures(1, testenv.PumpChain)))
		must(t, errors.Join(w.Commit(now), w.Close()))
	}
	if left, _ := segments(dir); len(left) != 1 || Recover(dir) != nil {
		t.Errorf("%v are left", left)
	}
}
