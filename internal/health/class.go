package health

import (
	"time"

	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// Horizon is how long before a failure a line can be a warning of it.
const Horizon = 30 * time.Minute

type clue struct {
	at    stamp.Time
	class catalog.Class
}

// clues are a node's latest classed lines: one that is clearly a fault, and one that may be noise.
type clues [2]clue

func (c *clues) add(at stamp.Time, rule *catalog.Rule) {
	if rule.Class == "" {
		return
	}
	if rule.Label == catalog.Error {
		c[0] = clue{at, rule.Class}
	} else {
		c[1] = clue{at, rule.Class}
	}
}

func (c *clues) classify(at stamp.Time, terminal *catalog.Rule) catalog.Class {
	if terminal.Class != "" && terminal.Class != catalog.Panic {
		return terminal.Class
	}
	for _, clue := range c {
		if clue.class != "" && at.Sub(clue.at).Abs() <= Horizon {
			return clue.class
		}
	}
	if terminal.Class != "" {
		return terminal.Class
	}
	return catalog.Unclassified
}
