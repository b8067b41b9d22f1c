package pipeline

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"forewarn/internal/base/varint"
)

// stateVersion is the first byte of stored node state. The crowds, the machine and the twins follow, then a count and that
// many nodes. Format 1 had only the crowds before its nodes. Phrases go by their ids, so state outlives a change of model.
const stateVersion = 2

// usualNodeBytes bounds the room that is made for a node on the evidence of others.
const usualNodeBytes = 512

// AppendState appends the state of every node.
func (p *Pipeline) AppendState(buf []byte) []byte {
	nodes := make([]*Node, 0, len(p.nodes.byName))
	for _, node := range p.nodes.byName {
		if node.unsaved = 0; !p.superseded(node) || node.alerted() {
			nodes = append(nodes, node)
		}
	}
	return p.appendState(buf, nodes, true)
}

// AppendChanges appends what has changed since the last call of this or AppendState.
func (p *Pipeline) AppendChanges(buf []byte) []byte {
	return p.appendState(buf, p.nodes.changed, false)
}

func (p *Pipeline) appendState(buf []byte, nodes []*Node, whole bool) []byte {
	buf = p.crowds().appendTo(append(buf, stateVersion), whole)
	buf = p.twins.appendTo(varint.AppendText(buf, p.nodes.machine.Append(nil, whole)), whole)
	buf = binary.AppendVarint(buf, int64(len(nodes)))
	const sampled = 1 << 10
	start := len(buf)
	for i, node := range nodes {
		if i == sampled { // growing by steps would leave several times a large machine's state in garbage
			buf = slices.Grow(buf, min((len(buf)-start)/sampled+16, usualNodeBytes)*(len(nodes)-sampled))
		}
		prefetchStored(nodes[i:])
		buf = node.appendTo(buf, whole)
	}
	p.nodes.changed = p.nodes.changed[:0]
	return buf
}

// Restore takes up what AppendState wrote, and then what each later AppendChanges wrote, in order. Rejoin must follow the last.
func (p *Pipeline) Restore(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	version := data[0]
	if version < 1 || version > stateVersion {
		return fmt.Errorf("the node state has format %d and this release reads up to format %d; use the release that wrote it", version, stateVersion)
	}
	in := varint.Reader{Rest: data[1:]}
	whole := p.crowds().restore(in.Text()) && (version == 1 || p.nodes.machine.Restore(in.Text()) && p.twins.restore(in.Text()))
	nodes := in.Number()
	if in.Short || !whole {
		return errors.New("the node state is damaged: it ends before its nodes")
	}
	for range nodes {
		if err := p.restoreNode(&in, version); err != nil {
			return fmt.Errorf("the node state is damaged: %w", err)
		}
	}
	return nil
}
