package deliver

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/document/documenttest"
	"forewarn/internal/deliver/sink"
	"forewarn/internal/respond/notify"
)

func withNotice(n int) Commit {
	commit := numbered(n, 2)
	commit.Notices = []notify.Notice{{Names: []string{"nid1"}, Item: notify.Item{ID: fmt.Sprint("notice-", n)}}}
	return commit
}

func collect(ids *[]string) NoticeReader {
	return func(_ context.Context, notices []notify.Notice) {
		for _, notice := range notices {
			*ids = append(*ids, notice.Item.ID)
		}
	}
}

func TestNoticesPassADeadSinkAndAPanicAndReachNoSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		reader := func(ctx context.Context, notices []notify.Notice) {
			if notices[0].Item.ID == "notice-2" {
				panic("injected")
			}
			collect(&heard)(ctx, notices)
		}
		dir, healthy := t.TempDir(), new(faulty)
		for _, commits := range [][]int{{1, 2, 3}, {4}} {
			d, err := open(dir, (&Settings{MinFree: 1}).withDefaults(), []sink.Destination{both("dead", &faulty{fault: refuse}), both("healthy", healthy)}, reader, logger(t))
			check(t, err)
			d.Start()
			for _, n := range commits {
				check(t, d.Append(withNotice(n)))
				synctest.Wait()
			}
			if sinks := d.Stats().Sinks; len(sinks) != 2 {
				t.Errorf("the sinks are %+v", sinks)
			}
			check(t, d.Close(t.Context()))
		}
		if !slices.Equal(heard, []string{"notice-1", "notice-3", "notice-4"}) || healthy.got.Load() != 4*3 {
			t.Errorf("heard %v, and the sink got %d documents", heard, healthy.got.Load())
		}
	})
}

// The release that has format 1 wrote this spool: withNotice(1) to withNotice(4), a checkpoint after the first, and then
// a commit with nothing but a fifth notice. The sink "store" had taken one commit, and the notifier two.
func TestASpoolOfFormat1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	archive, err := zip.OpenReader("testdata/spool-format1.zip")
	check(t, err)
	check(t, errors.Join(os.CopyFS(dir, archive), archive.Close()))

	var heard, states []string
	var delivered [2]recording
	for _, n := range []int{6, 7} { // the second start finds both formats
		d, err := open(dir, (&Settings{MinFree: 1}).withDefaults(), []sink.Destination{{Name: "store", Alerts: &delivered[0], Events: &delivered[1]}}, collect(&heard), logger(t))
		check(t, err)
		states = nil
		check(t, d.Recover(func(state []byte) error { states = append(states, string(state)); return nil }))
		check(t, d.Append(withNotice(n)))
		d.Start()
		check(t, d.Close(t.Context()))
		if stats := d.Stats(); stats.Damaged != 0 || stats.Sinks[0].Backlog != 0 {
			t.Errorf("stats: %+v", stats)
		}
	}
	var want [2]recording
	for _, n := range []int{2, 3, 4, 6, 7} {
		want[0].add(withNotice(n).Alerts)
		want[1].add(documenttest.Unpack(withNotice(n).Events))
	}
	if !reflect.DeepEqual(delivered[0].got, want[0].got) || !reflect.DeepEqual(delivered[1].got, want[1].got) {
		t.Errorf("the sink got\n%s%s", delivered[0].got.JSON, delivered[1].got.JSON)
	}
	if got := fmt.Sprint(heard, states); got != "[notice-3 notice-4 notice-5 notice-6 notice-7] [checkpoint 2 3 4 6]" {
		t.Errorf("the notices and the states are %s", got)
	}
	if format := read(t, filepath.Join(dir, "spool", "format")); string(format) != "forewarn spool 2\n" {
		t.Errorf("the format is %q", format)
	}
}

// recording is a sink that keeps what it is sent.
type recording struct {
	faulty
	got document.Batch
}

func (r *recording) add(batch *document.Batch) {
	for entry, line := range batch.All() {
		r.got.Add(entry.ID, entry.Time, line)
	}
}

func (r *recording) Send(_ context.Context, batch *document.Batch) ([]sink.Rejection, error) {
	r.add(batch)
	return nil, nil
}
