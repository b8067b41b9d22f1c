package document

import (
	"math/rand/v2"
	"testing"

	"forewarn/parser/stamp"
)

func TestTimesAgreeWithTheTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Clock
	for range 20_000 {
		at := earliestTime + stamp.Time(random.Int64N(int64(latestTime-earliestTime)))
		for _, at := range []stamp.Time{at, min(at+3600e6, latestTime)} {
			if got, want := string(c.Append(nil, at)), `"`+at.String()+`"`; got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
