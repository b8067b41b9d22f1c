package pipeline

import (
	"cmp"
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/decline"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// considerDecline takes the network's answer about a node's next days, and fires an alert if it is due.
func (w *watcher) considerDecline(l *look, record *parser.Record, event *Event, d *decliner) error {
	node := event.Node
	if l.answer.Risk < d.Threshold || !l.answer.Prediction().Fires(d.Threshold) {
		return nil
	}
	if last := node.alertOf(alert.Declining); last != nil {
		if last.Episode().Covers(l.at) || last.State == alert.Firing && (l.at < last.Raised || wild(last, l.at)) {
			return nil
		}
		w.end(node, last, alert.Expired, last.Deadline)
	}
	cause, evidence, err := d.explain(l, time.FixedZone("", int(record.Offset)))
	if err != nil {
		return err
	}
	a := &alert.Alert{
		ID: alert.NewID(node.Name+" "+string(alert.Declining), l.at), Kind: alert.Declining, State: alert.Firing, Node: node.Name, NID: event.NID,
		Raised: l.at, Changed: l.at, Deadline: l.at.Add(decline.Horizon), Prediction: l.answer.Prediction(), Within: l.answer.Within(),
		Cause: cause, Action: alert.Repair, Evidence: evidence, Model: w.out.Model.ID, Starter: w.out.Model.Starter,
	}
	a.LeadClass = alert.LeadClassInDays(a.Prediction.Lead)
	node.troubled().alert, node.troubles.alertFeed = a, record.Format
	w.nodes.touch(node)
	w.track(node, a)
	w.out.Declines = append(w.out.Declines, *a)
	return nil
}

// closeDecline takes the end of a node's life. Only a failure ends its declining alert, since a reboot mends no part.
func (w *watcher) closeDecline(e end, failure *life.Failure) {
	a := e.node.alertOf(alert.Declining)
	switch {
	case a == nil || a.State != alert.Firing || e.at < a.Raised:
	case e.at > a.Deadline:
		w.end(e.node, a, alert.Expired, a.Deadline)
	case e.state == alert.Confirmed:
		w.end(e.node, a, alert.Confirmed, e.at)
		credit(a, failure)
	case a.Stopped == 0:
		a.Stopped = e.at
		w.nodes.touch(e.node)
	}
}

// advanceDeclines takes a line's time as news for declining alerts. A trouble may also show that a stop has mended nothing.
func (w *watcher) advanceDeclines(record *parser.Record, event *Event) {
	speaker, at := event.Node, record.Time
	if event.trouble != 0 {
		if a := speaker.alertOf(alert.Declining); a != nil && a.Stopped != 0 && a.State == alert.Firing && event.trouble == a.Cause.Phrase && at > a.Stopped {
			a.Stopped = 0
			w.nodes.touch(speaker)
		}
	}
	f := &w.slowFeeds[record.Format]
	if len(f.open) == 0 {
		return
	}
	// Some alert is nearly always open, and a node's own is slow to fetch. It matters only if the line is out of some alert's time.
	var own *alert.Alert
	if at > f.open[0].alert.Deadline || f.open[len(f.open)-1].alert.Raised.Sub(at) > clock.Wild {
		own = speaker.alertOf(alert.Declining)
	}
	w.pass(f, record, speaker, own)
}

// DecliningNode is a node with troubles, and what they say about its next days.
type DecliningNode struct {
	Name string
	// Decline has the Risk of failing within five days, RiskWithin any shorter time, and the days that it is likely Within.
	model.Decline
	alert.Cause
	Alerted bool // its declining alert is open
}

// Declining returns the nodes whose troubles give them a risk worth showing, the highest first. It runs the network on
// each node that has troubles, and the pipeline must not have read past now. A model that does not look days ahead gives none.
func (p *Pipeline) Declining(now stamp.Time) (nodes []DecliningNode) {
	for _, node := range p.nodes.byName {
		if view, ok := p.declining(node, now); ok {
			nodes = append(nodes, view)
		}
	}
	slices.SortFunc(nodes, func(a, b DecliningNode) int { return cmp.Or(cmp.Compare(b.Risk, a.Risk), cmp.Compare(a.Name, b.Name)) })
	return nodes
}

// declining leaves a model's errors to Process, which reports them.
func (p *Pipeline) declining(node *Node, now stamp.Time) (view DecliningNode, ok bool) {
	if p.decliner == nil || node.troubles == nil || !p.shown(node) {
		return view, false
	}
	p.decliner.ask(0, node, now)
	looks, err := p.decliner.answer()
	if err != nil || looks[0].answer.Risk < visibleRisk {
		return view, false
	}
	cause, _, err := p.decliner.explain(&looks[0], time.UTC)
	a := node.troubles.alert
	return DecliningNode{node.Name, looks[0].answer, cause, a != nil && a.State == alert.Firing}, err == nil
}
