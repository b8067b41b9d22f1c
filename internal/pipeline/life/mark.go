package life

import (
	"cmp"
	"slices"
	"time"

	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// kind is what a mark says. Marks of one instant are read in this order. The numbers are stored.
type kind uint8

const (
	ordinary kind = iota // no mark at all
	twin                 // the same end is on record under the node's other name
	operatorStop
	terminal
	broken // it is unusable, and keeps logging
	stuck
	shutdown
	planned
	down
	firmware
	boot
	crashed
	startup
	rebooted
	recovered
	up
	quit
	kinds
)

func kindOf(rule *catalog.Rule) kind {
	switch {
	case rule.Unusable:
		return broken
	case rule.Role == catalog.Terminal && rule.Operator:
		return operatorStop
	}
	return kindOfRole[rule.Role]
}

var kindOfRole = [...]kind{
	catalog.Terminal: terminal, catalog.Stuck: stuck, catalog.Shutdown: shutdown, catalog.Firmware: firmware, catalog.Boot: boot,
	catalog.Crashed: crashed, catalog.Startup: startup, catalog.Recovered: recovered, catalog.Quit: quit,
	catalog.Down: down, catalog.Rebooted: rebooted, catalog.Planned: planned, catalog.Up: up,
}

func (k kind) ends() bool  { return k >= twin && k <= down }
func (k kind) boots() bool { return k == firmware || k == boot }

// excuses reports whether an end of this kind is no failure.
func (k kind) excuses() bool { return k == twin || k == shutdown || k == planned }

// parts reports whether a mark of this kind lies between two lives, so that lines of another kind on its two sides are not one event.
func (k kind) parts(other kind) bool {
	if other.ends() {
		return k.boots() || k == recovered || k == up
	}
	return k.ends() && k != down && k != planned
}

// pause is the longest between two lines of one event.
func (k kind) pause() time.Duration {
	if k == stuck {
		return stuckPause
	}
	return bootQuiet
}

// blind is how long before such a line the node's lines may already belong to its next life.
func (k kind) blind() time.Duration {
	switch {
	case k.boots():
		return 30 * time.Second
	case k == rebooted:
		return NoticeDelay
	}
	return 0
}

// mark is one event in a node's life: a run of lines of one kind.
type mark struct {
	at, until stamp.Time // its first line and its last
	sign      stamp.Time // the node's last sign of life before it; zero if there is none
	since     stamp.Time // with phase: how the node stands after it
	evidence  *evidence  // nil where it can show no failure
	heard     [2]slot    // the last two slots before its own in which the node logged, the latest first

	kind    kind
	format  parser.Format
	tagged  bool // it came through syslog, so an operating system was running
	hearsay bool // a boot that may be a monitor's word, or an operator's order
	behind  bool // it arrived after a mark of a later date, and no earlier line led up to it
	phase   phase
	idle    bool // the story is the same without it
	verdict Verdict
}

// evidence is what a failure takes from the line that shows it.
type evidence struct {
	line   string
	phrase phrase.ID
	offset int32
	class  catalog.Class
	delay  time.Duration
}

// showsDump tells kdump's kernel from the hardware's memory of a reset.
func (m *mark) showsDump() bool {
	return m.kind == crashed && m.evidence != nil && m.evidence.class == catalog.Panic
}

func compareMarks(a, b mark) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind)) }

// insert files a mark, joined with any of its kind that it touches. It reports whether the event now begins with it.
func (t *Timeline) insert(m mark) (first bool) {
	for i := len(t.marks) - 1; i >= 0; i-- {
		if around := &t.marks[i]; m.kind.parts(around.kind) && around.at < m.at && m.at < around.until {
			rest := *around
			rest.at, around.until = around.until, around.at
			t.place(rest)
		}
	}
	i := t.place(m)
	if next := t.neighbor(i, 1); next >= 0 {
		t.marks[i].until = max(m.until, t.marks[next].until)
		t.marks = slices.Delete(t.marks, next, next+1)
	}
	previous := t.neighbor(i, -1)
	if previous >= 0 {
		t.marks[previous].until = max(t.marks[previous].until, t.marks[i].until)
		t.marks = slices.Delete(t.marks, i, i+1)
	}
	return previous < 0
}

// place puts a mark after those that are no later, and returns its index.
func (t *Timeline) place(m mark) int {
	i := len(t.marks)
	for i > 0 && compareMarks(t.marks[i-1], m) > 0 {
		i--
	}
	t.marks = slices.Insert(t.marks, i, m)
	return i
}

// neighbor returns the index of the mark before or after the i-th that is part of the same event, or -1.
func (t *Timeline) neighbor(i, step int) int {
	m := &t.marks[i]
	for j := i + step; j >= 0 && j < len(t.marks) && !t.marks[j].kind.parts(m.kind); j += step {
		if other := &t.marks[j]; other.kind == m.kind {
			if max(other.at.Sub(m.until), m.at.Sub(other.until)) <= m.kind.pause() {
				return j
			}
			break
		}
	}
	return -1
}
