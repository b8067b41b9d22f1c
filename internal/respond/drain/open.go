package drain

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
)

// Follow takes a case that is new, or an alert that has ended.
func (d *Drainer) Follow(c Case) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.State != alert.Firing {
		delete(d.open, c.key())
		d.drained = slices.DeleteFunc(d.drained, func(key caseKey) bool { return key == c.key() })
		return
	}
	c.backlog = backlog{met: d.now(), lastLate: d.now()}
	d.open[c.key()] = c
	d.noteIfDrained(c)
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// Drop forgets the cases that are over. Those that were not yet decided never will be.
func (d *Drainer) Drop(over func(Case) bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.open, func(_ caseKey, c Case) bool { return over(c) })
}

// Jobs returns the jobs on a node, as of a recent poll.
func (d *Drainer) Jobs(names []string) []alert.Job {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.find(names).Jobs
}

func (d *Drainer) find(names []string) (node scheduler.Node) {
	if d.now().Sub(d.cluster.Polled) <= max(freshPolls*d.settings.poll(), time.Minute) {
		node, _ = d.cluster.Find(names)
	}
	return node
}

func (d *Drainer) noteIfDrained(c Case) {
	if d.find(c.Names).State == scheduler.Drained {
		d.noteDrained(c)
	}
}

// noteDrained passes over an alert that has ended meanwhile.
func (d *Drainer) noteDrained(c Case) {
	if open := d.open[c.key()]; c.Failure == nil && open.ID == c.ID && !open.Drained {
		open.Drained = true
		d.open[c.key()], d.drained = open, append(d.drained, c.key())
	}
}

// TakeDrained returns the node of each open alert once, when it has been drained, by us or by anyone.
func (d *Drainer) TakeDrained() (nodes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range d.drained {
		nodes = append(nodes, key.node)
	}
	d.drained = nil
	return nodes
}

// cases returns the open ones, oldest first.
func (d *Drainer) cases() []Case {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.SortedFunc(maps.Values(d.open), func(a, b Case) int { return cmp.Or(cmp.Compare(a.Raised, b.Raised), cmp.Compare(a.Node, b.Node)) })
}

func (d *Drainer) isOpen(c Case) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.open[c.key()].ID == c.ID
}
