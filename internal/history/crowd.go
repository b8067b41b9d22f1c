package history

import (
	"slices"

	"forewarn/parser/stamp"
)

const (
	crowdSeconds = 300
	crowdSeats   = 32
	// MaxCrowd is where the count saturates. It leaves spare seats, so that a stray line changes no count.
	MaxCrowd = 24
)

// Crowd knows which nodes last logged one phrase. It tells one sick node from a machine-wide storm.
type Crowd struct {
	nodes   [crowdSeats]uint32
	seconds [crowdSeats]uint32
	next    uint8 // the seat that the next newcomer takes
}

// Join records that a node logged the phrase, and returns how many others did within five minutes.
// node is any number that tells nodes apart.
func (c *Crowd) Join(node uint32, at stamp.Time) uint8 {
	now := uint32(at / 1e6)
	seat, others := -1, uint8(0)
	for i := range crowdSeats {
		// Unsigned wrap-around turns "within crowdSeconds either way" into one comparison.
		if c.seconds[i]-now+crowdSeconds > 2*crowdSeconds {
			continue
		}
		if c.nodes[i] == node {
			seat = i
		} else {
			others++
		}
	}
	if seat < 0 {
		seat = int(c.next)
		c.next = (c.next + 1) % crowdSeats
	}
	c.nodes[seat], c.seconds[seat] = node, now
	return min(others, MaxCrowd)
}

// Recall is Join for stored lines, which come in no order: it keeps the latest.
func (c *Crowd) Recall(node uint32, at stamp.Time) {
	now := uint32(at / 1e6)
	oldest := 0
	for i := range crowdSeats {
		if c.nodes[i] == node {
			oldest = i
			break
		}
		if c.seconds[i] < c.seconds[oldest] {
			oldest = i
		}
	}
	if c.seconds[oldest] < now {
		c.nodes[oldest], c.seconds[oldest] = node, now
	}
	// The next newcomer must take the stalest seat.
	c.next = uint8(slices.Index(c.seconds[:], slices.Min(c.seconds[:])))
}
