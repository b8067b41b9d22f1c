package document

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"forewarn/parser/stamp"
	"forewarn/parser/wide"
)

// packAtRandom writes the same documents in both forms.
func packAtRandom(random *rand.Rand, p *Packed, fragments []Fragment, documents int) (want Batch) {
	text := func() string {
		if random.IntN(3000) == 0 {
			return strings.Repeat("long", maxLength/2)[random.IntN(2*maxLength-2):]
		}
		return strings.Repeat(fmt.Sprint(random.Uint64())[:random.IntN(9)], 1<<random.IntN(6))
	}
	var id ID
	for range documents {
		if serialOf(id[:]).next().put(&id); random.IntN(4) == 0 {
			id[random.IntN(len(id))]++
		}
		at := stamp.Time(random.Int64N(2e15))
		p.Begin(&id, at)
		line := fmt.Appendf(nil, `{"@timestamp":"%v"`, at)
		for range random.IntN(8) {
			switch f, own := &fragments[random.IntN(len(fragments))], text(); random.IntN(4) {
			case 0:
				p.Text, line = append(p.Text, own...), append(line, own...)
			case 1:
				f.Rewrite(func(b []byte) []byte { return append(b, own...) })
			default:
				p.Insert(f)
				line = append(line, f.text...)
			}
		}
		want.Add(id, at, line)
	}
	return want
}

// onEveryPath runs a test with the CPU's wide instructions, if it has them, and without.
func onEveryPath(test func()) {
	defer func(supported bool) { wide.Supported = supported }(wide.Supported)
	for _, wide.Supported = range []bool{wide.Supported, false} {
		test()
	}
}

func TestPackedDocumentsComeBackTheSame(t *testing.T) {
	random, fragments := rand.New(rand.NewPCG(1, 2)), make([]Fragment, 50)
	var packed [2]Packed
	var unpacker Unpacker
	for i, documents := range []int{1, 100, 3 * maxFragments, 100, 1} {
		p := &packed[i%2]
		p.Reset()
		want := packAtRandom(random, p, fragments, documents)
		stored := p.AppendTo(nil)
		onEveryPath(func() {
			var got Batch
			if !unpacker.UnpackStored(&got, stored) || !bytes.Equal(got.JSON, want.JSON) || !slices.Equal(got.Entries, want.Entries) {
				t.Errorf("%d documents came back otherwise", documents)
			}
		})
		if len(stored) != p.Size() || p.Len() != documents {
			t.Errorf("%d documents in %d bytes are measured as %d in %d", documents, len(stored), p.Len(), p.Size())
		}
	}
}

func FuzzUnpack(f *testing.F) {
	var p Packed
	packAtRandom(rand.New(rand.NewPCG(3, 4)), &p, make([]Fragment, 3), 5)
	for size := range p.Size() + 1 {
		f.Add(p.AppendTo(nil)[:size])
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		var results []string
		onEveryPath(func() {
			var got Batch
			if !new(Unpacker).UnpackStored(&got, stored) && len(got.JSON)+len(got.Entries) > 0 {
				t.Errorf("what is refused leaves %q", got.JSON)
			}
			results = append(results, string(got.JSON))
		})
		if results[0] != results[1] {
			t.Errorf("the paths differ: %q", results)
		}
	})
}
