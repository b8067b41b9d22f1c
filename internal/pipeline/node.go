package pipeline

import (
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// tidyLines is how many lines pass between two sweeps of old history. It spans several of Fluent Bit's chunks.
const tidyLines = 1 << 17

// timelineBudget is the memory up to which nodes keep their whole timelines, for feeds that are days apart.
const timelineBudget = 16 << 20

// Node is one host that logs.
type Node struct {
	Name     string
	Location nodename.Location // its Cabinet is empty where the name tells no place
	NID      int               // -1 where unknown
	Key      uint32            // tells nodes apart in a crowd

	component bool // a blade, router or the like: it logs, but is no node that could fail
	changed   bool
	runsJobs  bool  // so users can log as it
	heard     bool  // since the last sweep
	hearsay   bool  // only notices have named it
	lines     uint8 // that it has logged, as far as this counts
	life      life.Timeline
	history   history.History
	predicted stamp.Time
	outlook   model.Prediction // as of predicted
	alert     *alert.Alert     // the latest, ended or not
	alertFeed parser.Format    // of the line that raised it
	earlier   []alert.Episode  // of the alerts before it, which late lines may still belong to
	troubles  *troubles        // nil for most nodes
}

// alertOf returns the node's latest alert of a kind, or nil.
func (n *Node) alertOf(kind alert.Kind) *alert.Alert {
	if kind != alert.Declining {
		return n.alert
	} else if n.troubles != nil {
		return n.troubles.alert
	}
	return nil
}

// feedOf returns the format of the line that raised one of the node's latest alerts.
func (n *Node) feedOf(a *alert.Alert) parser.Format {
	if a.Kind == alert.Declining {
		return n.troubles.alertFeed
	}
	return n.alertFeed
}

// roster finds nodes by any spelling of their names.
type roster struct {
	names     *nodename.Map
	byName    map[string]*Node
	bySpelled map[string]*Node
	changed   []*Node
	mergers   []merger // that are not complete yet
	unwatched uint64
	hearsay   int  // how many nodes are so
	overrun   bool // a notice found no room since the last sweep
	machine   life.Machine

	lines         int        // since the last sweep
	oldest        stamp.Time // among those lines
	timelineBytes int        // at that sweep
}

func newRoster(names *nodename.Map) *roster {
	return &roster{names: names, byName: map[string]*Node{}, bySpelled: map[string]*Node{}, oldest: math.MaxInt64}
}

// find returns the node of a host that logs, or nil for no host.
func (r *roster) find(host string) *Node {
	node := r.spelled(host, true)
	if node == nil {
		return nil
	}
	if node.hearsay {
		r.setHearsay(node, false)
		r.touch(node)
	}
	if node.lines < math.MaxUint8 {
		node.lines++
	}
	return node
}

// spelled returns a host's node. It returns nil for an unknown host, unless add is set.
func (r *roster) spelled(host string, add bool) *Node {
	node := r.bySpelled[host]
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
		if host == node.Name {
			r.bySpelled[node.Name] = node
		} else if len(r.bySpelled) < MaxNodes && len(host) <= nodename.MaxLength {
			r.bySpelled[strings.Clone(host)] = node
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

// learn makes a nid another name of host.
func (r *roster) learn(nid int, host string) {
	if !r.names.Learn(nid, host) {
		return
	}
	node := r.spelled(host, true)
	if node == nil {
		return
	}
	node.NID = nid
	r.touch(node)
	for _, name := range nidNames(nid) {
		delete(r.bySpelled, name)
		if twin := r.byName[name]; twin != nil && twin != node {
			r.machine.Merge(node.Name, &node.life, &twin.life)
			r.touch(twin)
			r.mergers = append(r.mergers, merger{node, twin})
		}
	}
}

// touch marks a node as needing to be stored again.
func (r *roster) touch(node *Node) {
	if !node.changed {
		node.changed = true
		r.changed = append(r.changed, node)
	}
}

// tidy now and then frees history and ended alerts that no line can reach. It goes by the oldest recent line,
// so neither a wild time nor a feed that runs ahead of another erases anything.
func (r *roster) tidy(at stamp.Time, m *model.Model) {
	r.oldest = min(r.oldest, at)
	if r.lines++; r.lines < tidyLines {
		return
	}
	stale := r.oldest
	if m != nil {
		stale = stale.Add(-m.Horizon())
	}
	if r.overrun {
		r.forget(func(node *Node) bool { return node.hearsay && !node.heard })
	}
	forgetful := r.timelineBytes > timelineBudget
	r.timelineBytes = 0
	for _, node := range r.byName {
		if forgetful {
			node.life.Forget(stale)
		}
		r.timelineBytes += node.life.Size()
		node.earlier = slices.DeleteFunc(node.earlier, func(e alert.Episode) bool { return e.Until < stale })
		node.history.Forget(stale)
		node.troubles = node.troubles.forget(stale)
		if node.alert != nil && node.alert.State != alert.Firing && node.alert.Changed < stale {
			node.alert = nil
		}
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
