package life

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"time"

	"forewarn/parser/stamp"
)

// Outage is many nodes going down together, which says nothing about any one of them.
type Outage struct {
	Start, End stamp.Time
	Failures   []Failure // in time order
}

// Nodes returns how many different nodes went down.
func (o Outage) Nodes() int {
	names := map[string]bool{}
	for _, f := range o.Failures {
		names[f.Node] = true
	}
	return len(names)
}

// On most machines an outage is at least OutageNodes failures within OutageWindow: more than the two blades' worth
// that one fault commonly takes down.
const (
	OutageNodes  = 10
	OutageWindow = 2 * time.Minute
)

const (
	// On a small machine, most of its nodes are an outage, if they are more than one blade holds.
	fewestInOutage = 5
	// The usual rate is read from so many windows on each side.
	usualWindows = 8
	// No machine loses more than one in so many nodes in each window as a matter of course.
	nodesPerUsualFailure = 2000
	// usualSpread is how many standard deviations above its mean chance may take a count.
	usualSpread = 6
)

// SplitOutages sorts the failures of a machine of so many nodes by time, and sets apart those that came in crowds.
// nodes is zero where unknown. It does not change its argument.
func SplitOutages(failures []Failure, nodes int) (isolated []Failure, outages []Outage) {
	sorted := slices.SortedStableFunc(slices.Values(failures), func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Node, b.Node))
	})
	for i := 0; i < len(sorted); {
		end := i
		for first := i; first <= end; first++ {
			last := first + crowdAt(sorted, sorted[first].Time, nodes) - 1
			if last < len(sorted) && sorted[last].Time.Sub(sorted[first].Time) <= OutageWindow {
				end = max(end, last)
			}
		}
		if end == i {
			isolated = append(isolated, sorted[i])
		} else {
			outages = append(outages, Outage{Start: sorted[i].Time, End: sorted[end].Time, Failures: sorted[i : end+1 : end+1]})
		}
		i = end + 1
	}
	return isolated, outages
}

// plainOutage is more failures at one moment than any machine loses as a matter of course.
const plainOutage = 1 << 10

// Batches cuts a flood of failures into runs of a few thousand, for a reader who makes room after each.
// The failures of one moment are cut only so that each part is plainly an outage.
func Batches(failures []Failure) iter.Seq[[]Failure] {
	return func(yield func([]Failure) bool) {
		for len(failures) > 0 {
			end := min(4*plainOutage, len(failures))
			at, after := failures[end-1].Time, 0
			for after < plainOutage && end+after < len(failures) && failures[end+after].Time == at {
				after++
			}
			if after < plainOutage {
				end += after
			} else if failures[end-plainOutage].Time != at {
				end = slices.IndexFunc(failures[end-plainOutage:], func(f Failure) bool { return f.Time == at }) + end - plainOutage
			}
			if !yield(failures[:end]) {
				return
			}
			failures = failures[end:]
		}
	}
}

// crowdAt returns how many failures make an outage of the window that begins at a time.
func crowdAt(sorted []Failure, at stamp.Time, nodes int) int {
	if nodes == 0 {
		return OutageNodes
	}
	usual := nodes / nodesPerUsualFailure
	if usual > 0 { // the busier side counts, since the logs may begin or end on the other
		usual = min(usual, max(usualCount(sorted, at.Add(-usualWindows*OutageWindow)), usualCount(sorted, at.Add(OutageWindow))))
	}
	return min(OutageNodes, max(nodes/2+1, fewestInOutage)) + usual + int(usualSpread*math.Sqrt(float64(usual)))
}

// usualCount is the median of the failures in each of the windows from a time on, which a short outage does not move.
func usualCount(sorted []Failure, from stamp.Time) int {
	before := func(window int) int {
		edge := from.Add(time.Duration(window) * OutageWindow)
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].Time >= edge })
	}
	var counts [usualWindows]int
	for i := range counts {
		counts[i] = before(i+1) - before(i)
	}
	slices.Sort(counts[:])
	return counts[usualWindows/2]
}
