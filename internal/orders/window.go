package orders

import (
	"slices"
	"strings"
	"time"

	"forewarn/parser/nodeset"
)

// Window is some nodes for some time.
type Window struct {
	Nodes []string  `json:"nodes"`          // patterns
	From  time.Time `json:"from,omitzero"`  // zero: no bound
	Until time.Time `json:"until,omitzero"` // likewise
	// Also has the names that the logs use for nodes which the patterns call otherwise, for readers with no node map.
	Also []string `json:"also,omitempty"`

	set nodeset.Set
}

// NewWindow reads the patterns.
func NewWindow(patterns []string, from, until time.Time, also ...string) (Window, error) {
	w := Window{Nodes: patterns, From: from.UTC(), Until: until.UTC(), Also: also}
	err := w.parse()
	return w, err
}

func (w *Window) parse() (err error) {
	w.set, err = nodeset.Parse(slices.Concat(w.Nodes, w.Also)...)
	return err
}

// Covers asks about the whole machine when it is given no names.
func (w *Window) Covers(names []string, at time.Time) bool {
	return !at.Before(w.From) && !w.Over(at) && w.Holds(names)
}

// Holds reports whether the node that has these names is among the window's.
func (w *Window) Holds(names []string) bool { return w.Whole() || w.set.Holds(names) }

// Whole reports whether every node is.
func (w *Window) Whole() bool { return w.set.Everything() }

// Over reports whether the window has ended by a time.
func (w *Window) Over(at time.Time) bool { return !w.Until.IsZero() && !at.Before(w.Until) }

// Patterns returns the nodes as they were given.
func (w *Window) Patterns() string { return strings.Join(w.Nodes, ",") }

// InWords returns a time as orders spell it.
func InWords(at time.Time) string { return at.UTC().Format(time.DateTime) + " UTC" }

func (w *Window) inWords() string {
	return w.Patterns() + " from " + InWords(w.From) + " until " + InWords(w.Until)
}
