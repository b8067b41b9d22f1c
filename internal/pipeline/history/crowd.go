package history

import (
	"encoding/binary"

	"forewarn/internal/base/varint"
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
	// Unsigned wrap-around turns "within crowdSeconds either way" into one subtraction, whose sign counts without a branch.
	recent := func(seat int) int {
		return int((uint64(c.seconds[seat]-now+crowdSeconds) - (2*crowdSeconds + 1)) >> 63)
	}
	seat, others := -1, 0
	for i := 0; i < crowdSeats; i += 4 {
		others += recent(i) + recent(i+1) + recent(i+2) + recent(i+3)
	}
	for i := 0; i < crowdSeats && others > 0; i++ {
		if c.nodes[i] == node && recent(i) == 1 {
			seat, others = i, others-1
		}
	}
	if seat < 0 {
		seat = int(c.next)
		c.next = (c.next + 1) % crowdSeats
	}
	c.nodes[seat], c.seconds[seat] = node, now
	return uint8(min(others, MaxCrowd))
}

// Append appends what ReadCrowd reads.
func (c *Crowd) Append(buf []byte) []byte {
	for i := range crowdSeats {
		buf = binary.AppendVarint(binary.AppendVarint(buf, int64(c.nodes[i])), int64(c.seconds[i]))
	}
	return binary.AppendVarint(buf, int64(c.next))
}

// ReadCrowd reads a stored crowd.
func ReadCrowd(in *varint.Reader) (c Crowd) {
	for i := range crowdSeats {
		c.nodes[i], c.seconds[i] = uint32(in.Number()), uint32(in.Number())
	}
	c.next = uint8(in.Number()) % crowdSeats
	return c
}
