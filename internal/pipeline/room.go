package pipeline

import (
	"math"
	"slices"
)

// MaxNodes bounds the hosts that are followed. Past it, those that have logged least make room.
const MaxNodes = 1 << 19

// maxHearsay bounds the nodes that only notices have named, so that no host list takes the room of nodes that log.
const maxHearsay = 1 << 17

// subject returns the node of a host that a notice names among so many, or nil for a new one that finds no room.
// The longer a list, the more room it must leave to shorter ones.
func (r *roster) subject(host string, among int) *Node {
	if node := r.spelled(host, false); node != nil {
		return node
	}
	if r.hearsay >= maxHearsay-among/4 {
		r.overrun = true
		return nil
	}
	node := r.spelled(host, true)
	if node != nil {
		r.setHearsay(node, true)
	}
	return node
}

func (r *roster) setHearsay(node *Node, hearsay bool) {
	switch {
	case hearsay && !node.hearsay:
		r.hearsay++
	case !hearsay && node.hearsay:
		r.hearsay--
	}
	node.hearsay = hearsay
}

// makeRoom forgets the eighth of the nodes that have the least claim to be real. A made-up host logs once, and a node all day.
func (r *roster) makeRoom() {
	var counts [topClaim + 1]int
	for _, node := range r.byName {
		counts[node.claim()]++
	}
	bar, atBar := 0, len(r.byName)/8
	r.unwatched += uint64(atBar)
	for ; counts[bar] < atBar; bar++ {
		atBar -= counts[bar]
	}
	r.forget(func(node *Node) bool {
		if node.claim() == bar {
			atBar--
			return atBar >= 0
		}
		return node.claim() < bar
	})
}

const topClaim = math.MaxUint8 + 1

func (n *Node) claim() int {
	if n.alerted() {
		return topClaim
	}
	return int(n.lines)
}

func (r *roster) forget(goes func(*Node) bool) {
	for name, node := range r.byName {
		if goes(node) {
			r.setHearsay(node, false)
			node.unsaved = allParts // so that nothing which still holds it has it stored
			delete(r.byName, name)
		}
	}
	gone := func(node *Node) bool { return r.byName[node.Name] != node }
	r.bySpelled.DeleteFunc(gone)
	r.ahead = nil
	r.changed = slices.DeleteFunc(r.changed, gone)
}
