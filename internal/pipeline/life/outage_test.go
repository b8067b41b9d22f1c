package life

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"forewarn/parser/stamp"
)

// scattered returns failures of different nodes at random times in a period.
func scattered(count int, from, length time.Duration) (failures []Failure) {
	random := rand.New(rand.NewPCG(uint64(count), 0))
	for i := range count {
		at := stamp.Time(1e15).Add(from + time.Duration(random.Int64N(int64(length))))
		failures = append(failures, Failure{Time: at, Node: fmt.Sprint(from, "-", i)})
	}
	return failures
}

func TestAnOutageIsJudgedAgainstItsMachine(t *testing.T) {
	ordinary, cabinet := scattered(780, 0, time.Hour), scattered(256, 30*time.Minute, time.Minute)
	for name, c := range map[string]struct {
		failures                          []Failure
		nodes, outages, fewest, mostAlone int
	}{
		"a huge machine's ordinary hour":    {ordinary, 300_000, 0, 780, 780},
		"its quieter hours":                 {scattered(780, 0, 4*time.Hour), 300_000, 0, 780, 780},
		"a cabinet in that hour":            {slices.Concat(ordinary, cabinet), 300_000, 1, 680, 780},
		"nothing but a cabinet":             {cabinet, 300_000, 1, 0, 0},
		"a dozen of a huge, quiet machine":  {scattered(12, 0, time.Minute), 300_000, 1, 0, 0},
		"all of it, over an hour":           {scattered(30_000, 0, time.Hour), 30_000, 1, 0, 0},
		"most of a small cluster":           {scattered(6, 0, time.Minute), 8, 1, 0, 0},
		"as many of a larger one":           {scattered(6, 0, time.Minute), 64, 0, 6, 6},
		"a blade that is all the log shows": {scattered(4, 0, time.Minute), 4, 0, 4, 4},
	} {
		isolated, outages := SplitOutages(c.failures, c.nodes)
		if len(outages) != c.outages || len(isolated) < c.fewest || len(isolated) > c.mostAlone {
			t.Errorf("%s: %d outages and %d isolated failures", name, len(outages), len(isolated))
		}
	}
}

func TestBatchesLeaveNoPartOfAnOutageTooSmallToBeOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var failures []Failure
	sizes := map[stamp.Time]int{}
	for at := range stamp.Time(60) {
		sizes[at] = 1 + random.IntN([]int{3, 1500, 10_000}[random.IntN(3)])
		failures = append(failures, slices.Repeat([]Failure{{Time: at}}, sizes[at])...)
	}
	total := 0
	for batch := range Batches(failures) {
		parts := map[stamp.Time]int{}
		for _, f := range batch {
			parts[f.Time]++
		}
		for at, part := range parts {
			if part < min(sizes[at], plainOutage) || len(batch) > 5*plainOutage {
				t.Fatalf("a batch of %d holds %d of the %d failures at %d", len(batch), part, sizes[at], at)
			}
		}
		total += len(batch)
	}
	if total != len(failures) {
		t.Errorf("the batches hold %d of %d failures", total, len(failures))
	}
}
