package control

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/watchlist"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline/alert"
	"forewarn/parser/nodeset"
	"forewarn/parser/stamp"
)

// VerdictOrder is about an alert, by its id or by node and time; about a failure, by node and time; or about a window.
type VerdictOrder struct {
	Verdict orders.Kind `json:"verdict"`
	Alert   string      `json:"alert,omitempty"`
	Node    string      `json:"node,omitempty"`
	Time    string      `json:"time,omitempty"`
	Window
	Why
}

func (o order) judge(body VerdictOrder) (r Receipt, err error) {
	var v orders.Verdict
	onAlert := body.Verdict == orders.Right || body.Verdict == orders.Wrong
	byID, byNode, byWindow := body.Alert != "", body.Node+body.Time != "", len(body.Nodes) > 0 || body.From+body.Until+body.For != ""
	switch {
	case onAlert && byID != byNode && !byWindow:
		v, r.Warning, err = o.onAlert(body)
	case onAlert:
		err = refuse("name the alert either by its id, or by its node and if you wish a time")
	case body.Verdict != orders.Planned:
		err = refuse("there is no verdict %.40q: say right, wrong or planned", body.Verdict)
	case byID || byNode == byWindow:
		err = refuse("name either one failure, by its node and if you wish a time, or some nodes and how long")
	case byNode:
		v, err = o.onFailure(body)
	default:
		v, r.Warning, err = o.onWindow(body.Window)
	}
	if err != nil {
		return r, err
	}
	r.ID, v.Signature = v.ID, o.signed
	r.Done, err = o.Orders.Judge(v)
	return r, err
}

func (o order) onAlert(body VerdictOrder) (v orders.Verdict, warning string, err error) {
	overview := o.source.Overview()
	alerts := slices.Concat(overview.Firing, overview.Declining, overview.Ended)
	var found *alert.Alert
	if body.Alert == "" {
		if found, err = o.alertOfNode(body, alerts); err != nil {
			return v, "", err
		}
	} else if i := slices.IndexFunc(alerts, func(a alert.Alert) bool { return a.ID == body.Alert }); i >= 0 {
		found = &alerts[i]
	} else {
		v, err = o.onForgottenAlert(body)
		return v, "", err
	}
	if found.State == alert.Firing {
		warning = "the alert stays open, and counts in the score when it ends; to hold back acts on its node, give a silence"
	}
	if v, err = orders.OnAlert(body.Verdict, found); found.State == alert.Confirmed {
		v.Failure = found.Changed.UTC()
	}
	return v, warning, err
}

// alertOfNode prefers an imminent alert to a declining one that was open beside it, since a decline lasts through the imminent alerts that end it.
func (o order) alertOfNode(body VerdictOrder, alerts []alert.Alert) (*alert.Alert, error) {
	about := func(a alert.Alert) (string, stamp.Time, stamp.Time) { return a.Node, a.Raised, a.Changed }
	found, err := pick(o, body, "alert", slices.Clone(alerts), about)
	if err != nil || found.Kind != alert.Declining {
		return found, err
	}
	beside := slices.DeleteFunc(alerts, func(a alert.Alert) bool {
		return a.Kind == alert.Declining || a.State != alert.Firing && a.Changed < found.Raised
	})
	if imminent, err := pick(o, body, "alert", beside, about); err == nil {
		return imminent, nil
	}
	return found, nil
}

// onForgottenAlert changes an earlier verdict, which has all that is needed of its alert.
func (o order) onForgottenAlert(body VerdictOrder) (orders.Verdict, error) {
	for _, v := range o.Orders.State().Verdicts {
		if v.ID == body.Alert && v.Kind != orders.Planned {
			v.Kind = body.Verdict
			return v, nil
		}
	}
	return orders.Verdict{}, fmt.Errorf("%w: no open or recent alert has the id %.40q", orders.ErrUnknown, body.Alert)
}

func (o order) onFailure(body VerdictOrder) (orders.Verdict, error) {
	found, err := pick(o, body, "failure", o.source.FoundFailures(), func(f watchlist.Spell) (string, stamp.Time, stamp.Time) { return f.Node, f.Time, f.Time })
	if err != nil {
		return orders.Verdict{}, err
	}
	return orders.OnFailure(found.Node, found.Time, o.namesOf(body.Node))
}

func (o order) onWindow(given Window) (v orders.Verdict, warning string, err error) {
	window, err := o.window(given)
	if err != nil {
		return v, "", err
	}
	aliases := o.source.Aliases()
	var also []string
	for node, others := range aliases {
		if !window.Holds([]string{node}) && window.Holds(others) {
			also = append(also, node)
		}
	}
	if warning = unmatched(window.Nodes, aliases); !window.Over(o.signed.At) {
		warning = cmp.Or(warning, "these nodes still page people and are acted on; to hold that back, give a silence too")
	}
	window, err = orders.NewWindow(window.Nodes, window.From, window.Until, also...)
	return orders.Verdict{ID: "planned-" + orders.NewID(), Kind: orders.Planned, Window: window}, warning, err
}

// namesOf returns all the names of a node that has been heard of, or else none.
func (o order) namesOf(name string) []string {
	node := o.source.Node(name)
	if node == nil {
		return nil
	}
	return append([]string{node.Name}, o.source.Aliases(node.Name)[node.Name]...)
}

// pick returns the latest item of the order's node, or the nearest to the order's time.
func pick[T any](o order, body VerdictOrder, noun string, items []T, about func(T) (node string, from, to stamp.Time)) (*T, error) {
	given, err := o.time(body.Time)
	if err != nil {
		return nil, err
	}
	names, at := o.namesOf(body.Node), stamp.Of(given)
	own := slices.DeleteFunc(items, func(item T) bool {
		node, _, _ := about(item)
		return !slices.Contains(names, node) && nodeset.Key(node) != nodeset.Key(body.Node)
	})
	if len(own) == 0 && names == nil {
		return nil, fmt.Errorf("%w: no line has come from or named the node %.80q", orders.ErrUnknown, body.Node)
	} else if len(own) == 0 {
		return nil, fmt.Errorf("%w: no %s of %s is on record", orders.ErrUnknown, noun, names[0])
	}
	begins := func(item T) stamp.Time { _, from, _ := about(item); return from }
	if body.Time == "" {
		return new(slices.MaxFunc(own, func(a, b T) int { return cmp.Compare(begins(a), begins(b)) })), nil
	}
	gap := func(item T) time.Duration { _, from, to := about(item); return max(from.Sub(at), at.Sub(to), 0) }
	nearest := slices.MinFunc(own, func(a, b T) int { return cmp.Compare(gap(a), gap(b)) })
	if gap(nearest) > operators.TicketSlack {
		return nil, fmt.Errorf("%w: no %s of %.80s is within an hour of %s; the nearest is at %s",
			orders.ErrUnknown, noun, body.Node, orders.InWords(given), orders.InWords(begins(nearest).UTC()))
	}
	return &nearest, nil
}
