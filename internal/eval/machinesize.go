package eval

import (
	"forewarn/internal/pipeline"
	"forewarn/parser/nodename"
)

// sizeBits leaves a machine of 300,000 nodes short by under 4%.
const sizeBits = 1 << 22

// MachineSize counts the nodes that logged or were named, which is the size that an outage is judged against.
// It marks their keys, because a map is too slow for every line. The zero value is ready.
type MachineSize struct {
	Nodes int
	seen  *[sizeBits / 64]uint64
}

// Add takes the nodes of an output.
func (c *MachineSize) Add(out *pipeline.Output) {
	for i := range out.Events {
		event := &out.Events[i]
		if event.Node != nil {
			c.count(event.Node, event.Key)
		}
		for _, subject := range event.Subjects {
			c.Count(subject)
		}
	}
}

// Count takes one node.
func (c *MachineSize) Count(node *pipeline.Node) { c.count(node, node.Key) }

func (c *MachineSize) count(node *pipeline.Node, key uint32) {
	if c.seen == nil {
		c.seen = new([sizeBits / 64]uint64)
	}
	if word, bit := &c.seen[key%sizeBits/64], uint64(1)<<(key%64); *word&bit == 0 {
		if *word |= bit; !nodename.IsComponent(node.Name) {
			c.Nodes++
		}
	}
}
