package postmortem

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	together    = 5 * time.Minute // how close two nodes' lines or failures are to be "at that time"
	mostEchoes  = 32              // nodes that are remembered for a phrase
	mostPhrases = 1 << 16
	byChance    = 0.02 // a phrase is rare if chance explains no more than this share of its echoes
	mostListed  = 5
)

// echoes follows which other nodes have just logged each phrase.
type echoes map[phrase.ID]*echo

type echo struct {
	recent    []sighting
	sightings int  // in the whole of the logs
	run       *run // the node's own latest
}

type sighting struct {
	node        string
	at, counted stamp.Time // a node that never stops counts again every few minutes
}

func (e echoes) of(id phrase.ID) *echo {
	found := e[id]
	if found == nil {
		if found = new(echo); len(e) < mostPhrases {
			e[id] = found
		}
	}
	return found
}

// hear takes another node's line.
func (e echoes) hear(id phrase.ID, node string, at stamp.Time) {
	p := e.of(id)
	if p.run != nil && at.Sub(p.run.last.at).Abs() <= together {
		p.run.echo(node)
	}
	for len(p.recent) > 0 && at.Sub(p.recent[0].at).Abs() > together {
		p.recent = p.recent[1:]
	}
	var counted stamp.Time
	if i := slices.IndexFunc(p.recent, func(s sighting) bool { return s.node == node }); i >= 0 {
		counted = p.recent[i].counted
		p.recent = slices.Delete(p.recent, i, i+1)
	}
	if counted == 0 || at.Sub(counted) > 2*together {
		p.sightings, counted = p.sightings+1, at
	}
	p.recent = append(p.recent[max(0, len(p.recent)+1-mostEchoes):], sighting{node, at, counted})
}

// join takes the run that the node's own line went into.
func (e echoes) join(id phrase.ID, r *run) {
	p := e.of(id)
	if p.run == r {
		return
	}
	p.run = r
	for _, s := range p.recent {
		if r.last.at.Sub(s.at).Abs() <= together {
			r.echo(s.node)
		}
	}
}

func (r *run) echo(node string) {
	if len(r.others) < mostEchoes && !slices.Contains(r.others, node) {
		r.others = append(r.others, node)
	}
}

func (t *telling) neighbours() {
	if t.who.blade == "" {
		t.section("Other nodes (its name does not tell its rack, so this goes by time alone):")
	} else {
		t.section("Neighbours, on blade %s and in cabinet %s:", t.who.blade, t.who.cabinet)
	}
	t.otherFailures()
	t.bladeErrors()
	t.sharedPhrases()
}

func (t *telling) otherFailures() {
	var near, far []life.Failure
	for _, f := range t.others {
		switch {
		case t.who.nearness(f.Node) != "" && f.Time >= t.from && f.Time <= t.until:
			near = append(near, f)
		case f.Time.Sub(t.moment).Abs() <= together || t.failure != nil && f.Died.Sub(t.failure.Died).Abs() <= together:
			far = append(far, f)
		}
	}
	if t.who.blade != "" && len(near) == 0 {
		t.line("  No other node of the cabinet failed between %s and %s.", t.time(t.from), t.time(min(t.until, t.end)))
	}
	slices.SortStableFunc(near, func(a, b life.Failure) int {
		return cmp.Compare(a.Time.Sub(t.moment).Abs(), b.Time.Sub(t.moment).Abs())
	})
	all := slices.Concat(near, far)
	for _, f := range all[:min(len(all), 2*mostListed)] {
		t.line("  %s  %s%s %s: %s", t.time(f.Time), f.Node, t.who.nearness(f.Node), fate(f), f.Line)
	}
	if more := len(all) - 2*mostListed; more > 0 {
		t.line("  And %d more, which `forewarn failures` lists, with or without --outages.", more)
	}
	if len(all) == 0 {
		t.line("  No other node in these logs failed within %s of it.", span(together))
	}
}

func (t *telling) bladeErrors() {
	counts, last := map[string]int{}, map[string]line{}
	for _, r := range t.blade.between(t.from, t.moment) {
		host := r.last.from
		if counts[host] += r.count; r.last.at >= last[host].at {
			last[host] = r.last
		}
	}
	for _, host := range slices.Sorted(maps.Keys(counts)) {
		t.line("  %s (same blade) logged %s, the last at %s: %s", host, plural(counts[host], "error"), t.time(last[host].at), last[host].text)
	}
	if t.who.blade != "" && len(counts) == 0 {
		t.line("  These logs hold no error from the rest of the blade in that time.")
	}
}

// sharedPhrases lists, the latest first, the node's last warnings that others logged too, more than chance explains.
func (t *telling) sharedPhrases() {
	listed := map[phrase.ID]bool{}
	for _, r := range slices.Backward(t.own.between(max(t.from, t.onset.Add(-t.Model.Horizon())), t.moment)) {
		first := r.first[0]
		others := slices.DeleteFunc(slices.Clone(r.others), t.who.is)
		if len(others) == 0 || listed[first.phrase] || len(listed) == mostListed {
			continue
		}
		share := float64(r.last.at.Sub(first.at)+2*together) / float64(max(t.end.Sub(t.start), together))
		if len(r.others) < mostEchoes && share*float64(t.echoes.of(first.phrase).sightings-len(others)) > byChance*float64(len(others)) {
			continue
		}
		listed[first.phrase] = true
		names := alert.FirstFew(others, mostListed, func(node string) string { return node + t.who.nearness(node) })
		if len(r.others) == mostEchoes {
			names = "dozens of nodes"
		}
		t.line("  %s  Also logged by %s: %s", t.time(first.at), names, first.text)
	}
	if len(listed) == 0 {
		t.line("  No other node logged one of its rare messages at the same time.")
	}
}
