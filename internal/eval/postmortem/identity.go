package postmortem

import (
	"fmt"
	"slices"
	"strings"

	"forewarn/parser/nodename"
)

// heldLines is how many lines are kept of each host that may yet prove to be the node.
const heldLines = 32

// identity knows the node's names, of which the logs may reveal one midway.
type identity struct {
	asked string
	names *nodename.Map

	name    string
	aliases []string
	nid     int    // -1 where unknown
	blade   string // empty where the name tells no place
	cabinet string
	held    map[string]*heldTail
	missed  int // lines under another name that were let go before it was known
}

type heldTail struct {
	lines []line
	count int
}

// refresh takes up the names learned so far, and returns the lines that were held under them.
func (w *identity) refresh() (found []line) {
	w.name = w.names.Resolve(w.asked)
	w.aliases = w.names.Aliases(w.name)
	w.blade, w.cabinet = placeOf(w.name)
	var known bool
	if w.nid, known = w.names.NID(w.name); !known {
		if w.nid, known = nodename.ParseNID(w.name); !known {
			w.nid = -1
		}
	}
	if w.paired() {
		for host, tail := range w.held {
			if w.is(host) {
				found = append(found, tail.lines...)
				w.missed += tail.count - len(tail.lines)
			}
		}
		w.held = nil
	}
	return found
}

func (w *identity) paired() bool { return w.blade != "" && w.nid >= 0 }

// is takes a name in any spelling.
func (w *identity) is(host string) bool { return w.names.Resolve(host) == w.name }

// has is quicker than is, for a name that the pipeline gave.
func (w *identity) has(node string) bool { return node == w.name || slices.Contains(w.aliases, node) }

// mayBe reports whether a later line could show a host to be the node: a nid for a cname, or the reverse.
func (w *identity) mayBe(host string) bool {
	switch {
	case w.paired():
		return false
	case w.blade != "":
		_, isNID := nodename.ParseNID(host)
		return isNID
	case w.nid >= 0 && nodename.IsNode(host):
		_, taken := w.names.NID(host)
		return !taken
	}
	return false
}

func (w *identity) hold(host string, l line) {
	tail := w.held[host]
	if tail == nil {
		if w.held == nil {
			w.held = map[string]*heldTail{}
		}
		tail = new(heldTail)
		w.held[host] = tail
	}
	if tail.count++; len(tail.lines) == heldLines {
		tail.lines = slices.Delete(tail.lines, 0, 1)
	}
	tail.lines = append(tail.lines, l.detached())
}

// sharesBlade holds for the blade's nodes, its controller and its router.
func (w *identity) sharesBlade(host string) bool {
	rest, ok := strings.CutPrefix(host, w.blade)
	return ok && w.blade != "" && (rest == "" || rest[0] > '9')
}

// nearness says where another node sits, with a space before, or nothing.
func (w *identity) nearness(host string) string {
	switch _, cabinet := placeOf(host); {
	case w.sharesBlade(host):
		return " (same blade)"
	case cabinet != "" && cabinet == w.cabinet:
		return " (same cabinet)"
	}
	return ""
}

func placeOf(node string) (blade, cabinet string) {
	place, ok := nodename.Locate(node)
	if !ok {
		return "", ""
	}
	return fmt.Sprintf("%sc%ds%d", place.Cabinet, place.Chassis, place.Slot), place.Cabinet
}
