package backtest

import (
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
)

// nodeState holds together what a line reads of its node, since a backtest's time goes into waiting for memory.
type nodeState struct {
	recent   recentLines
	sequence sequence // of the events that the model reads
	tracks   [2]track // of each follower
}

// nodeStates is shared by the parts of a backtest, which ask for the same node in turn.
type nodeStates struct {
	byNode map[*pipeline.Node]*nodeState
	node   *pipeline.Node // the last that was asked for
	state  *nodeState

	soon    []*nodeState
	fetched int64 // keeps the compiler from dropping reads that only fill the cache
}

func newNodeStates() *nodeStates { return &nodeStates{byNode: map[*pipeline.Node]*nodeState{}} }

// find returns nil for a node that has no state yet.
func (n *nodeStates) find(node *pipeline.Node) *nodeState {
	if node != n.node {
		n.node, n.state = node, n.byNode[node]
	}
	return n.state
}

func (n *nodeStates) of(node *pipeline.Node) *nodeState {
	if n.find(node) == nil {
		n.state = new(nodeState)
		n.byNode[node] = n.state
	}
	return n.state
}

// prefetch reads what these events will. In short loops the processor waits for the memory of many nodes at once.
func (n *nodeStates) prefetch(events []pipeline.Event) {
	n.soon = n.soon[:0]
	for i := range events {
		if event := &events[i]; event.Verdict == life.Precursor {
			if n.fetched += int64(event.Node.Key); event.Scored || event.Label != catalog.Safe {
				if state := n.byNode[event.Node]; state != nil {
					n.soon = append(n.soon, state)
				}
			}
		}
	}
	for _, state := range n.soon {
		for i := range state.recent {
			n.fetched += int64(state.recent[i].last)
		}
		if runs := state.sequence.history.Runs(); len(runs) > 0 {
			n.fetched += int64(runs[len(runs)-1].Last)
		}
		for i := range state.tracks {
			if steps := state.tracks[i].steps; len(steps) > 0 {
				n.fetched += int64(steps[len(steps)-1].Time)
			}
		}
	}
}
