package nodename

import (
	"maps"
	"slices"
	"strings"
)

// MaxLearned bounds the nids that a Map learns from logs.
const MaxLearned = 1 << 18

// Map resolves nids and host aliases to nodes. Learn must not run beside any other call.
type Map struct {
	// What map files said. It never changes after loading, so clones share it.
	listed  numbering
	nodeOf  map[string]string   // by alias
	aliases map[string][]string // by node

	learned numbering
}

// numbering pairs nids and nodes one to one.
type numbering struct {
	nodes map[int]string
	nids  map[string]int
}

func newNumbering() numbering { return numbering{map[int]string{}, map[string]int{}} }

// set undoes any earlier pair of either side.
func (n numbering) set(nid int, node string) {
	if old, ok := n.nids[node]; ok {
		delete(n.nodes, old)
	}
	delete(n.nids, n.nodes[nid])
	n.nodes[nid], n.nids[node] = node, nid
}

// NewMap returns a Map that knows only what it will learn.
func NewMap() *Map {
	return &Map{listed: newNumbering(), learned: newNumbering(), nodeOf: map[string]string{}, aliases: map[string][]string{}}
}

// Clone returns a Map that learns apart from m.
func (m *Map) Clone() *Map {
	clone := *m
	clone.learned = numbering{maps.Clone(m.learned.nodes), maps.Clone(m.learned.nids)}
	return &clone
}

// Resolve returns a host's one name: its cname or xname where that is known, else the host
// normalized. The result may be a substring of host.
func (m *Map) Resolve(host string) string {
	host = Normalize(host)
	if nid, ok := ParseNID(host); ok {
		if node, ok := m.listed.nodes[nid]; ok {
			return node
		}
		if node, ok := m.learned.nodes[nid]; ok {
			return node
		}
	}
	if node, ok := m.nodeOf[host]; ok {
		return node
	}
	return host
}

// Learn records that a log gave this nid to this cname or xname. A map file always wins;
// among logs the latest does, because nodes get renumbered.
func (m *Map) Learn(nid int, host string) (changed bool) {
	node := m.Resolve(host)
	_, nidListed := m.listed.nodes[nid]
	_, nodeListed := m.listed.nids[node]
	if nidListed || nodeListed || nid < 0 || nid > maxNID || !IsNode(node) || m.learned.nodes[nid] == node {
		return false
	}
	if _, known := m.learned.nids[node]; !known && len(m.learned.nids) >= MaxLearned {
		return false
	}
	m.learned.set(nid, strings.Clone(node))
	return true
}

// NID returns the nid of a node that Resolve named.
func (m *Map) NID(node string) (int, bool) {
	if nid, ok := m.listed.nids[node]; ok {
		return nid, true
	}
	if nid, ok := m.learned.nids[node]; ok {
		return nid, true
	}
	return ParseNID(node)
}

// Aliases returns the other names of a node that Resolve named. Where no map file spells its
// nid, that comes first, with the five digits of an XC or the six of an EX.
func (m *Map) Aliases(node string) []string {
	names := slices.Clone(m.aliases[node])
	nid, known := m.NID(node)
	if !known || !IsNode(node) || slices.ContainsFunc(names, isNIDName) {
		return names
	}
	digits := 6
	if IsCname(node) {
		digits = 5
	}
	return slices.Insert(names, 0, nidName(nid, digits))
}

func isNIDName(name string) bool {
	_, ok := ParseNID(name)
	return ok
}
