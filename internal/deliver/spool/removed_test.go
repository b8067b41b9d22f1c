package spool

import (
	"os"
	"path/filepath"
	"testing"

	"forewarn/internal/deliver/document"
)

// withDeadSink returns a closed spool in which commits wait only for the consumer "dead".
func withDeadSink(t *testing.T) (dir string) {
	dir = t.TempDir()
	s := mustOpen(t, dir, "kept", "dead")
	fill(t, s, 1, 2, 3)
	check(t, s.Checkpoint(nil))
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())
	return dir
}

func leftoverPaths(t *testing.T, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*"+leftoverSuffix))
	check(t, err)
	return paths
}

// wantRescued also wants the next Open to find nothing left, and nothing amiss.
func wantRescued(t *testing.T, s *Spool) {
	t.Helper()
	want, got := 0, map[string]int{}
	for _, lane := range []Lane{Alerts, Events} {
		want += 3
		for more := true; more; {
			var err error
			more, err = s.Rescue(lane, func(sink, _ string, batch *document.Batch) error { got[sink] += len(batch.Entries); return nil })
			check(t, err)
		}
	}
	if len(got) != 1 || got["dead"] != want {
		t.Errorf("rescued %v, want %d for the dead sink", got, want)
	}
	next := mustOpen(t, crashed(t, s), "kept")
	if wantDamage(t, next, 0); next.Removed() != nil || leftoverPaths(t, next.dir) != nil {
		t.Errorf("there remain %+v and %v", next.Removed(), leftoverPaths(t, next.dir))
	}
}

func TestARemovedSinksLostCursorIsCountedAndLosesNoDocument(t *testing.T) {
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			dir := withDeadSink(t)
			check(t, mustOpen(t, dir, "kept").Close())
			harm(t, leftoverPaths(t, dir)[0])
			s := mustOpen(t, dir, "kept")
			wantDamage(t, s, 1)
			wantDamage(t, mustOpen(t, crashed(t, s), "kept"), 0)
			wantRescued(t, s)
		})
	}
}

func TestASinkRemovedWhileTheInventoryCannotBeWrittenIsNoLostCursor(t *testing.T) {
	dir := withDeadSink(t)
	draft := filepath.Join(dir, "inventory.new")
	check(t, os.Mkdir(draft, 0o700)) // fails each write, as a full disk does
	check(t, mustOpen(t, dir, "kept").Close())
	check(t, os.Remove(draft))
	s := mustOpen(t, dir, "kept")
	wantDamage(t, s, 0)
	wantRescued(t, s)
}

func TestASinkThatReplacesItsOwnKindLeavesAnotherKindsBacklog(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "file old", "forward dead")
	fill(t, s, 1)
	catchUp(t, s.Cursors()[0])
	fill(t, s, 2)
	check(t, s.Close())
	if got, err := Abandoned(dir, []string{"file new"}); err != nil || len(got) != 1 || got["forward dead"] == 0 {
		t.Errorf("foresaw %v and %v", got, err)
	}
	other := mustOpen(t, crashed(t, s), "file new", "kafka new")
	if wantUnread(t, other.Cursors()[1], Events, 1, 2); other.Removed() != nil {
		t.Errorf("with a sink to take it over, there remains %+v", other.Removed())
	}
	s = mustOpen(t, dir, "file new")
	wantUnread(t, s.Cursors()[0], Events, 2)
	if got := s.Removed(); len(got) != 1 || got[0].Sink != "forward dead" {
		t.Errorf("there remain %+v", got)
	}
}
