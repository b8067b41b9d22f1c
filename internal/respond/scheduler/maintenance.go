package scheduler

import (
	"time"

	"forewarn/parser/nodeset"
)

// Reservation sets nodes aside for maintenance.
type Reservation struct {
	Name  string    `json:"name"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	Nodes string    `json:"nodes"` // a host list
	Whole bool      `json:"whole"` // it covers the machine
}

// Reserve adds a reservation.
func (c *Cluster) Reserve(r Reservation) error {
	nodes, err := nodeset.Parse(r.Nodes)
	c.Reservations, c.reserved = append(c.Reservations, r), append(c.reserved, nodes)
	return err
}

// Maintenance returns the name of the reservation that covers a node at a time.
// With no names it asks about the whole machine.
func (c *Cluster) Maintenance(names []string, at time.Time) (string, bool) {
	for i, r := range c.Reservations {
		if !at.Before(r.Start) && at.Before(r.End) && (r.Whole || c.reserved[i].Holds(names)) {
			return r.Name, true
		}
	}
	return "", false
}

// KnowsMaintenance reports whether any node may be in maintenance.
func (c *Cluster) KnowsMaintenance() bool { return len(c.Reservations)+len(c.maintained) > 0 }

// shownFor is how long a node's state is taken to show maintenance, during which the scheduler itself may be down.
const shownFor = 12 * time.Hour

// SeeMaintenance takes the nodes whose states show maintenance, where the reservations are hidden.
func (c *Cluster) SeeMaintenance(names []string) {
	c.maintained = map[string]bool{}
	for _, name := range names {
		c.maintained[nodeset.Key(name)] = true
	}
}

// ShowsMaintenance is Maintenance for those nodes.
func (c *Cluster) ShowsMaintenance(names []string, at time.Time) bool {
	if len(c.maintained) == 0 || at.Sub(c.Polled) > shownFor {
		return false
	}
	node, known := c.Find(names)
	return len(c.maintained) == len(c.nodes) || known && c.maintained[nodeset.Key(node.name)]
}
