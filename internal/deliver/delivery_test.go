package deliver

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/document/documenttest"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/deliver/sink/file"
	"forewarn/parser/stamp"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func logger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// documents returns count documents of about 400 bytes, which the kind and the commit's number make unique.
func documents(kind string, commit, count int) *document.Batch {
	batch, at := new(document.Batch), stamp.Of(time.Date(2026, 3, 10, 0, 0, commit, 0, time.UTC))
	for i := range count {
		id := document.ID{kind[0]}
		binary.BigEndian.PutUint64(id[8:], uint64(commit)<<32|uint64(i))
		batch.Add(id, at, fmt.Appendf(nil, `{"@timestamp":"%v","event":{"kind":%q},"message":"%d %-310d"}`+"\n", at, kind, commit, i))
	}
	return batch
}

// numbered is a commit with one alert, whose state is its number.
func numbered(n, events int) Commit {
	return Commit{Alerts: documents("alert", n, 1), Events: documenttest.Pack(documents("event", n, events)), State: fmt.Append(nil, n)}
}

func fileSink(path string) Sink { return Sink{File: &file.Settings{Path: path}} }

func started(t testing.TB, dir string, s Settings) *Delivery {
	t.Helper()
	d, err := Open(dir, s, logger(t), nil)
	check(t, err)
	d.Start()
	return d
}

// wantOnce checks that text holds each document of commits 1 to last once, and nothing else.
func wantOnce(t *testing.T, text []byte, last, events int) {
	t.Helper()
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		counts[string(line)]++
	}
	for n := 1; n <= last; n++ {
		commit := numbered(n, events)
		for line := range bytes.Lines(append(commit.Alerts.JSON, documents("event", n, events).JSON...)) {
			if counts[string(line)] != 1 {
				t.Fatalf("%.100s is there %d times", line, counts[string(line)])
			}
		}
	}
	if len(counts) != last*(events+1) {
		t.Errorf("%d different lines, want %d", len(counts), last*(events+1))
	}
}

func read(t *testing.T, paths ...string) (text []byte) {
	t.Helper()
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		text = append(text, data...)
	}
	return text
}

// faulty is a sink that counts documents, unless its fault says otherwise.
type faulty struct {
	fault func(context.Context) error
	got   atomic.Int64
}

func (f *faulty) Send(ctx context.Context, batch *document.Batch) ([]sink.Rejection, error) {
	if f.fault != nil {
		if err := f.fault(ctx); err != nil {
			return nil, err
		}
	}
	f.got.Add(int64(len(batch.Entries)))
	return nil, nil
}

func (*faulty) Check(context.Context) error { return nil }
func (*faulty) Close() error                { return nil }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func refuse(context.Context) error { return errors.New("refused") }

func both(name string, to sink.Sink) sink.Destination {
	return sink.Destination{Name: name, Alerts: to, Events: to}
}

func startedWith(t *testing.T, dir string, log *slog.Logger, destinations ...sink.Destination) *Delivery {
	t.Helper()
	d, err := open(dir, (&Settings{SpoolSize: disk.MiB, MinFree: 1}).withDefaults(), destinations, nil, log)
	check(t, err)
	d.Start()
	return d
}

// These tests run on synctest's clock, which also fails a test that leaves a goroutine behind.

func TestAlertsPassStuckEventsAndDeadSinksAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alerts, healthy := new(faulty), new(faulty)
		d := startedWith(t, t.TempDir(), logger(t),
			both("dead", &faulty{fault: refuse}), both("healthy", healthy),
			sink.Destination{Name: "stuck", Alerts: alerts, Events: &faulty{fault: hang}})
		for n := 1; n <= 5; n++ {
			check(t, d.Append(numbered(n, 10)))
			synctest.Wait() // no time passes
			if alerts.got.Load() != int64(n) || healthy.got.Load() != int64(11*n) {
				t.Fatalf("after commit %d: %d alerts, and %d documents in the healthy sink", n, alerts.got.Load(), healthy.got.Load())
			}
		}
		check(t, d.Close(t.Context()))
	})
}

func TestCloseDrainsHealthySinksAndLeavesDeadOnes(t *testing.T) {
	slow := func(context.Context) error { time.Sleep(time.Second); return nil }
	busy := func(context.Context) error { return sink.ErrPartial }
	for name, c := range map[string]struct {
		fault          func(context.Context) error
		before, within time.Duration
	}{
		"refusing":      {refuse, time.Minute, 3 * time.Second},
		"just hung":     {hang, 0, healthyPatience},
		"hung for long": {hang, time.Minute, 3 * time.Second},
		"ever busy":     {busy, 0, 31 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			dir, healthy, revived := t.TempDir(), &faulty{fault: slow}, new(faulty)
			d := startedWith(t, dir, logger(t), both("healthy", healthy), both("dead", &faulty{fault: c.fault}))
			check(t, d.Append(numbered(1, 10)))
			time.Sleep(c.before)
			check(t, d.Append(numbered(2, 10)))
			began := time.Now()
			check(t, d.Close(t.Context()))
			if took := time.Since(began); took > c.within || healthy.got.Load() != 22 {
				t.Errorf("%s: Close took %v, and delivered %d", name, took, healthy.got.Load())
			}

			check(t, startedWith(t, dir, logger(t), both("healthy", healthy), both("dead", revived)).Close(t.Context()))
			if healthy.got.Load() != 22 || revived.got.Load() != 22 {
				t.Errorf("%s: after a restart, %d and %d documents", name, healthy.got.Load(), revived.got.Load())
			}
		})
	}
}

type pingable struct {
	faulty
	ping func(context.Context) error
}

func (p *pingable) Ping(ctx context.Context) error { return p.ping(ctx) }

func TestCloseTellsAHungStoreFromASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const fluentBitsGrace = 5 * time.Second
		after := func(wait time.Duration) func(context.Context) error {
			return func(ctx context.Context) error { time.Sleep(wait); return ctx.Err() }
		}
		closing := func(store *pingable) time.Duration {
			d := startedWith(t, t.TempDir(), logger(t), both("store", store))
			check(t, d.Append(numbered(1, 10)))
			began := time.Now()
			check(t, d.Close(t.Context()))
			return time.Since(began)
		}
		if took := closing(&pingable{faulty{fault: hang}, hang}); took >= fluentBitsGrace {
			t.Errorf("a hung store delayed the stop by %v", took)
		}
		slow := &pingable{faulty{fault: after(7 * time.Second)}, after(time.Second)}
		if closing(slow); slow.got.Load() != 11 {
			t.Errorf("a slow store got %d documents", slow.got.Load())
		}
	})
}

type syncBuffer struct {
	sync.Mutex
	strings.Builder
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Builder.Write(data)
}

func TestADeadSinkAtTheCapPushesBackAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var up atomic.Bool
		var log syncBuffer
		store := &faulty{fault: func(ctx context.Context) error {
			if up.Load() {
				return nil
			}
			return refuse(ctx)
		}}
		d := startedWith(t, t.TempDir(), slog.New(slog.NewTextHandler(&log, nil)), both("store", store))
		accepted := 0
		for range 100 {
			if err := d.Append(numbered(accepted+1, 99)); err == nil {
				accepted++
			} else if !errors.Is(err, ErrFull) {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		if stats := d.Stats(); stats.Full == nil || stats.Refused != int64(100-accepted) || stats.Sinks[0].Err == nil {
			t.Errorf("stats: %+v", stats)
		}
		up.Store(true)
		time.Sleep(2 * longestWait)
		check(t, d.Append(numbered(accepted+1, 99)))
		check(t, d.Close(t.Context()))
		if store.got.Load() != int64(accepted+1)*100 {
			t.Errorf("%d documents from %d commits", store.got.Load(), accepted+1)
		}
		for _, text := range []string{"refusing new logs", "is waiting for store", "cannot deliver alerts", "taking logs again"} {
			if strings.Count(log.String(), text) != 1 {
				t.Errorf("the log should say %q once:\n%s", text, log.String())
			}
		}
	})
}

func TestAPanicInASinkIsAFailedAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		store := &faulty{fault: func(context.Context) error {
			if calls.Add(1) <= 2 {
				panic("injected")
			}
			return nil
		}}
		d := startedWith(t, t.TempDir(), logger(t), both("store", store))
		check(t, d.Append(numbered(1, 10)))
		time.Sleep(time.Second)
		if stats := d.Stats().Sinks[0]; stats != (SinkStats{Name: "store", Delivered: 11, Failures: 2}) {
			t.Errorf("stats: %+v", stats)
		}
		check(t, d.Close(t.Context()))
	})
}

func TestAFileAtItsCapWaitsForRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := filepath.Join(dir, "logs", "out.jsonl")
		d := started(t, filepath.Join(dir, "state"), Settings{Sinks: []Sink{{File: &file.Settings{Path: path, MaxSize: 10 * disk.KiB}}}})
		for n := 1; n <= 3; n++ {
			check(t, d.Append(numbered(n, 10)))
			synctest.Wait()
		}
		if err := d.Stats().Sinks[0].Err; err == nil || !strings.Contains(err.Error(), "max_size") {
			t.Errorf("the sink's error is %v", err)
		}
		check(t, os.Rename(path, path+".1"))
		check(t, d.Checkpoint([]byte("state")))
		check(t, d.Close(t.Context()))
		wantOnce(t, read(t, path+".1", path), 3, 10)

		check(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
			if name != dir && err == nil && info.Mode()&0o007 != 0 {
				t.Errorf("%s has the mode %v", name, info.Mode())
			}
			return err
		}))
	})
}

func TestBadSettings(t *testing.T) {
	dir := t.TempDir()
	file := fileSink(filepath.Join(dir, "out"))
	for want, s := range map[string]Settings{
		"nowhere to deliver": {},
		"exactly one":        {Sinks: []Sink{{}}},
		"given twice":        {Sinks: []Sink{file, file}},
		"is a folder":        {Sinks: []Sink{fileSink(dir)}},
		"needs a path":       {Sinks: []Sink{fileSink("")}},
		"with a unit":        {Sinks: []Sink{file}, SpoolSize: 500},
		"positive time":      {Sinks: []Sink{file}, DrainTimeout: -1},
	} {
		if _, err := Open(dir, s, logger(t), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
