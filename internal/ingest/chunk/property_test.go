package chunk

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/limits"
)

func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{
		"log", "message", "host", "pri", "time", "path", "offset", "a", "a.b", "a.b.c", "a_2", ".", " ", "", "\xff", "\xfe", "_id", "\"\n",
		consoleLine, []byte{0, 200}, 0, -7, uint64(math.MaxUint64), 1.5, math.NaN(), float32(1e30), true, nil, raw("\xd4\x07\x01"),
	}
	switch choice := random.IntN(8); {
	case choice == 0 && depth < 14:
		return pack(randomItems(random, depth+1)...)
	case choice == 1 && depth < 14:
		return "\x92" + pack(randomValue(random, depth+1), randomValue(random, depth+1))[1:]
	}
	return scalars[random.IntN(len(scalars))]
}

func randomItems(random *rand.Rand, depth int) []any {
	items := make([]any, 2*random.IntN(max(3, 60>>(4*depth))))
	for i := range items {
		items[i] = randomValue(random, depth)
	}
	return items
}

func TestRandomRecordsGiveDocumentsThatAStoreTakes(t *testing.T) {
	random, d := rand.New(rand.NewPCG(1, 2)), newDecoder(t)
	for range 2000 {
		items := randomItems(random, 0)
		entries := []byte(entryOf(items...))
		half := len(entries)
		if len(items) > 0 {
			items[random.IntN(len(items))] = randomValue(random, 0)
		}
		entries = append(entries, entryOf(items...)...)
		c := checkChunk(t, d, entries)
		if len(c.Records) != 2 || c.Undecodable != 0 {
			t.Fatalf("%q gave %+v", entries, c)
		}
		// What the decoder keeps from one record to the next must not show in the result.
		if want, got := checkChunk(t, NewDecoder(d.parser), entries[half:]).Records[0], c.Records[1]; got.Extra != want.Extra || got.Original != want.Original {
			t.Fatalf("%q gave %+v, and its second entry alone %+v", entries, got, want)
		}
		entries[random.IntN(len(entries))] = byte(random.Uint32())
		checkChunk(t, d, entries[:random.IntN(len(entries)+1)])
	}
}

func FuzzDecode(f *testing.F) {
	random, d := rand.New(rand.NewPCG(3, 4)), newDecoder(f)
	for range 8 {
		f.Add([]byte(entryOf(randomItems(random, 1)...) + entryOf("log", consoleLine, "path", "p", "offset", 1)))
	}
	f.Fuzz(func(t *testing.T, entries []byte) { checkChunk(t, d, entries) })
}

func checkChunk(t *testing.T, d *Decoder, entries []byte) *Chunk {
	t.Helper()
	c := d.Decode("tag", entries, arrival)
	if len(c.Origins) != len(c.Records) {
		t.Fatalf("%q gave %+v", entries, c)
	}
	for _, r := range c.Records {
		for i, members := range []string{r.Extra, r.Original} {
			object := "{" + members + "}"
			if !utf8.ValidString(object) || !json.Valid([]byte(object)) {
				t.Fatalf("%q gave the invalid JSON %s", entries, object)
			}
			for _, key := range checkKeys(t, json.NewDecoder(strings.NewReader(object))) {
				if i == 0 && (document.Reserved(key) || key == "_id") {
					t.Fatalf("%q is at the top level of %s", key, object)
				}
			}
		}
	}
	return c
}

// checkKeys reads one value, and returns its keys if it is an object.
func checkKeys(t *testing.T, in *json.Decoder) (keys []string) {
	t.Helper()
	opening, _ := in.Token()
	if _, nested := opening.(json.Delim); !nested {
		return nil
	}
	for in.More() {
		if opening == json.Delim('{') {
			token, _ := in.Token()
			key := token.(string)
			for _, other := range keys {
				if strings.HasPrefix(key+".", other+".") || strings.HasPrefix(other+".", key+".") {
					t.Fatalf("the keys %q and %q collide", key, other)
				}
			}
			if strings.Contains("."+strings.ReplaceAll(key, " ", "")+".", "..") {
				t.Fatalf("the key %q has a blank part", key)
			}
			keys = append(keys, key)
		}
		checkKeys(t, in)
	}
	_, _ = in.Token()
	return keys
}

func TestMeterAgreesWithTheLibraryHoweverDataArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var meter Meter
	for range 300 {
		value := []byte(pack(randomItems(random, 0)...))
		if rest, err := msgp.Skip(value); err != nil || len(rest) > 0 {
			t.Fatalf("%q is not one value", value)
		}
		for have := 0; have < len(value); have += 1 + random.IntN(9) {
			if _, err := meter.Measure(value[:have]); !errors.Is(err, ErrShort) {
				t.Fatalf("%d bytes of %q gave %v", have, value, err)
			}
		}
		if size, err := meter.Measure(append(value, "more"...)); size != len(value) || err != nil {
			t.Fatalf("%q measured %d with error %v", value, size, err)
		}
	}
}

func TestMeasureRefusals(t *testing.T) {
	for data, want := range map[string]error{
		strings.Repeat("\x91", limits.Nesting) + "\x01":   nil,
		strings.Repeat("\x91", limits.Nesting+1) + "\x01": ErrTooDeep,
		"\x91\xc1":             ErrCorrupt,
		"\xdf\xff\xff\xff\xff": ErrShort,
	} {
		if _, err := new(Meter).Measure([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", data, err, want)
		}
	}
}
