package status

import (
	"maps"
	"slices"

	"forewarn/parser/nodename"
)

// machine is the answer of /api/v1/nodes.
type machine struct {
	Cabinets []cabinet `json:"cabinets"`
	Others   []string  `json:"others"`   // hosts whose names tell no place
	Complete bool      `json:"complete"` // false where there are too many to list
}

type cabinet struct {
	Name  string  `json:"name"`
	Nodes []place `json:"nodes"`
}

type place struct {
	Name    string `json:"name"`
	Chassis int    `json:"chassis"`
	Slot    int    `json:"slot"`
	Board   int    `json:"board"`
	Node    int    `json:"node"`
}

func (r *reader) machine() (*machine, error) {
	names, err := r.nodeNames()
	if err != nil {
		return nil, err
	}
	m := &machine{Cabinets: []cabinet{}, Others: []string{}, Complete: len(names) < maxNodes}
	places := map[string][]place{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		// No Cray is wider than this, and a garbled name must not stretch its cabinet across the page.
		if at, ok := nodename.Locate(name); ok && at.Chassis < 8 && at.Slot < 64 && at.Board < 8 && at.Node < 8 {
			places[at.Cabinet] = append(places[at.Cabinet], place{name, at.Chassis, at.Slot, at.Board, at.Node})
		} else {
			m.Others = append(m.Others, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(places)) {
		m.Cabinets = append(m.Cabinets, cabinet{name, places[name]})
	}
	return m, nil
}
