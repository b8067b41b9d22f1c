package forward

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/limits"
)

// tally is a Handler that keeps no entries.
type tally struct {
	recorder
	bytes, largest int
	failing        int // the number of a piece that cannot be stored, from 1
}

func (t *tally) Store(_ string, entries []byte, chunkID string, _ bool) error {
	t.bytes, t.largest, t.chunkIDs = t.bytes+len(entries), max(t.largest, len(entries)), append(t.chunkIDs, chunkID)
	if len(t.chunkIDs) == t.failing {
		return errors.New("not stored")
	}
	return nil
}

// largeMessage sends a part so many times, in bin32 or, for Forward mode, as an array of so many entries.
func largeMessage(part []byte, times, entries int, with options) io.Reader {
	start := msgp.AppendBytesHeader([]byte("\x93\xa1t"), uint32(len(part)*times))
	if entries > 0 {
		start = msgp.AppendArrayHeader([]byte("\x93\xa1t"), uint32(entries*times))
	}
	parts := []io.Reader{bytes.NewReader(start)}
	for range times {
		parts = append(parts, bytes.NewReader(part))
	}
	return io.MultiReader(append(parts, bytes.NewReader(array(with)[1:]))...)
}

func TestALargeChunkIsTakenInPieces(t *testing.T) {
	const entries = 64
	part := bytes.Repeat(array(1.5, options{"log": strings.Repeat("x", 1<<14)}), entries)
	encoder, _ := zstd.NewWriter(nil)
	for name, test := range map[string]struct {
		part           []byte
		times, entries int
		with           options
	}{
		"packed":  {part, 256, 0, options{"chunk": "id"}},
		"forward": {part, 33, entries, options{"chunk": "id"}},
		"no ack":  {part, 9, 0, options{}},
		"gzip":    {gzipped(part), 65, 0, options{"chunk": "id", "compressed": "gzip"}},
		"zstd":    {encoder.EncodeAll(part, nil), 65, 0, options{"chunk": "id", "compressed": "zstd"}},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		conn, got := &script{sender: largeMessage(test.part, test.times, test.entries, test.with)}, new(tally)
		err := serve(conn, got)
		runtime.ReadMemStats(&after)
		distinct := slices.Compact(slices.Sorted(slices.Values(got.chunkIDs)))
		if err != nil || got.bytes != len(part)*test.times || got.largest > limits.PieceBytes || len(distinct) != len(got.chunkIDs) {
			t.Errorf("%s: got %v, %d bytes in pieces of up to %d, named %q", name, err, got.bytes, got.largest, got.chunkIDs)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 48<<20 || (name != "no ack") != bytes.Equal(conn.replies.Bytes(), ack("id")) {
			t.Errorf("%s: allocated %d MiB, and replied %q", name, used>>20, conn.replies.Bytes())
		}
		if name == "packed" {
			continue
		}
		conn, again := &script{sender: largeMessage(test.part, test.times, test.entries, test.with)}, &tally{failing: 2}
		if err := serve(conn, again); err == nil && len(again.refused) == 0 || conn.replies.Len() > 0 || !slices.Equal(again.chunkIDs, got.chunkIDs) {
			t.Errorf("%s: sent again with a piece failing, got %v, the reply %q and the names %q", name, err, conn.replies.Bytes(), again.chunkIDs)
		}
	}
}

func TestNothingIsStoredOfALargeChunkThatIsRefused(t *testing.T) {
	packed := bytes.Repeat(gzipped(array(1, options{"log": make([]byte, 1<<20)})), 20)
	got := new(tally)
	if err := serve(&script{sender: largeMessage(packed[:len(packed)-4], 1, 0, options{"chunk": "id", "compressed": "gzip"})}, got); err == nil || got.bytes > 0 {
		t.Errorf("damaged at its end: got %v and %d bytes", err, got.bytes)
	}
	start := msgp.AppendBytesHeader([]byte("\x93\xa1t"), limits.ForwardBytes+1)
	if err := serve(&script{sender: bytes.NewReader(start)}, got); !errors.Is(err, bounded.ErrTooLarge) {
		t.Errorf("announced past the limit: got %v", err)
	}
}
