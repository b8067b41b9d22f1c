package deliver

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"forewarn/test/testenv"
)

func TestALostCursorDoublesNothingInAFile(t *testing.T) {
	for name, inventory := range map[string]func(path string, early []byte) error{
		"after a stop":           func(string, []byte) error { return nil },
		"after a kill":           func(path string, early []byte) error { return os.WriteFile(path, early, 0o600) },
		"with the inventory too": func(path string, _ []byte) error { return os.Remove(path) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path, listing := filepath.Join(dir, "out.jsonl"), filepath.Join(dir, "spool", "inventory")
			settings := Settings{MinFree: 1, Sinks: []Sink{fileSink(path)}}
			d := started(t, dir, settings)
			check(t, d.Append(numbered(1, 10)))
			testenv.Eventually(t, "the sink", func() bool { return d.Stats().Sinks[0].Backlog == 0 })
			early := read(t, listing)
			check(t, errors.Join(d.Append(numbered(2, 10)), d.Close(t.Context())))
			d, err := Open(dir, settings, logger(t), nil) // and not started, which leaves a backlog
			check(t, err)
			check(t, errors.Join(d.Append(numbered(3, 10)), d.Close(t.Context())))

			cursors, _ := filepath.Glob(filepath.Join(dir, "spool", "*.cursor"))
			check(t, errors.Join(os.Remove(cursors[0]), inventory(listing, early)))
			d = started(t, dir, settings)
			check(t, d.Close(t.Context()))
			wantOnce(t, read(t, path), 3, 10)
			if stats := d.Stats(); stats.Damaged != 1 || stats.LastDamage == "" {
				t.Errorf("stats: %+v", stats)
			}
		})
	}
}

func TestARefusedWriteShowsUntilTheDiskRecovers(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" { // the limit holds for a whole process
		if output, err := child(t, t.TempDir()).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	store := new(faulty)
	d := startedWith(t, dir, logger(t), both("store", store))
	check(t, d.Append(numbered(1, 10)))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 32 << 10, Max: usual.Max}))
	if err := d.Append(numbered(2, 100)); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v", err)
	}
	check(t, d.Append(Commit{Alerts: documents("alert", 2, 1)}))
	if d.spool.Probe(); !errors.Is(d.Stats().Full, syscall.EFBIG) || d.Room() == nil {
		t.Errorf("stats: %+v", d.Stats())
	}
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	testenv.Eventually(t, "room, with no commit", func() bool { return d.Stats().Full == nil })
	check(t, errors.Join(d.Append(numbered(3, 100)), d.Close(t.Context())))
	if store.got.Load() != 11+1+101 || d.Stats().Damaged != 0 {
		t.Errorf("%d documents, and the stats are %+v", store.got.Load(), d.Stats())
	}
}
