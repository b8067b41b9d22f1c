// Package operators reads the operators' own records: failures that they know of, and periods to leave out.
package operators

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// TicketSlack is how far a person's record of a failure may be from the log's.
const TicketSlack = time.Hour

// Ledger is what the operators know and the logs do not: failures on record, and periods to leave out.
// The zero value is empty. It reads its node map, so it must not be used while that learns.
type Ledger struct {
	nodes     *nodename.Map
	tickets   []life.Failure
	repairs   []repairRow
	machine   periods
	excluded  byNode[period]
	ticketsOf byNode[*life.Failure] // by time
}

// byNode files records under a node's name and under its nid, since the logs may reveal a nid's node only later.
type byNode[T any] map[nodeKey][]T

// nodeKey is a name, or without one a nid.
type nodeKey struct {
	name string
	nid  int
}

func (b byNode[T]) add(name string, record T) {
	b[nodeKey{name: name}] = append(b[nodeKey{name: name}], record)
	if nid, ok := nodename.ParseNID(name); ok {
		b[nodeKey{nid: nid}] = append(b[nodeKey{nid: nid}], record)
	}
}

// of returns two lists, which may hold the same record. nid is -1 where unknown.
func (b byNode[T]) of(name string, nid int) [2][]T {
	return [2][]T{b[nodeKey{name: name}], b[nodeKey{nid: nid}]}
}

type period struct{ start, end stamp.Time }

// periods, once merged, are in order and do not overlap.
type periods []period

func (p periods) merged() periods {
	slices.SortFunc(p, func(a, b period) int { return cmp.Compare(a.start, b.start) })
	merged := p[:0]
	for _, next := range p {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (p periods) hold(at stamp.Time) bool {
	i := sort.Search(len(p), func(i int) bool { return p[i].end >= at })
	return i < len(p) && p[i].start <= at
}

// Excluded reports whether the operators asked to leave this node out at this time.
func (l *Ledger) Excluded(node string, at stamp.Time) bool {
	if whole := l.machine.hold(at); whole || len(l.excluded) == 0 {
		return whole
	}
	nid, known := l.nodes.NID(node)
	if !known {
		nid = -1
	}
	own := l.excluded.of(node, nid)
	return periods(own[0]).hold(at) || periods(own[1]).hold(at)
}

// TicketsOf returns a node's failures on record after one time and up to another. One may come twice.
func (l *Ledger) TicketsOf(name string, nid int, after, until stamp.Time) (found []*life.Failure) {
	for _, own := range l.ticketsOf.of(name, nid) {
		past := func(at stamp.Time) int { return sort.Search(len(own), func(i int) bool { return own[i].Time > at }) }
		found = append(found, own[past(after):past(max(after, until))]...)
	}
	return found
}

// HasTickets reports whether any failure is on record. Without one no nid need be read, so the pipeline may run ahead.
func (l *Ledger) HasTickets() bool { return len(l.tickets) > 0 }

// Tickets returns the failures on record in time order, under the node names known so far.
func (l *Ledger) Tickets() []life.Failure {
	tickets := slices.Clone(l.tickets)
	for i := range tickets {
		tickets[i].Node = l.nodes.Resolve(tickets[i].Node)
	}
	return tickets
}

// Settle joins the failures found in the logs with the tickets dated from..to, drops what is
// excluded, and splits off the outages of a machine of so many nodes. Where both record a failure, the ticket gives its class,
// and its time if that is the earlier.
func (l *Ledger) Settle(found []life.Failure, from, to stamp.Time, nodes int) (isolated []life.Failure, outages []life.Outage) {
	all := l.renamed(found)
	byNode := map[string][]int{}
	for i := range all {
		byNode[all[i].Node] = append(byNode[all[i].Node], i)
	}
	lastTicket := map[string]stamp.Time{}
	for _, ticket := range l.Tickets() {
		last, seen := lastTicket[ticket.Node]
		switch same := nearest(all, byNode[ticket.Node], ticket.Time); {
		case same != nil:
			if ticket.Class != catalog.Unclassified {
				same.Class = ticket.Class
			}
			if ticket.Time < same.Time {
				same.Time, same.LastSign, same.Died = ticket.Time, ticket.Time, ticket.Time
			}
		case from <= ticket.Time && ticket.Time <= to && (!seen || ticket.Time.Sub(last) >= life.NoticeDelay):
			all, lastTicket[ticket.Node] = append(all, ticket), ticket.Time
		}
	}
	return life.SplitOutages(slices.DeleteFunc(all, func(f life.Failure) bool { return l.Excluded(f.Node, f.Time) }), nodes)
}

// renamed copies failures under their nodes' final names. The boot after a failure may be the first to show
// that Slurm's nid and the console's cname are one node, which then failed once and not twice.
func (l *Ledger) renamed(found []life.Failure) (all []life.Failure) {
	if l.nodes == nil {
		return slices.Clone(found)
	}
	latest := map[string]life.Failure{} // as it was found
	for _, f := range found {
		node := l.nodes.Resolve(f.Node)
		if before, ok := latest[node]; ok && before.Node != f.Node && f.Time.Sub(before.Time).Abs() < life.NoticeDelay {
			continue
		}
		latest[node] = f
		f.Node = node
		all = append(all, f)
	}
	return all
}

// nearest returns the failure among candidates that a ticket of this time records, or nil.
func nearest(failures []life.Failure, candidates []int, at stamp.Time) *life.Failure {
	var best *life.Failure
	slack := TicketSlack
	for _, i := range candidates {
		f := &failures[i]
		gap := f.Time.Sub(at).Abs()
		if f.LastSign != 0 && f.LastSign <= at && at <= f.Time {
			gap = 0 // a dead node may be found many hours later
		}
		if gap <= slack {
			best, slack = f, gap
		}
	}
	return best
}
