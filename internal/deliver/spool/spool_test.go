package spool

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/document/documenttest"
	"forewarn/parser/stamp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func options(t *testing.T, consumers ...string) Options {
	return Options{MaxSize: disk.MiB, Consumers: consumers, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func mustOpen(t *testing.T, dir string, consumers ...string) *Spool {
	t.Helper()
	s, err := Open(dir, options(t, consumers...))
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// numbered is a commit of over a block whose parts all carry its number.
func numbered(n int) Commit {
	commit := Commit{Events: new(document.Packed), Alerts: new(document.Batch), State: []byte{byte(n)}}
	commit.Alerts.Add(document.ID{byte(n)}, stamp.Time(n), fmt.Appendf(nil, "%d\n", n))
	commit.Events.Begin(&document.ID{byte(n)}, stamp.Time(n))
	commit.Events.Text = fmt.Appendf(commit.Events.Text, "%d%5000s\n", n, "")
	return commit
}

func fill(t *testing.T, s *Spool, numbers ...int) {
	t.Helper()
	for _, n := range numbers {
		check(t, s.Append(numbered(n)))
	}
}

// unread returns the numbers that a consumer has yet to read in a lane, and the position after them.
func unread(t *testing.T, cursor *Cursor, lane Lane) (numbers []int, end Position) {
	t.Helper()
	reader := cursor.spool.NewReader(lane, cursor.Saved().Lanes[lane])
	defer reader.Close()
	for {
		batch, err := reader.Next(12_000)
		check(t, err)
		if len(batch.Entries) == 0 {
			return numbers, reader.Position()
		}
		for entry, line := range batch.All() {
			line = bytes.TrimPrefix(line, fmt.Appendf(nil, `{"@timestamp":"%v"`, entry.Time))
			if n := int(entry.Time); entry.ID[0] != byte(n) || string(bytes.TrimSpace(line)) != fmt.Sprint(n) {
				t.Fatalf("entry %v has the line %.20q", entry, line)
			}
			numbers = append(numbers, int(entry.Time))
		}
	}
}

func catchUp(t *testing.T, cursor *Cursor) {
	t.Helper()
	_, end := unread(t, cursor, Events)
	check(t, cursor.Save(Progress{Lanes: [2]Position{end, end}}))
}

func wantUnread(t *testing.T, cursor *Cursor, lane Lane, want ...int) {
	t.Helper()
	if got, _ := unread(t, cursor, lane); !slices.Equal(got, want) {
		t.Errorf("%s, lane %d: read %v, want %v", cursor.name, lane, got, want)
	}
}

func wantState(t *testing.T, s *Spool, want ...int) {
	t.Helper()
	var got []int
	check(t, s.Recover(func(state []byte) error {
		got = append(got, int(state[0]))
		return nil
	}))
	if !slices.Equal(got, want) {
		t.Errorf("recovered %v, want %v", got, want)
	}
}

func wantAll(t *testing.T, s *Spool, want ...int) {
	t.Helper()
	wantUnread(t, s.Cursors()[0], Alerts, want...)
	wantUnread(t, s.Cursors()[0], Events, want...)
	wantState(t, s, want...)
}

func edit(t *testing.T, pattern string, change func([]byte) []byte) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	check(t, err)
	data, err := os.ReadFile(paths[0])
	check(t, err)
	check(t, os.WriteFile(paths[0], change(data), 0o600))
}

func flip(offset int) func([]byte) []byte {
	return func(data []byte) []byte {
		data[offset] ^= 1
		return data
	}
}

// frame is the size of the commits with one digit.
var frame = func() int {
	h, _ := measure(numbered(1))
	return int(h.frameSize())
}()

// crashed returns a copy of an open spool's folder, which is what a kill leaves.
func crashed(t *testing.T, s *Spool) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(s.dir)))
	return dir
}

func TestTheLatestCommitIsReadFromMemoryAndOutlastsTheNext(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "sink")
	fill(t, s, 1)
	edit(t, filepath.Join(dir, "*"+segmentSuffix), flip(blockSize))
	reader := s.NewReader(Events, 0)
	defer reader.Close()
	batch, err := reader.Next(1)
	check(t, err)
	fill(t, s, 2, 3)
	if !bytes.Equal(batch.JSON, documenttest.Unpack(numbered(1).Events).JSON) {
		t.Errorf("the batch in hand is %.20q", batch.JSON)
	}
}

func TestATornCommitVanishesWhole(t *testing.T) {
	for name, tear := range map[string]func([]byte) []byte{
		"cut in the header":     func(data []byte) []byte { return data[:2*frame+10] },
		"cut after the alert":   func(data []byte) []byte { return data[:2*frame+100] },
		"cut at a block":        func(data []byte) []byte { return data[:3*blockSize] },
		"first block unwritten": func(data []byte) []byte { clear(data[2*frame : 3*blockSize]); return data },
		"last block unwritten":  func(data []byte) []byte { clear(data[3*blockSize:]); return data },
		"a stale frame":         func(data []byte) []byte { copy(data[2*frame:], data[:frame]); return data },
	} {
		t.Run(name, func(t *testing.T) {
			s := mustOpen(t, t.TempDir(), "sink")
			fill(t, s, 1, 2)
			dir := crashed(t, s)
			fill(t, s, 3)
			written, err := os.ReadFile(s.segmentPath(0))
			check(t, err)
			edit(t, dir+"/*.segment", func([]byte) []byte { return tear(written) })
			s = mustOpen(t, dir, "sink")
			fill(t, s, 4)
			wantAll(t, s, 1, 2, 4)
			if _, damaged := s.Usage(); damaged != 0 {
				t.Errorf("a torn tail counts as %d damaged places", damaged)
			}
		})
	}
}

func TestDamageInTheMiddleIsSkippedAndCountedOnce(t *testing.T) {
	for _, c := range []struct {
		offset int
		alerts []int
	}{{frame + 9, []int{1, 3}}, {frame + 3000, []int{1, 2, 3}}} {
		dir := t.TempDir()
		s := mustOpen(t, dir, "a", "b")
		fill(t, s, 1, 2, 3)
		check(t, s.Close())
		edit(t, dir+"/*.segment", flip(c.offset))
		s = mustOpen(t, dir, "a", "b")
		for _, cursor := range s.Cursors() {
			wantUnread(t, cursor, Alerts, c.alerts...)
			wantUnread(t, cursor, Events, 1, 3)
		}
		if _, damaged := s.Usage(); damaged != 1 {
			t.Errorf("%d damaged places, want 1", damaged)
		}
	}
}

func TestRandomDamageNeverInventsOrReorders(t *testing.T) {
	for seed := range uint64(30) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		s := mustOpen(t, dir, "sink")
		fill(t, s, count(1, 15)...) // the last two begin a second segment
		edit(t, dir+"/*.segment", func(data []byte) []byte {
			for range 20 {
				data[random.IntN(len(data))] = byte(random.Int())
			}
			return data[:len(data)-random.IntN(3*frame)]
		})
		if seed%2 == 0 {
			check(t, s.Close())
			s = mustOpen(t, dir, "sink")
		}
		if got, _ := unread(t, s.Cursors()[0], Events); !slices.IsSorted(got) || len(got) < 2 || got[len(got)-1] != 15 {
			t.Errorf("seed %d: read %v", seed, got)
		}
	}
}

func TestRemovedSegmentsHideNoLaterCommit(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "sink")
	fill(t, s, 1, 2, 3)
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())
	check(t, os.Remove(s.segmentPath(0)))
	s = mustOpen(t, dir, "sink")
	fill(t, s, 4)
	wantAll(t, s, 4)
}

func TestCheckpointReplacesEarlierState(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "sink")
	fill(t, s, 1, 2)
	check(t, s.Checkpoint([]byte{100}))
	fill(t, s, 3)
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())
	s = mustOpen(t, dir, "sink")
	wantState(t, s, 100, 3)

	check(t, s.Close())
	edit(t, dir+"/checkpoint", flip(8))
	wantState(t, mustOpen(t, dir, "sink"), 3)
}

func TestTheSlowestConsumerFillsTheSpoolUntilItCatchesUp(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "quick", "slow")
	for range 3 {
		var err error
		for err == nil {
			err = s.Append(numbered(1))
			catchUp(t, s.Cursors()[0])
			if s.CheckpointDue() {
				check(t, s.Checkpoint([]byte{1}))
			}
		}
		if size, _ := s.Usage(); !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), "for slow") || size > disk.MiB || size < disk.MiB*3/4 {
			t.Fatalf("at %v: %v", size, err)
		}
		catchUp(t, s.Cursors()[1])
		check(t, s.Room())
		if paths, _ := filepath.Glob(s.dir + "/*.segment"); len(paths) > 3 {
			t.Errorf("%d segments are left", len(paths))
		}
	}
}

func TestACommitLargerThanTheCapPassesAlone(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "sink")
	check(t, s.Append(Commit{State: make([]byte, 2*disk.MiB)}))
	if !errors.Is(s.Room(), ErrFull) {
		t.Error("there is still room")
	}
	catchUp(t, s.Cursors()[0])
	check(t, s.Room())
}

func TestConsumersComeAndGo(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "file", "mistyped")
	fill(t, s, 1)
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())

	s = mustOpen(t, dir, "file", "corrected")
	wantUnread(t, s.Cursors()[0], Events)
	wantUnread(t, s.Cursors()[1], Events, 1)
	check(t, s.Close())

	s = mustOpen(t, dir, "added", "corrected", "file")
	fill(t, s, 2)
	wantUnread(t, s.Cursors()[0], Events, 2)
	wantUnread(t, s.Cursors()[1], Events, 1, 2)
	check(t, s.Checkpoint(nil))
	catchUp(t, s.Cursors()[0])
	check(t, s.Close())

	s = mustOpen(t, dir, "added")
	for _, lane := range []Lane{Alerts, Events} {
		for more := true; more; {
			var err error
			more, err = s.Rescue(lane, func(string, string, *document.Batch) error { return nil })
			check(t, err)
		}
	}
	if size, _ := s.Usage(); size != 0 {
		t.Errorf("removed consumers still hold %v", size)
	}
}

func TestARemovedSinkHoldsOnlyItsOwnBacklogAndFillsNoSpool(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "kept", "dead")
	for s.Room() == nil {
		fill(t, s, 1)
	}
	check(t, s.Checkpoint(nil))
	catchUp(t, s.Cursors()[0])
	backlog, _ := s.Usage()
	check(t, s.Close())

	s = mustOpen(t, dir, "kept")
	fill(t, s, 2)
	check(t, s.Checkpoint(nil))
	catchUp(t, s.Cursors()[0])
	if size, _ := s.Usage(); size != backlog || s.Removed()[0].Waiting != backlog {
		t.Errorf("the spool has %v and %+v, want %v", size, s.Removed(), backlog)
	}
}

func TestTheNotifierTakesNoPartInATakeover(t *testing.T) {
	for _, c := range []struct {
		gone, added string
		rescued     int
	}{
		{"sink", Notifier, 1},
		{Notifier, "sink", 0},
	} {
		dir := t.TempDir()
		s := mustOpen(t, dir, "kept", c.gone)
		fill(t, s, 1)
		check(t, s.Close())

		var log strings.Builder
		o := options(t, "kept", c.added)
		o.Log = slog.New(slog.NewTextHandler(&log, nil))
		s, err := Open(dir, o)
		check(t, err)
		fill(t, s, 2)
		wantUnread(t, s.Cursors()[0], Alerts, 1, 2)
		wantUnread(t, s.Cursors()[1], Alerts, 2)
		check(t, s.Close())
		if got := log.String(); got != "" || len(s.Removed()) != c.rescued {
			t.Errorf("%s in place of %s logged %q, and rescued %v", c.added, c.gone, got, s.Removed())
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir, "sink")
	if _, err := Open(dir, options(t)); err == nil || !strings.Contains(err.Error(), "another Forewarn") {
		t.Errorf("a second Open: %v", err)
	}
	check(t, s.Close())
	edit(t, dir+"/format", func([]byte) []byte { return []byte("forewarn spool 3") })
	before := contents(t, dir)
	if _, err := Open(dir, options(t)); err == nil || !strings.Contains(err.Error(), "spool 3") {
		t.Errorf("another format: %v", err)
	}
	if !maps.Equal(before, contents(t, dir)) {
		t.Error("a spool of another format was changed")
	}
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestSmallCommitsShareBlocks(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "sink")
	reader := s.NewReader(Alerts, 0)
	defer reader.Close()
	var want []int
	for n := range 200 {
		check(t, s.Append(Commit{Alerts: numbered(n).Alerts}))
		if want = append(want, n); n%3 == 2 { // two from a block that it has read before, and one from memory
			if batch, err := reader.Next(100); err != nil || len(batch.Entries) != 3 {
				t.Fatalf("up to commit %d: %v, %v", n, batch, err)
			}
		}
	}
	if size := len(contents(t, s.dir)[filepath.Base(s.segmentPath(0))]); size > 200*110 {
		t.Errorf("200 commits of 32 bytes take %d", size)
	}
	s = mustOpen(t, crashed(t, s), "sink")
	wantUnread(t, s.Cursors()[0], Alerts, want...)
	wantDamage(t, s, 0)
}
