package life

import (
	"cmp"
	"time"

	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// Horizon is how long before a failure a line can be a warning of it.
const Horizon = 30 * time.Minute

// freshClue is how recent a fault must be to explain a failure better than a vaguer but later line.
const freshClue = 10 * time.Minute

// The kinds of clue, from the most telling.
const (
	fault   = iota // clearly a fault, and of a specific class
	symptom        // an oops or a lockup, which any fault can lead to
	noise          // of a class, but also seen in floods that nodes survive
	clueKinds
)

type clue struct {
	at    stamp.Time
	class *catalog.Class // nil for no clue. Every node has room for three, and a pointer is half a string.
}

// clues are a node's latest line of each kind.
type clues [clueKinds]clue

// add reports whether the line is a clue.
func (c *clues) add(at stamp.Time, rule *catalog.Rule) bool {
	switch {
	case rule.Class == "" || rule.Role == catalog.Recovered:
		return false
	case rule.Label != catalog.Error:
		c[noise] = clue{at, &rule.Class}
	case rule.Class == catalog.Panic:
		c[symptom] = clue{at, &rule.Class}
	default:
		c[fault] = clue{at, &rule.Class}
	}
	return true
}

// forget drops the clues of a life that ended at a time.
func (c *clues) forget(end stamp.Time) {
	for i := range c {
		if c[i].at <= end {
			c[i] = clue{}
		}
	}
}

// within returns no class if the clue is too old to bear on a failure at this time.
func (c clue) within(limit time.Duration, at stamp.Time) catalog.Class {
	if c.class == nil || at.Sub(c.at).Abs() > limit {
		return ""
	}
	return *c.class
}

// classify believes a terminal line that names a cause. Precursors explain the others.
func (c *clues) classify(at stamp.Time, terminal *catalog.Rule) catalog.Class {
	fresh := c[fault].within(freshClue, at)
	switch terminal.Class {
	case "", catalog.Panic:
		return cmp.Or(fresh, c[symptom].within(Horizon, at), c[fault].within(Horizon, at),
			terminal.Class, c[noise].within(Horizon, at), catalog.Unclassified)
	case catalog.Hardware:
		if namesPart(fresh) {
			return fresh
		}
	}
	return terminal.Class
}

// refine takes the firmware's word on a crash over the guess from its precursors, unless that names a part.
func refine(guessed, recorded catalog.Class) catalog.Class {
	if recorded == "" || recorded == catalog.Panic && guessed != catalog.Unclassified || namesPart(guessed) {
		return guessed
	}
	return recorded
}

func namesPart(class catalog.Class) bool {
	return class == catalog.MCE || class == catalog.GPU || class == catalog.Slingshot
}
