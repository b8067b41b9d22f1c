package pipeline

import (
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// Node is one host that logs. It fills five cache lines, and most log lines need only the first two.
type Node struct {
	Name string
	NID  int    // -1 where unknown
	Key  uint32 // tells nodes apart in a crowd

	unsaved   parts
	component bool  // a blade, router or the like: it logs, but is no node that could fail
	runsJobs  bool  // so users can log as it
	heard     bool  // since the last sweep
	hearsay   bool  // only notices have named it
	lines     uint8 // that it has logged, as far as this counts
	watched   bool  // its imminent alert may be open
	asked     uint8 // the number of the last stride that queued a line of it for the second pass
	predicted stamp.Time
	risk      *risk     // nil for most nodes
	troubles  *troubles // likewise

	life     life.Timeline
	history  history.History
	Location nodename.Location // its Cabinet is empty where the name tells no place
}

// risk is what only a node with a recent prediction or alert has to keep.
type risk struct {
	outlook   model.Prediction // as of predicted
	alert     *alert.Alert     // the latest imminent one, ended or not
	alertFeed parser.Format    // of the line that raised it
	earlier   []alert.Episode  // of the alerts before it, which late lines may still belong to
	outcomes  []outcome        // of its alerts of both kinds
}

func (n *Node) atRisk() *risk {
	if n.risk == nil {
		n.risk = new(risk)
	}
	return n.risk
}

// forget drops what no line from a time on can reach, and returns nil if that is all. Outcomes are kept longer by lag.
func (r *risk) forget(before, predicted stamp.Time, lag time.Duration) *risk {
	if r == nil {
		return nil
	}
	r.earlier = slices.DeleteFunc(r.earlier, func(e alert.Episode) bool { return e.Until < before })
	r.outcomes = slices.DeleteFunc(r.outcomes, func(o outcome) bool { return o.Changed.Add(lag) < before })
	if r.alert != nil && r.alert.State != alert.Firing && r.alert.Changed < before {
		r.alert = nil
	}
	if r.alert == nil && len(r.earlier)+len(r.outcomes) == 0 && predicted < before {
		return nil
	}
	return r
}

// outlook returns the node's latest prediction.
func (n *Node) outlook() model.Prediction {
	if n.risk == nil {
		return model.Prediction{}
	}
	return n.risk.outlook
}

// outlookAt returns what remains of that at a time.
func (n *Node) outlookAt(at stamp.Time, horizon time.Duration) model.Prediction {
	if outlook := n.outlook(); outlook.Risk > 0 {
		return outlook.After(at.Sub(n.predicted), horizon)
	}
	return model.Prediction{}
}

// alertOf returns the node's latest alert of a kind, or nil.
func (n *Node) alertOf(kind alert.Kind) *alert.Alert {
	switch {
	case kind != alert.Declining && n.risk != nil:
		return n.risk.alert
	case kind == alert.Declining && n.troubles != nil:
		return n.troubles.alert
	}
	return nil
}

// imminent returns the node's open imminent alert, or nil. It reads nothing more of one that it has found ended.
func (n *Node) imminent() (open *alert.Alert) {
	if n.watched {
		open = firing(n.alertOf(alert.Imminent))
		n.watched = open != nil
	}
	return open
}

// openAlerts has the node's open alert of each kind, or nil in its place.
func (n *Node) openAlerts() [2]*alert.Alert {
	return [...]*alert.Alert{n.imminent(), firing(n.alertOf(alert.Declining))}
}

func (n *Node) alerted() bool { return n.openAlerts() != [2]*alert.Alert{} }

// feedOf returns the format of the line that raised one of the node's latest alerts.
func (n *Node) feedOf(a *alert.Alert) parser.Format {
	if a.Kind == alert.Declining {
		return n.troubles.alertFeed
	}
	return n.risk.alertFeed
}
