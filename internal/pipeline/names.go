package pipeline

import (
	"fmt"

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

// merger is a node that has logged under its nid, as twin, before the two names were known for one.
type merger struct{ node, twin *Node }

// learn makes a nid another name of host, and joins their histories. inherit must follow, once the twin's lines have had their answers.
func (p *Pipeline) learn(nid int, host string) {
	known := len(p.nodes.mergers)
	p.nodes.learn(nid, host)
	for _, m := range p.nodes.mergers[known:] {
		if p.model != nil {
			m.node.history.Take(&m.twin.history, p.model.Shape())
		}
	}
}

// inherit gives each merged node its twin's risk, troubles and open alerts. An alert keeps the name under which people were told of it.
func (p *Pipeline) inherit() {
	for _, m := range p.nodes.mergers {
		node, twin := m.node, m.twin
		if twin.predicted > node.predicted {
			node.predicted, node.atRisk().outlook = twin.predicted, twin.outlook()
		}
		switch a, own := twin.imminent(), node.alertOf(alert.Imminent); {
		case a == nil:
		case own != nil && own.ID == a.ID: // it was restored under both names
			twin.risk.alert = nil
		case firing(own) == nil:
			risk := node.atRisk()
			risk.alert, risk.alertFeed, twin.risk.alert = a, twin.risk.alertFeed, nil
			p.watcher.track(node, a)
		}
		if twin.risk != nil {
			for _, o := range twin.risk.outcomes {
				node.atRisk().keep(o)
			}
			twin.risk.outcomes = nil
		}
		if twin.troubles != nil {
			p.inheritTroubles(node, twin)
		}
	}
	p.nodes.mergers = nil
}

func (p *Pipeline) inheritTroubles(node, twin *Node) {
	own, theirs := node.troubled(), twin.troubles
	own.Take(&theirs.State)
	switch a := firing(theirs.alert); {
	case a == nil, own.alert != nil && own.alert.ID == a.ID: // the second was restored under both names
	case firing(own.alert) == nil:
		own.alert, own.alertFeed = a, theirs.alertFeed
		p.watcher.track(node, a)
	default: // a node holds one alert of a kind
		p.watcher.surplus = append(p.watcher.surplus, openAlert{node, a})
	}
	twin.troubles = nil
}

// cancelSurplus ends the declining alerts that mergers have left without a node. It is apart from inherit, which may run
// when there is no output to put them in.
func (w *watcher) cancelSurplus(at stamp.Time) {
	for _, o := range w.surplus {
		o.alert.Stopped = 0 // no stop is the reason
		w.end(o.node, o.alert, alert.Cancelled, min(max(at, o.alert.Raised), o.alert.Deadline))
	}
	w.surplus = nil
}

// holder returns the node that has the open alerts that were raised under a name, or nil.
func (p *Pipeline) holder(name string) *Node {
	if node := p.nodes.byName[name]; node != nil && (node.imminent() != nil || firing(node.alertOf(alert.Declining)) != nil) {
		return node
	}
	return p.nodes.byName[p.nodes.names.Resolve(name)]
}

// nidNames are a nid's spellings on an XC and on an EX.
func nidNames(nid int) [2]string {
	return [2]string{fmt.Sprintf("nid%05d", nid), fmt.Sprintf("nid%06d", nid)}
}
