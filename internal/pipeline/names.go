package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"forewarn/internal/pipeline/alert"
	"forewarn/parser/stamp"
)

// Learn makes a nid another name of a cname or xname, on the scheduler's word. It follows no node that has not logged.
func (p *Pipeline) Learn(nid int, host string) {
	r := p.nodes
	host = r.names.Resolve(host)
	if known, ok := r.names.NID(host); ok && known == nid {
		return
	}
	if names := nidNames(nid); r.byName[host] == nil && r.byName[names[0]] == nil && r.byName[names[1]] == nil {
		r.names.Learn(nid, host)
		return
	}
	p.learn(nid, host)
	p.inherit()
}

// merger is a node that has logged under another name, as twin, before the two names were known for one.
// The twin is left empty, and is stored so, lest a restart merge what it had a second time.
type merger struct{ node, twin *Node }

// learn makes a nid another name of host, and joins their histories. inherit must follow, once the twin's lines have had their answers.
func (p *Pipeline) learn(nid int, host string) {
	node := p.nodes.number(nid, host)
	if node == nil {
		return
	}
	for _, name := range nidNames(nid) {
		if twin := p.nodes.byName[name]; twin != nil && twin != node {
			p.merge(node, twin)
		}
	}
}

// Rejoin follows the last Restore. It makes one node of those that were stored under several of its names,
// as they are when a node map is new.
func (p *Pipeline) Rejoin() {
	var twins []*Node
	for _, node := range p.nodes.byName {
		if p.superseded(node) {
			twins = append(twins, node)
		}
	}
	slices.SortFunc(twins, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	for _, twin := range twins {
		if node := p.nodes.spelled(twin.Name, true); node != nil {
			p.merge(node, twin)
		}
	}
	p.inherit()
}

// superseded reports whether a node's name has turned out to be another's.
func (p *Pipeline) superseded(node *Node) bool {
	return node.Location.Cabinet == "" && p.nodes.names.Resolve(node.Name) != node.Name
}

func (p *Pipeline) merge(node, twin *Node) {
	r := p.nodes
	r.machine.Merge(node.Name, &node.life, &twin.life)
	if p.model != nil {
		node.history.Take(&twin.history, p.model.Shape())
	}
	node.runsJobs, node.lines = node.runsJobs || twin.runsJobs, max(node.lines, twin.lines)
	r.touch(node)
	r.touch(twin)
	r.mergers = append(r.mergers, merger{node, twin})
}

// inherit gives each merged node its twin's risk, troubles and open alerts. An alert keeps the name under which people were told of it.
// A node holds one alert of a kind, so the twin keeps any second one until cancelSurplus.
func (p *Pipeline) inherit() {
	for _, m := range p.nodes.mergers {
		node, twin := m.node, m.twin
		if twin.predicted > node.predicted {
			node.predicted, node.atRisk().outlook = twin.predicted, twin.outlook()
		}
		p.inheritImminent(node, twin)
		if twin.risk != nil {
			for _, o := range twin.risk.outcomes {
				node.atRisk().keep(o)
			}
			twin.risk.outcomes = nil
		}
		if twin.troubles != nil {
			p.inheritTroubles(node, twin)
		}
		if twin.alerted() {
			p.watcher.surplus = append(p.watcher.surplus, merger{node, twin})
		}
	}
	p.nodes.mergers = nil
}

// inheritImminent leaves the node the alert that lasts longer.
func (p *Pipeline) inheritImminent(node, twin *Node) {
	switch a, own := twin.imminent(), node.alertOf(alert.Imminent); {
	case a == nil:
	case own != nil && own.ID == a.ID: // it was restored under both names
		twin.risk.alert = nil
	case firing(own) == nil || own.Deadline < a.Deadline:
		ours, theirs := node.atRisk(), twin.risk
		ours.alert, theirs.alert = a, own
		ours.alertFeed, theirs.alertFeed = theirs.alertFeed, ours.alertFeed
		p.watcher.track(node, a)
	}
}

func (p *Pipeline) inheritTroubles(node, twin *Node) {
	own, theirs := node.troubled(), twin.troubles
	own.Take(&theirs.State)
	switch a := firing(theirs.alert); {
	case a == nil, own.alert != nil && own.alert.ID == a.ID: // the second was restored under both names
	case firing(own.alert) == nil:
		own.alert, own.alertFeed = a, theirs.alertFeed
		p.watcher.track(node, a)
	default:
		return
	}
	twin.troubles = nil
}

// cancelSurplus ends the alerts that mergers have left with twins. It is apart from inherit, which may run
// when there is no output to put them in.
func (w *watcher) cancelSurplus(at stamp.Time) {
	for _, m := range w.surplus {
		for _, a := range m.twin.openAlerts() {
			if a == nil {
				continue
			}
			if kept := firing(m.node.alertOf(a.Kind)); kept != nil && a.Drained {
				kept.Drained = true
				w.nodes.touch(m.node)
			}
			a.Doubled = true
			w.end(m.twin, a, alert.Cancelled, min(max(at, a.Raised), a.Deadline))
		}
		m.twin.troubles = nil
	}
	w.surplus = nil
}

// nidNames are a nid's spellings on an XC and on an EX.
func nidNames(nid int) [2]string {
	return [2]string{fmt.Sprintf("nid%05d", nid), fmt.Sprintf("nid%06d", nid)}
}
