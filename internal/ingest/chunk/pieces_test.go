package chunk

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/limits"
)

func TestPiecesDecodeAsTheWholeWould(t *testing.T) {
	const groupStart, groupEnd = "\x92\x92\xff\x80\x80", "\x92\x92\xfe\x80\x80"
	long := entryOf("log", strings.Repeat("x", 100_000))
	giant := entryOf("log", strings.Repeat("x", limits.PieceBytes+1))
	for name, test := range map[string]struct {
		entries                      string
		pieces, records, undecodable int
	}{
		"empty":        {"", 1, 0, 0},
		"ordinary":     {strings.Repeat(entryOf("log", consoleLine), 100), 1, 100, 0},
		"many bytes":   {strings.Repeat(long, 100), 3, 100, 0},
		"many records": {strings.Repeat("\x92\x05\x80", limits.PieceEntries+1), 2, limits.PieceEntries + 1, 0},
		"a group":      {groupStart + strings.Repeat(long, 50) + groupEnd, 2, 50, 0},
		"a giant":      {long + giant + long, 3, 3, 0},
		"damage":       {strings.Repeat(long, 50) + "\xc1" + strings.Repeat(long, 50), 3, 51, 1},
		"cut short":    {strings.Repeat(long, 50) + long[:500], 2, 51, 1},
		"empty arrays": {strings.Repeat("\x90", 1<<20) + long, 1, straysApart + 33, straysApart + 32},
	} {
		d := newDecoder(t)
		var joined []byte
		var pieces, records, undecodable int
		for number, piece := range Pieces([]byte(test.entries)) {
			c := d.Decode("tag", piece, arrival)
			if number != pieces || len(piece) > limits.PieceBytes && len(c.Records) > 1 {
				t.Fatalf("%s: piece %d has %d bytes, and gave %d records", name, number, len(piece), len(c.Records))
			}
			joined, pieces = append(joined, piece...), pieces+1
			records, undecodable = records+len(c.Records), undecodable+c.Undecodable
		}
		if pieces != test.pieces || records != test.records || undecodable != test.undecodable || !bytes.Equal(joined, []byte(test.entries)) {
			t.Errorf("%s: %d pieces of %d bytes in all, with %d records, %d undecodable", name, pieces, len(joined), records, undecodable)
		}
	}
}

func TestAMapOfTooManyKeysIsKeptAsBase64(t *testing.T) {
	wide := msgp.AppendMapHeader(nil, limits.Fields+1)
	wide = append(wide, strings.Repeat("\xa0\x01", limits.Fields+1)...)
	c := decode(t, "tag", entryOf("log", consoleLine, "wide", raw(wide)), 1)
	if want := `"wide":"` + base64.StdEncoding.EncodeToString(wide) + `"`; c.Records[0].Extra != want {
		t.Errorf("got %.80s", c.Records[0].Extra)
	}
}
