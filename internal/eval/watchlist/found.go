package watchlist

import (
	"cmp"
	"slices"
	"strings"

	"forewarn/internal/eval"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// Record is what the logs have shown, in the form that is stored.
type Record struct {
	Since  stamp.Time `json:"since"`
	Spells []Spell    `json:"failures"`
}

// Found follows a pipeline's failures, with their corrections and the boots that end them. The zero value is empty.
type Found struct {
	// Limit, if set, is what Take cuts the record back to once a flood has doubled it.
	Limit int

	since   stamp.Time
	count   int
	byNode  map[string][]Spell
	changes int
}

// Take adds the output for some records.
func (f *Found) Take(records []parser.Record, out *pipeline.Output) {
	// A clock that was never set would stretch the record over decades, and make every rate too low.
	if f.since == 0 && len(records) > 0 && records[0].Time > clock.Unset {
		f.since = records[0].Time
		f.changes++
	}
	for batch := range life.Batches(out.Failures) {
		for _, failure := range batch {
			f.put(Spell{Node: failure.Node, Time: failure.Time, Class: failure.Class})
		}
		if f.Limit > 0 && f.count > 2*f.Limit {
			f.Forget(f.Record().Excess(f.Limit))
		}
	}
	for _, change := range out.Corrections {
		if was := f.remove(change.Was.Node, change.Was.Time); change.Now != nil {
			f.put(Spell{Node: change.Now.Node, Time: change.Now.Time, Class: change.Now.Class, Back: was.Back})
		}
	}
	for i := range out.Events {
		if event := &out.Events[i]; event.Verdict == life.Booting && event.Node != nil {
			f.boot(event.Node.Name, records[i].Time)
		}
	}
}

// put passes over a failure that it has, as when old lines are read again.
func (f *Found) put(spell Spell) {
	if f.byNode == nil {
		f.byNode = map[string][]Spell{}
	}
	if i, known := search(f.byNode[spell.Node], spell.Time); !known {
		f.byNode[spell.Node] = slices.Insert(f.byNode[spell.Node], i, spell)
		f.count++
		f.changes++
	}
}

func (f *Found) remove(node string, at stamp.Time) (removed Spell) {
	if i, known := search(f.byNode[node], at); known {
		removed = f.byNode[node][i]
		if f.byNode[node] = slices.Delete(f.byNode[node], i, i+1); len(f.byNode[node]) == 0 {
			delete(f.byNode, node)
		}
		f.count--
		f.changes++
	}
	return removed
}

func (f *Found) boot(node string, at stamp.Time) {
	if i, _ := search(f.byNode[node], at+1); i > 0 && f.byNode[node][i-1].Back == 0 {
		f.byNode[node][i-1].Back = at
		f.changes++
	}
}

// Changes grows whenever the record changes.
func (f *Found) Changes() int { return f.changes }

// Record returns a copy, in no order.
func (f *Found) Record() Record {
	record := Record{Since: f.since, Spells: slices.Grow([]Spell(nil), f.count)}
	for _, spells := range f.byNode {
		record.Spells = append(record.Spells, spells...)
	}
	return record
}

// Restore adds a stored record.
func (f *Found) Restore(record Record) {
	f.since = cmp.Or(record.Since, f.since)
	for _, spell := range record.Spells {
		f.put(spell)
	}
}

// Forget drops what Record.Excess chose.
func (f *Found) Forget(spells []Spell) {
	for _, spell := range spells {
		f.remove(spell.Node, spell.Time)
	}
}

func (r Record) inOrder() []Spell {
	return slices.SortedFunc(slices.Values(r.Spells), func(a, b Spell) int { return cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.Node, b.Node)) })
}

// Excess chooses what to forget so that limit failures remain at most. Outages go first, whole, so that one outage of a
// large machine does not push out its history. Then the oldest go.
func (r Record) Excess(limit int) (excess []Spell) {
	if len(r.Spells) <= limit {
		return nil
	}
	failures := make([]life.Failure, len(r.Spells))
	for i, spell := range r.Spells {
		failures[i] = life.Failure{Node: spell.Node, Time: spell.Time}
	}
	isolated, outages := life.SplitOutages(failures, 0)
	for _, f := range slices.Concat(eval.InOutages(outages), isolated[:max(len(isolated)-limit, 0)]) {
		excess = append(excess, Spell{Node: f.Node, Time: f.Time})
	}
	return excess
}
