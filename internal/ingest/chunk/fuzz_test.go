package chunk

import (
	"bytes"
	"testing"

	"forewarn/internal/ingest/limits"
	"forewarn/test/testenv"
)

// The entries are repeated, which shows work that grows faster than a chunk.
func FuzzRepeatedEntries(f *testing.F) {
	f.Add([]byte(entryOf("log", consoleLine, "a.b", pack("c", 1))), uint16(9))
	f.Add([]byte(entryOf("log", "[2024-05-06T07:08:09.000] error: Nodes nid[00000-65535] not responding")), uint16(1500))
	f.Add([]byte("\x90\x92\x05\x80"), uint16(200))
	d := newDecoder(f)
	f.Fuzz(func(t *testing.T, entries []byte, times uint16) {
		entries = bytes.Repeat(entries, min(int(times), 1<<18/(len(entries)+1)))
		testenv.InProportion(t, len(entries), func() {
			left := len(entries)
			for _, piece := range Pieces(entries) {
				c := d.Decode("tag", piece, arrival)
				if left -= len(piece); len(c.Records) > 2*limits.PieceEntries {
					t.Fatalf("a piece of %d bytes gave %d records", len(piece), len(c.Records))
				}
			}
			if left != 0 {
				t.Errorf("%d bytes are in no piece", left)
			}
		})
	})
}
