package scheduler

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/parser/nodename"
	"forewarn/parser/nodeset"
)

// State is what matters to us of a node's state.
type State uint8

const (
	Unsettled State = iota // rebooting, in maintenance, or in a state that this release does not know
	InService
	Drained // or draining
	Down
)

// Node is one node that the scheduler listed.
type Node struct {
	name  string
	State State
	Ours  bool // Forewarn drained it
	Jobs  []alert.Job
}

// Name is the scheduler's own name for the node.
func (n Node) Name() string { return n.name }

// Cluster is the result of one poll, and does not change once that is over. The zero Cluster knows nothing.
type Cluster struct {
	Polled    time.Time
	nodes     map[string]Node // by nodeset.Key
	ambiguous map[string]bool // keys that two nodes share

	// Pairs are the nids whose cname or xname the scheduler knows.
	Pairs nodename.Pairs

	Reservations []Reservation   // added by Reserve
	reserved     []nodeset.Set   // the nodes of each
	maintained   map[string]bool // by nodeset.Key; added by SeeMaintenance

	// Hidden says what the scheduler keeps from this user, and the cure.
	Hidden string
	// OwnDrainsOnly says that a node which another agent drained is not listed as Ours.
	OwnDrainsOnly bool
}

// NewCluster returns a cluster for a poll to fill.
func NewCluster(polled time.Time) *Cluster {
	return &Cluster{Polled: polled, nodes: map[string]Node{}, ambiguous: map[string]bool{}}
}

// AddNode passes over a node that is listed again.
func (c *Cluster) AddNode(name string, state State, ours bool) {
	key := nodeset.Key(name)
	if known, listed := c.nodes[key]; !listed {
		c.nodes[key] = Node{name: name, State: state, Ours: ours}
	} else if known.name != name {
		c.ambiguous[key] = true
	}
}

// AddJob notes a job on each of its nodes that is listed.
func (c *Cluster) AddJob(job alert.Job, names []string) {
	for _, name := range names {
		key := nodeset.Key(name)
		if node, listed := c.nodes[key]; listed {
			node.Jobs = append(node.Jobs, job)
			c.nodes[key] = node
		}
	}
}

// Find returns the node that has one of these names, or the nid that the scheduler pairs with one.
func (c *Cluster) Find(names []string) (Node, bool) {
	for _, name := range names {
		if nid, paired := c.Pairs.NID(name); paired {
			names = append(slices.Clip(names), fmt.Sprint("nid", nid))
		}
	}
	for _, name := range names {
		key := nodeset.Key(name)
		if node, listed := c.nodes[key]; listed && !c.ambiguous[key] {
			return node, true
		}
	}
	return Node{}, false
}

// Nodes yields every node, in no order.
func (c *Cluster) Nodes() iter.Seq[Node] { return maps.Values(c.nodes) }

// Size returns how many nodes there are, and how many of them Forewarn has drained and nobody has resumed.
func (c *Cluster) Size() (nodes, ours int) {
	for _, node := range c.nodes {
		if node.Ours {
			ours++
		}
	}
	return len(c.nodes), ours
}
