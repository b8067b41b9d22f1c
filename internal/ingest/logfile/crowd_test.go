package logfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/test/testenv"
)

// unrulyCrowd has ties, small steps back, wild times, lines with no time, and one file much longer than the rest.
func unrulyCrowd(t *testing.T) string {
	random, files := rand.New(rand.NewPCG(1, 2)), map[string]string{"f070": ticks(0, 9000, 1)}
	for file := range 2 * leastCrowd {
		var text strings.Builder
		for line, second := 0, random.IntN(300); line < 100; line, second = line+1, second+10*random.IntN(20) {
			when := second
			switch random.IntN(40) {
			case 0:
				when -= 30
			case 1:
				when += 9 * day
			case 2:
				fmt.Fprintln(&text, "no time", file, line)
			}
			text.WriteString(lineAt(at(when), fmt.Sprint("line ", file, " ", line)))
		}
		files[fmt.Sprintf("f%03d.log", file)] = packed(t, []string{"", "", "gzip", "xz"}[file%4], text.String())
	}
	return folderOf(t, files)
}

func TestGroupsKeepTheOrderOfOneMerge(t *testing.T) {
	folder := unrulyCrowd(t)
	for _, opts := range []Options{{Workers: 1}, {Workers: 3, Since: at(2000), Until: at(6000)}} {
		got := read(t, opts, folder)

		opts.Parser.Catalog = must(catalog.Load())(t)
		r := must(newReading(opts))(t)
		inputs := must(r.plan(t.Context(), must(r.find([]string{folder}))(t)))(t)
		if cursors := len(r.grouped(inputs)); cursors > len(inputs)/4 {
			t.Fatalf("%d inputs make %d groups", len(inputs), cursors)
		}
		r.overlap = 1
		var want []string
		m := merger{reading: r, each: func(records []parser.Record) error {
			for _, rec := range records {
				want = append(want, rec.Message)
			}
			return nil
		}}
		check(t, m.run(t.Context(), inputs))
		got.expect(t, want)
		if got.FirstUnparsed != m.seen.FirstUnparsed || got.First != m.seen.First || got.Last != m.seen.Last {
			t.Errorf("got summary %+v, want %+v", got.Summary, m.seen.Summary)
		}
	}
}

func TestACrowdTellsOfADamagedFileAndCanBeStopped(t *testing.T) {
	const end = 100 * leastCrowd
	files := map[string]string{}
	for i := range leastCrowd {
		files[fmt.Sprint("log", i)] = packed(t, "gzip", ticks(i, end, leastCrowd))
	}
	files["log7"] = files["log7"][:len(files["log7"])-2]
	folder := folderOf(t, files)
	read(t, Options{}, folder).expect(t, messagesOf(ticks(0, end, 1)), "read only part of "+filepath.Join(folder, "log7"))

	enough := errors.New("enough")
	opts := Options{Parser: parser.Options{Catalog: must(catalog.Load())(t)}}
	if _, err := Read(t.Context(), []string{folder}, opts, func([]parser.Record) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("got %v, want the consumer's error", err)
	}
}

func TestRotatedXZReadsAlikeWithOrWithoutADisk(t *testing.T) {
	const each = 4000
	files := map[string]string{}
	for i := range 5 {
		files[fmt.Sprintf("console-2024030%d.xz", i+1)] = packed(t, "xz", ticks(i*each, i*each+each/2, 1)) + packed(t, "xz", ticks(i*each+each/2, (i+1)*each, 1))
	}
	folder := folderOf(t, files)
	for _, temporary := range []string{t.TempDir(), filepath.Join(folder, "missing")} {
		t.Setenv("TMPDIR", temporary)
		read(t, Options{Workers: 3}, folder).expect(t, messagesOf(ticks(0, 5*each, 1)))
	}
}

func TestUnpackingAheadLosesNothingWhereverItStops(t *testing.T) {
	want := ticks(0, 9000, 1)
	folder := folderOf(t, map[string]string{"log": packed(t, "xz", want)})
	for _, c := range []struct {
		steps    int
		diskFull bool
	}{{0, false}, {3, false}, {3, true}, {1000, false}} {
		r := must(newReading(Options{Parser: parser.Options{Catalog: must(catalog.Load())(t)}}))(t)
		r.pieceSize = 30_000
		u := r.newUnpacking(must(r.find([]string{folder}))(t)[0])
		for range c.steps {
			u.stepAhead()
		}
		if c.diskFull {
			writable := r.pages.file
			r.pages.file = must(os.Open(os.DevNull))(t)
			if u.stepAhead() {
				t.Error("it went on although it could not write")
			}
			check(t, r.pages.file.Close())
			r.pages.file = writable
		}
		got := must(io.ReadAll(must(u.begin(false))(t)))(t)
		if string(got) != want || u.stepAhead() || r.pages.inUse() != 0 {
			t.Errorf("%+v: got %d of %d bytes, and %d are left on disk", c, len(got), len(want), r.pages.inUse())
		}
		r.pages.close()
	}
}

func TestOnlyTheNextLogsAreUnpackedAhead(t *testing.T) {
	files := map[string]string{}
	for i := range 4 {
		files[fmt.Sprint("log", i)] = packed(t, "xz", ticks(100*i, 100*i+100, 1))
	}
	r := must(newReading(Options{Workers: 2, Parser: parser.Options{Catalog: must(catalog.Load())(t)}}))(t)
	defer r.pages.close()
	r.pieceSize, r.room = maxBlock, maxUnpacked
	inputs := must(r.find([]string{folderOf(t, files)}))(t)
	for _, in := range inputs {
		in.unpacking, in.compression = r.newUnpacking(in), &compression{slow: true}
	}
	ctx, stop := context.WithCancel(t.Context())
	r.unpackAhead(ctx, inputs)
	unpacked := func(in *input) bool {
		in.unpacking.mu.Lock()
		defer in.unpacking.mu.Unlock()
		return in.unpacking.end != nil
	}
	testenv.Eventually(t, "the first two logs to be unpacked", func() bool { return unpacked(inputs[0]) && unpacked(inputs[1]) })
	must(inputs[0].unpacking.begin(false))(t)
	testenv.Eventually(t, "the third log to be unpacked", func() bool { return unpacked(inputs[2]) })
	stop()
	r.helpers.Wait()
	if slices.ContainsFunc(inputs[3:], unpacked) {
		t.Error("more logs were unpacked ahead than there are workers")
	}
}
