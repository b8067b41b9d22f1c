package kernel

import (
	"math"
	"slices"
	"testing"
)

func upTo(n int) (list []int) {
	for i := range n {
		list = append(list, i+1)
	}
	return list
}

func TestSetsAgreeWithTheReference(t *testing.T) {
	if len(Supported()) == 0 {
		t.Skip("this CPU runs only the reference")
	}
	for _, s := range Supported() {
		t.Run(s.Name, func(t *testing.T) {
			if err := s.check(upTo(5*s.lanes), upTo(7)); err != nil {
				t.Error(err)
			}
			if err := s.check([]int{8 * s.lanes, 15*s.lanes + 1}, []int{1, 2, 17}); err != nil {
				t.Error(err)
			}
		})
	}
	if got, want := Best().Name, Supported()[0].Name; got != want {
		t.Errorf("the best set is %s, want %s", got, want)
	}
}

func TestFaultySetIsPassedOver(t *testing.T) {
	faulty, sound := Reference(), Reference()
	faulty.Map[Max] = faulty.Map[Min]
	if firstSound([]*Set{faulty, sound}) != sound {
		t.Error("the set after the faulty one was not chosen")
	}
	if firstSound([]*Set{faulty}) == faulty {
		t.Error("the faulty set was chosen")
	}
}

func TestFunctionsOverTheirWholeRange(t *testing.T) {
	var in []float32
	for x := float32(-100); x < 88; x += 0.037 {
		in = append(in, x)
	}
	for x := float32(1e-37); x < 1e37; x *= 1.37 {
		in = append(in, x, -x)
	}
	in = append(in, 0, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()))
	apply := func(s *Set, op Op, in []float32) []float32 {
		out := make([]float32, len(in))
		s.Map[op][BothVary](out, in, in, &Grid{Rows: 1, Cols: len(in)})
		return out
	}
	for _, s := range Supported() {
		for op := Copy; op < ops; op++ {
			got, want := apply(s, op, in), apply(Reference(), op, in)
			for i := range in {
				if !agree(float64(got[i]), float64(want[i])) {
					t.Fatalf("%s: operation %d of %v is %v, want %v", s.Name, op, in[i], got[i], want[i])
				}
				if alone := apply(s, op, in[i:i+1]); !slices.Equal(As[uint32](alone), As[uint32](got[i:i+1])) {
					t.Fatalf("%s: operation %d of %v is %v in a tail and %v in a vector", s.Name, op, in[i], alone[0], got[i])
				}
			}
		}
	}
}

func BenchmarkBest(b *testing.B) {
	for b.Loop() {
		Best()
	}
}
