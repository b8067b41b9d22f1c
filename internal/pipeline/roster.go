package pipeline

import (
	"hash/maphash"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/internal/base/hashed"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// tidyLines is how many lines pass between two sweeps of old history. It spans several of Fluent Bit's chunks.
const tidyLines = 1 << 17

// timelineBudget is the memory up to which nodes keep their whole timelines, for feeds that are days apart.
const timelineBudget = 16 << 20

// roster finds nodes by any spelling of their names.
type roster struct {
	names     *nodename.Map
	byName    map[string]*Node
	bySpelled hashed.Table[Node]
	seed      maphash.Seed // of its keys; random, so that no name can be made to collide
	ahead     []*Node      // the speakers of the next records, where they are known
	lookahead [64]*Node
	changed   []*Node
	mergers   []merger // that are not complete yet
	unwatched uint64
	hearsay   int  // how many nodes are so
	overrun   bool // a notice found no room since the last sweep
	machine   life.Machine

	lines         int        // since the last sweep
	oldest        stamp.Time // among those lines
	timelineBytes int        // at that sweep
	outcomes      int        // likewise
}

func newRoster(names *nodename.Map) *roster {
	return &roster{names: names, byName: map[string]*Node{}, seed: maphash.MakeSeed(), oldest: math.MaxInt64}
}

func (r *roster) key(host string) uint64 { return maphash.String(r.seed, host) }

// find returns the node of a host that logs, or nil for no host.
func (r *roster) find(host string) *Node {
	node := r.spelled(host, true)
	if node != nil {
		r.hear(node)
	}
	return node
}

func (r *roster) hear(node *Node) {
	if node.heard = true; node.hearsay {
		r.setHearsay(node, false)
		r.touch(node)
	}
	if node.lines < math.MaxUint8 {
		node.lines++
	}
}

// spelled returns a host's node. It returns nil for an unknown host, unless add is set.
func (r *roster) spelled(host string, add bool) *Node {
	key := r.key(host)
	node := r.bySpelled.Get(key)
	if node == nil {
		if host == "" {
			return nil
		}
		name := r.names.Resolve(host)
		if node = r.byName[name]; node == nil && add {
			node = r.named(name)
		}
		if node == nil {
			return nil
		}
		if host == node.Name || r.bySpelled.Len() < MaxNodes && len(host) <= nodename.MaxLength {
			r.bySpelled.Put(key, node)
		}
	}
	node.heard = true
	return node
}

func (r *roster) named(name string) *Node {
	if node := r.byName[name]; node != nil {
		return node
	}
	if len(name) > nodename.MaxLength {
		r.unwatched++
		return nil
	}
	if len(r.byName) >= MaxNodes {
		r.makeRoom()
	}
	node := r.describe(strings.Clone(name))
	r.byName[node.Name] = node
	return node
}

func (r *roster) describe(name string) *Node {
	node := &Node{Name: name, NID: -1, Key: uint32(xxh3.HashString(name)), component: nodename.IsComponent(name)}
	node.Location, _ = nodename.Locate(name)
	if nid, ok := r.names.NID(name); ok {
		node.NID = nid
	}
	return node
}

// number makes a nid another name of host, and returns host's node if that is news.
func (r *roster) number(nid int, host string) *Node {
	if !r.names.Learn(nid, host) {
		return nil
	}
	node := r.spelled(host, true)
	if node == nil {
		return nil
	}
	node.NID, r.ahead = nid, nil
	r.touch(node)
	for _, name := range nidNames(nid) {
		r.bySpelled.Delete(r.key(name))
	}
	return node
}

// touch marks a node as needing to be stored again.
func (r *roster) touch(node *Node) { r.touchOnly(node, allParts) }

// touchOnly is touch for what happens to many lines.
func (r *roster) touchOnly(node *Node, changed parts) {
	if node.unsaved == 0 {
		r.changed = append(r.changed, node)
	}
	node.unsaved |= changed
}

// tidy now and then frees history and ended alerts that no line can reach. It goes by the oldest recent line,
// so neither a wild time nor a feed that runs ahead of another erases anything.
func (r *roster) tidy(at stamp.Time, m *model.Model) {
	r.oldest = min(r.oldest, at)
	if r.lines++; r.lines >= tidyLines {
		r.sweep(m)
	}
}

func (r *roster) sweep(m *model.Model) {
	stale := r.oldest
	if m != nil {
		stale = stale.Add(-m.Horizon())
	}
	if r.overrun {
		r.forget(func(node *Node) bool { return node.hearsay && !node.heard })
	}
	forgetful, lag := r.timelineBytes > timelineBudget, longestLag
	if r.outcomes > outcomeBudget {
		lag = 0
	}
	r.timelineBytes, r.outcomes = 0, 0
	for _, node := range r.byName {
		if forgetful {
			node.life.Forget(stale)
		}
		r.timelineBytes += node.life.Size()
		if node.risk = node.risk.forget(stale, node.predicted, lag); node.risk != nil {
			r.outcomes += len(node.risk.outcomes)
		}
		node.history.Forget(stale)
		node.troubles = node.troubles.forget(stale)
		if len(node.history.Runs()) == 0 {
			node.history = history.History{}
		}
		node.heard = false
	}
	r.lines, r.oldest, r.overrun = 0, math.MaxInt64, false
}

// Nodes returns how many hosts are followed. unwatched rises whenever a host is dropped from a full table,
// or a notice names more hosts than are followed.
func (p *Pipeline) Nodes() (followed int, unwatched uint64) {
	return len(p.nodes.byName), p.nodes.unwatched
}

// Aliases returns a node's other names, as the node maps and the logs have given them.
func (p *Pipeline) Aliases(node string) []string { return p.nodes.names.Aliases(node) }
