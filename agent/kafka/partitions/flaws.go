package partitions

import (
	"fmt"
	"strings"
	"time"

	"forewarn/internal/ingest/message"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// Flaw is a way in which a topic keeps agents from predicting rightly.
type Flaw uint8

// The flaws.
const (
	Unkeyed    Flaw = iota // a node's lines may be in several partitions
	SplitNames             // a node may be under two keys, its nid and its physical name
	Uncounted              // no edge has counted the crowds
	flaws
)

func (f Flaw) String() string { return [flaws]string{"unkeyed", "split_names", "uncounted"}[f] }

// Advice says what is wrong, and the remedy.
func (f Flaw) Advice() string {
	return [flaws]string{
		Unkeyed:    "the topic is not keyed by node, so predictions are unreliable: put an agent with route_only between it and these agents",
		SplitNames: "lines name nodes both by nid and by cname or xname, so a node may be under two keys: give every edge the same node_maps",
		Uncounted:  "no edge has counted how many nodes log alike, so a storm may raise false alerts: write the topic with route_only",
	}[f]
}

const (
	// flawLasts is how long a flaw is reported after its last sign.
	flawLasts = 30 * time.Minute
	// maxHomes bounds the sample of nodes whose partition is remembered.
	maxHomes = 1 << 12
)

// Sighting is what has been seen of one flaw.
type Sighting struct {
	Lines   int64
	Example string
	last    time.Time
}

// Current reports whether the flaw has shown lately.
func (s Sighting) Current(now time.Time) bool { return s.Lines > 0 && now.Sub(s.last) < flawLasts }

// Stats counts from NewSet.
type Stats struct {
	Partitions, Recalling         int // held, and of those still being read back
	Messages, ReadBack, ReadAhead int64
	Flaws                         [flaws]Sighting // by Flaw
}

// inspector counts messages, and looks for flaws.
type inspector struct {
	Stats
	homes    map[string]int32
	physical bool // some node has a cname or xname
}

// Stats returns the current figures.
func (s *Set) Stats() Stats {
	stats := s.inspector.Stats
	stats.Partitions = len(s.partitions)
	for _, p := range s.partitions {
		if !p.adopted {
			stats.Recalling++
		}
	}
	return stats
}

// inspect looks for flaws. A topic of one partition can have none.
func (t *inspector) inspect(p *partition, batch *message.Batch, out *pipeline.Output, now time.Time) {
	if p.among == 1 {
		return
	}
	for i := range batch.Records {
		record, label := &batch.Records[i], &batch.Labels[i]
		nodes := concerned(record, &out.Events[i])
		if len(nodes) > 0 && !label.Counted && t.see(Uncounted, now) {
			t.Flaws[Uncounted].Example = fmt.Sprintf("offset %d of partition %d", label.Message.Offset, p.number)
		}
		for _, node := range nodes {
			t.inspectName(node, now)
		}
		if label.Subjects != nil { // our sink has sent it to each node's partition
			nodes = nodes[:min(len(nodes), 1)]
		}
		for _, node := range nodes {
			t.inspectKey(p, label.Message.Key, node, now)
		}
	}
}

// concerned returns the nodes whose state a line can change.
func concerned(record *parser.Record, event *pipeline.Event) []*pipeline.Node {
	switch {
	case record.Phrase == nil || record.Phrase.Rule.Role == catalog.Mention:
		return nil
	case record.Phrase.Rule.NamesOthers() || event.Node == nil:
		return event.Subjects
	}
	return []*pipeline.Node{event.Node}
}

// inspectKey accepts any name of the node, and the name of its blade or cabinet.
func (t *inspector) inspectKey(p *partition, key []byte, node *pipeline.Node, now time.Time) {
	if string(key) != node.Name && !covers(p.pipeline.Stranger(string(key)).Name, node.Name) {
		if t.see(Unkeyed, now) {
			t.Flaws[Unkeyed].Example = fmt.Sprintf("a line about %s has the key %.80q", node.Name, key)
		}
		return
	}
	home, known := t.homes[node.Name]
	if known && home != p.number && t.see(Unkeyed, now) {
		t.Flaws[Unkeyed].Example = fmt.Sprintf("%s is in partitions %d and %d", node.Name, home, p.number)
	}
	if t.homes == nil {
		t.homes = map[string]int32{}
	}
	if known && home != p.number || !known && len(t.homes) < maxHomes {
		t.homes[node.Name] = p.number
	}
}

func covers(key, node string) bool {
	rest, found := strings.CutPrefix(node, key)
	return found && (rest == "" || nodename.IsComponent(key) && (rest[0] < '0' || rest[0] > '9'))
}

func (t *inspector) inspectName(node *pipeline.Node, now time.Time) {
	if node.Location.Cabinet != "" {
		t.physical = true
	} else if node.NID >= 0 && t.physical && t.see(SplitNames, now) {
		t.Flaws[SplitNames].Example = node.Name + " has no known cname or xname"
	}
}

// see counts a sign of a flaw, and reports whether it is the first of its batch, and so the example.
func (t *inspector) see(flaw Flaw, now time.Time) (first bool) {
	sighting := &t.Flaws[flaw]
	first = sighting.Lines == 0 || !sighting.last.Equal(now)
	sighting.Lines, sighting.last = sighting.Lines+1, now
	return first
}
