package deliver

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/internal/base/disk"
)

// removeSink leaves commits waiting for two file sinks, and opens the folder again without the second.
func removeSink(t *testing.T, letterSize disk.Size, commits, events int) (dir string, before Settings, stats Stats, logged string) {
	dir = t.TempDir()
	before = Settings{Sinks: []Sink{fileSink(filepath.Join(dir, "kept")), fileSink(filepath.Join(dir, "removed"))}, DeadLetterSize: letterSize, MinFree: 1}
	d, err := Open(dir, before, logger(t), nil)
	check(t, err)
	for n := 1; n <= commits; n++ {
		check(t, d.Append(numbered(n, events)))
	}
	check(t, d.Close(t.Context()))

	after, log := before, new(strings.Builder)
	after.Sinks = before.Sinks[:1]
	for range 2 { // the second start must find nothing more
		d, err = Open(dir, after, slog.New(slog.NewTextHandler(log, nil)), nil)
		check(t, err)
		stats.Removed = append(stats.Removed, d.Stats().Removed...)
		d.Start()
		check(t, d.Close(t.Context()))
	}
	wantOnce(t, read(t, filepath.Join(dir, "kept")), commits, events)
	if len(stats.Removed) != 1 {
		t.Fatalf("got %+v", stats.Removed)
	}
	return dir, before, stats, log.String()
}

func TestTheBacklogOfARemovedSinkCanBeSentLater(t *testing.T) {
	dir, before, stats, logged := removeSink(t, 0, 3, 10)
	if got := stats.Removed[0]; got.Kept != 33 || got.Lost != 0 || !strings.Contains(logged, filepath.Join(dir, "dead-letters.jsonl")) {
		t.Errorf("got %+v, and logged %s", got, logged)
	}
	_, err := Resend(t.Context(), dir, before, logger(t))
	check(t, err)
	wantOnce(t, read(t, filepath.Join(dir, "removed")), 3, 10)
}

func TestARemovedSinkKeepsItsAlertsFirstAndItsLossIsCounted(t *testing.T) {
	dir, _, stats, logged := removeSink(t, 64<<10, 3, 100)
	if got := stats.Removed[0]; got.Kept != 3 || got.Lost == 0 || !strings.Contains(logged, "half of dead_letter_size") {
		t.Errorf("got %+v, and logged %s", got, logged)
	}
	if letters := read(t, filepath.Join(dir, "dead-letters.jsonl")); bytes.Count(letters, []byte(`"kind":"alert"`)) != 3 {
		t.Errorf("the dead letters are %s", letters)
	}
}
