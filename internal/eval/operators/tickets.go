package operators

import (
	"forewarn/internal/pipeline/life"
	"forewarn/parser/nodename"
)

// LedgerOf returns a ledger of failures that are in no file. They are in time order, under the names that the logs use.
func LedgerOf(tickets []life.Failure) *Ledger {
	if len(tickets) == 0 {
		return new(Ledger)
	}
	l := &Ledger{nodes: nodename.NewMap(), tickets: tickets, ticketsOf: byNode[*life.Failure]{}}
	for i := range tickets {
		l.ticketsOf.add(tickets[i].Node, &tickets[i])
	}
	return l
}
