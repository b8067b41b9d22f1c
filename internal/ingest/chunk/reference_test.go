package chunk

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tinylib/msgp/msgp"
	"github.com/vmihailenco/msgpack/v5"

	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

// realChunks returns what Fluent Bit's tail makes of a real console log, without and with Path_Key and Offset_Key.
// The file output's msgpack format is the chunks as an output gets them.
func realChunks(t testing.TB) map[string][]byte {
	t.Helper()
	program, folder := testenv.FluentBit(t), t.TempDir()
	packed, err := os.ReadFile(testenv.Shared(t, "data/cray-real/console-c0-0c0s3n2.gz"))
	testenv.Must(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	testenv.Must(t, err)
	text, err := io.ReadAll(unpacked)
	testenv.Must(t, err)
	log := filepath.Join(folder, "console")
	testenv.Must(t, os.WriteFile(log, text, 0o600))

	chunks := map[string][]byte{}
	for name, keys := range map[string][]string{"plain": nil, "positioned": {"-p", "path_key=path", "-p", "offset_key=offset"}} {
		tail := []string{"-f", "0.1", "-i", "tail", "-p", "path=" + log, "-p", "read_from_head=on", "-p", "exit_on_eof=on"}
		file := []string{"-o", "file", "-p", "format=msgpack", "-p", "path=" + folder, "-p", "file=" + name}
		if output, err := exec.CommandContext(t.Context(), program, slices.Concat(tail, keys, file)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		chunks[name], err = os.ReadFile(filepath.Join(folder, name))
		testenv.Must(t, err)
		if len(chunks[name]) < len(text) {
			t.Fatalf("%d bytes of log gave only %d of chunks", len(text), len(chunks[name]))
		}
	}
	return chunks
}

// reference reads tail's entries with vmihailenco/msgpack at its fastest: a token at a time, with no reflection,
// no map and no copy of a string.
type reference struct {
	*msgpack.Decoder
	data   []byte
	reader bytes.Reader
	err    error

	time      stamp.Time
	log, path string
	offset    uint64
}

func newReference(data []byte) *reference {
	r := &reference{data: data}
	r.reader.Reset(data)
	r.Decoder = msgpack.NewDecoder(&r.reader)
	return r
}

func (r *reference) length(n int, err error) int {
	if err != nil {
		r.err = err
	}
	return n
}

func (r *reference) inPlace(size int) []byte {
	end, _ := r.reader.Seek(int64(size), io.SeekCurrent)
	return r.data[int(end)-size : end]
}

func (r *reference) text() string { return msgp.UnsafeString(r.inPlace(r.length(r.DecodeBytesLen()))) }

func (r *reference) next() bool {
	if r.reader.Len() == 0 {
		return false
	}
	r.length(r.DecodeArrayLen())
	r.length(r.DecodeArrayLen())
	_, size, err := r.DecodeExtHeader()
	at := r.inPlace(r.length(size, err))
	r.time = stamp.Time(binary.BigEndian.Uint32(at))*1e6 + stamp.Time(binary.BigEndian.Uint32(at[4:])/1e3)
	r.length(r.DecodeMapLen()) // tail gives no metadata
	for left := r.length(r.DecodeMapLen()); left > 0 && r.err == nil; left-- {
		switch r.text() {
		case "log":
			r.log = r.text()
		case "path":
			r.path = r.text()
		case "offset":
			r.offset, r.err = r.DecodeUint64()
		default:
			r.err = r.Skip()
		}
	}
	return r.err == nil
}

func TestRealChunksReadAsTheReferenceReadsThem(t *testing.T) {
	for name, entries := range realChunks(t) {
		c := NewDecoder(noParser{}).Decode("tag", entries, arrival)
		want, count := newReference(entries), 0
		for ; want.next() && count < len(c.Records); count++ {
			got, origin := c.Records[count], c.Origins[count]
			if got.Time != want.time || got.Message != want.log || origin.File != want.path || origin.Offset != want.offset {
				t.Fatalf("%s: record %d is %+v from %+v, want %q at %s from %s:%d", name, count, got, origin, want.log, want.time, want.path, want.offset)
			}
		}
		if want.err != nil || want.reader.Len() > 0 || count != len(c.Records) {
			t.Errorf("%s: got %d records; the reference read %d and ended with %v", name, len(c.Records), count, want.err)
		}
	}
}

func TestFieldsThatTheReferenceWroteAreKept(t *testing.T) {
	fields := map[string]any{
		"small": 7, "negative": -70000, "large": uint64(1) << 40, "fraction": 0.25, "on": true, "none": nil,
		"long": string(bytes.Repeat([]byte("é"), 40000)), "nested": map[string]any{"list": []any{1, "two", map[string]any{}}},
	}
	text, err := json.Marshal(fields)
	testenv.Must(t, err)
	fields["log"] = consoleLine
	entry, err := msgpack.Marshal([]any{1461481200, fields})
	testenv.Must(t, err)
	var got, want map[string]any
	testenv.Must(t, json.Unmarshal(text, &want))
	testenv.Must(t, json.Unmarshal([]byte("{"+decode(t, "tag", string(entry), 1).Records[0].Extra+"}"), &got))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkLibraries times the one step that depends on the library: taking entries apart.
func BenchmarkLibraries(b *testing.B) {
	for name, entries := range realChunks(b) {
		run := func(library string, read func() (records int, err error)) {
			b.Run(name+"/"+library, func(b *testing.B) {
				var all int
				for b.Loop() {
					records, err := read()
					testenv.Must(b, err)
					all += records
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(all), "ns/record")
			})
		}
		run("tinylib", func() (records int, err error) {
			var e entry
			for data := entries; len(data) > 0 && err == nil; records++ {
				data, err = e.read(data)
			}
			return records, err
		})
		run("vmihailenco", func() (records int, err error) {
			r := newReference(entries)
			for r.next() {
				records++
			}
			return records, r.err
		})
	}
}
