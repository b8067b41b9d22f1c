package pipeline

import (
	"math"
	"slices"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// What these methods return is a copy, which another goroutine may read while the pipeline moves on.

// NodeView is how one node stands.
type NodeView struct {
	Name      string
	Condition life.Condition
	Outlook   model.Prediction // what remains of its last prediction
}

// NodeDetail is all that is known of one node.
type NodeDetail struct {
	NodeView
	NID   int          // -1 where unknown
	Alert *alert.Alert // the open one, if any
	// Decline is nil unless its troubles give it a risk, and DecliningAlert unless one is open.
	Decline        *DecliningNode
	DecliningAlert *alert.Alert
	Runs           []history.Run   // what the model reads, oldest first
	Lines          []history.Quote // the same, for people
	Names          []string        // all under which it may have had an alert or failed
}

// visibleRisk is the least that sets a node apart from the healthy ones.
const visibleRisk = 0.02

// Names returns the names of at most limit nodes, in no order.
func (p *Pipeline) Names(limit int) []string {
	names := make([]string, 0, min(limit, len(p.nodes.byName)))
	for name, node := range p.nodes.byName {
		if len(names) == limit {
			break
		}
		if p.shown(node) {
			names = append(names, name)
		}
	}
	return names
}

// Notable returns the nodes that are not up, or whose risk is worth showing, in no order.
func (p *Pipeline) Notable(now stamp.Time) (views []NodeView) {
	for _, node := range p.nodes.byName {
		if view := p.view(node, now); (view.Condition != life.Up || view.Outlook.Risk >= visibleRisk) && p.shown(node) {
			views = append(views, view)
		}
	}
	return views
}

// Detail finds a node by any of its names, or returns nil.
func (p *Pipeline) Detail(host string, now stamp.Time) *NodeDetail {
	node := p.nodes.byName[p.nodes.names.Resolve(host)]
	if node == nil {
		return nil
	}
	detail := &NodeDetail{NodeView: p.view(node, now), NID: node.NID, Runs: slices.Clone(node.history.Runs()), Names: []string{node.Name}}
	detail.Lines = history.Quotes(detail.Runs)
	if node.NID >= 0 && node.Location.Cabinet != "" {
		names := nidNames(node.NID)
		detail.Names = append(detail.Names, names[:]...)
	}
	if a := node.imminent(); a != nil {
		detail.Alert = new(*a)
	}
	if a := firing(node.alertOf(alert.Declining)); a != nil {
		detail.DecliningAlert = new(*a)
	}
	if view, ok := p.declining(node, now); ok {
		detail.Decline = &view
	}
	return detail
}

// firing returns an alert if it is open, and otherwise nil.
func firing(a *alert.Alert) *alert.Alert {
	if a == nil || a.State != alert.Firing {
		return nil
	}
	return a
}

// Down returns the failure of each node that has not come back from one, in no order. Whether it had a warning is not known.
func (p *Pipeline) Down() (failures []life.Failure) {
	for _, node := range p.nodes.byName {
		told := node.life.Failures()
		if len(told) > 0 && p.shown(node) && node.life.Condition(node.life.Began(math.MaxInt64)) == life.Down {
			failure := told[len(told)-1]
			failure.Warning = life.NotKnown
			failures = append(failures, failure)
		}
	}
	return failures
}

// Firing returns the open imminent alerts, in no order.
func (p *Pipeline) Firing() []alert.Alert { return p.watcher.feeds.firing() }

// FiringDeclines returns the open declining alerts, in no order.
func (p *Pipeline) FiringDeclines() []alert.Alert { return p.watcher.slowFeeds.firing() }

func (all *feeds) firing() (alerts []alert.Alert) {
	for i := range all {
		for _, open := range all[i].open {
			if open.current() && open.alert.State == alert.Firing {
				alerts = append(alerts, *open.alert)
			}
		}
	}
	return alerts
}

// shown leaves out blades, routers and the like, and a nid that has since turned out to be another node's name.
func (p *Pipeline) shown(node *Node) bool { return !node.component && !p.superseded(node) }

func (p *Pipeline) view(node *Node, now stamp.Time) NodeView {
	view := NodeView{Name: node.Name, Condition: node.life.Condition(now)}
	if p.model != nil {
		view.Outlook = node.outlookAt(now, p.model.Horizon())
	}
	return view
}

// Window returns the node that a host name stands for, or nil if no line named it, and what the model
// would read of it at a time. Unlike the rest here it is no copy, and is valid until the next Process.
func (p *Pipeline) Window(host string, at stamp.Time) (*Node, []history.Run) {
	node := p.nodes.byName[p.nodes.names.Resolve(host)]
	if node == nil || p.model == nil {
		return node, nil
	}
	return node, node.history.Window(p.model.Shape(), at)
}
