package deliver

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/spool"
	"forewarn/test/testenv"
)

const moreThanAnyDisk = disk.GiB << 30

// removeSink leaves commits waiting for the second of two file sinks, and returns the settings with it and without.
func removeSink(t *testing.T, commits, events int) (dir string, before, after Settings) {
	dir = t.TempDir()
	before = Settings{
		Sinks:     []Sink{fileSink(filepath.Join(dir, "kept")), fileSink(filepath.Join(dir, "removed"))},
		SpoolSize: 64 * disk.MiB, DeadLetterSize: 1 << 10, MinFree: 1,
	}
	d, err := Open(dir, before, logger(t), nil)
	check(t, err)
	for n := 1; n <= commits; n++ {
		check(t, d.Append(numbered(n, events)))
		check(t, d.Checkpoint(nil)) // which ends the segment
	}
	d.running.Go(func() { d.routes[0].run(d.aborted) })
	check(t, d.Close(t.Context()))
	after = before
	after.Sinks = before.Sinks[:1]
	return dir, before, after
}

// runUntil appends some commits, and stops once the removed sink's backlog is as wanted.
func runUntil(t *testing.T, dir string, s Settings, wanted func(spool.Removed) bool, commits ...Commit) (stats Stats, logged string) {
	t.Helper()
	var log strings.Builder
	d, err := Open(dir, s, slog.New(slog.NewTextHandler(&log, nil)), nil)
	check(t, err)
	for _, commit := range commits {
		check(t, d.Append(commit))
	}
	d.Start()
	testenv.Eventually(t, "the removed sink's backlog", func() bool { return slices.ContainsFunc(d.Stats().Removed, wanted) })
	check(t, d.Close(t.Context()))
	return d.Stats(), log.String()
}

func nothingWaits(r spool.Removed) bool { return r.Waiting == 0 }

func TestARemovedSinksWholeBacklogWaitsForRoomAcrossRestarts(t *testing.T) {
	dir, before, after := removeSink(t, 3, 100)
	cramped := after
	cramped.SpoolSize = moreThanAnyDisk
	stats, _ := runUntil(t, dir, cramped, func(r spool.Removed) bool { return r.Kept == 3 }, numbered(4, 100))
	if got := stats.Removed[0]; got.Waiting == 0 || got.Lost != 0 {
		t.Errorf("with room for the alerts alone, got %+v", got)
	}
	wantOnce(t, read(t, filepath.Join(dir, "kept")), 4, 100)

	stats, logged := runUntil(t, dir, after, nothingWaits)
	if got := stats.Removed[0]; got.Kept != 300 || got.Lost != 0 || !strings.Contains(logged, filepath.Join(dir, removedFolder)) {
		t.Errorf("got %+v, and logged %s", got, logged)
	}
	if got, err := Resend(t.Context(), dir, after, logger(t)); err != nil || got.Kept != 303 || got.Path != filepath.Join(dir, removedFolder) {
		t.Errorf("without the sink, got %+v and %v", got, err)
	}
	for _, want := range []int{303, 0} {
		if got, err := Resend(t.Context(), dir, before, logger(t)); err != nil || got.Sent != want || got.Kept != 0 {
			t.Errorf("got %+v and %v, want %d sent", got, err, want)
		}
	}
	wantOnce(t, read(t, filepath.Join(dir, "removed")), 3, 100)

	d, err := Open(dir, after, logger(t), nil)
	check(t, err)
	if got := d.Stats().Removed; got != nil {
		t.Errorf("the next start found %+v", got)
	}
	check(t, d.Close(t.Context()))
}

func TestAFullDiskCostsARemovedSinkItsEventsAndSaysSo(t *testing.T) {
	dir, _, after := removeSink(t, 3, 100)
	after.MinFree = moreThanAnyDisk
	stats, logged := runUntil(t, dir, after, nothingWaits)
	if got := stats.Removed[0]; got.Kept != 3 || got.Lost == 0 || got.Why == nil || stats.SpoolSize != 0 || !strings.Contains(logged, "is lost") {
		t.Errorf("got %+v, and logged %s", stats, logged)
	}
	paths, err := removedLetters(dir)
	check(t, err)
	if len(paths) != 1 || bytes.Count(read(t, paths[0]), []byte(`"kind":"alert"`)) != 3 {
		t.Errorf("the alerts are not in %v", paths)
	}
}

// unsyncable takes documents into a cache that never reaches the disk.
type unsyncable struct{ faulty }

func (*unsyncable) Sync() error { return syscall.EIO }

func TestResendKeepsTheLettersThatAFileCannotSync(t *testing.T) {
	r, to := resending{down: map[string]error{}}, new(unsyncable)
	kept := r.send(t.Context(), sink.Destination{Name: "file", Alerts: to, Events: to}, numbered(1, 1).Alerts)
	if r.Sent != 0 || r.Kept != 1 || len(kept) == 0 {
		t.Errorf("got %+v, and kept %q", r.Resent, kept)
	}
}
