package pipeline

import (
	"forewarn/internal/base/prefetch"
	"forewarn/parser"
	"forewarn/parser/catalog"
)

// speaker is find for the host of the first record. It must be called for each of the others in turn.
func (r *roster) speaker(records []parser.Record) *Node {
	if len(r.ahead) == 0 {
		r.lookAhead(records)
	}
	node := r.ahead[0]
	if r.ahead = r.ahead[1:]; node == nil {
		return r.find(records[0].Host)
	}
	r.hear(node)
	return node
}

// lookAhead finds the speakers of the first records. Each loop asks for the memory that the next one reads.
func (r *roster) lookAhead(records []parser.Record) {
	var keys [len(r.lookahead)]uint64
	r.ahead = r.lookahead[:min(len(records), len(keys))]
	for i := range r.ahead {
		keys[i] = r.key(records[i].Host)
		r.bySpelled.Prefetch(keys[i])
		if next := i + len(keys); next < len(records) {
			prefetch.Text(records[next].Host)
		}
	}
	for i := range r.ahead {
		if r.ahead[i] = r.bySpelled.Get(keys[i]); mayEnterHistory(&records[i]) {
			prefetch.Whole(r.ahead[i])
			prefetch.Text(records[i].Message)
		} else {
			prefetch.Start(r.ahead[i])
		}
	}
	for i, node := range r.ahead {
		node.prefetchLatest(mayEnterHistory(&records[i]))
	}
}

func mayEnterHistory(record *parser.Record) bool {
	return record.Phrase != nil && record.Phrase.Rule.Label != catalog.Safe
}

// prefetchStored asks for what appendTo will read of the nodes after the first, one link of each chain at a time.
func prefetchStored(nodes []*Node) {
	const lead = 4
	if len(nodes) <= 3*lead {
		return
	}
	prefetch.Whole(nodes[3*lead])
	next := nodes[2*lead]
	prefetch.Text(next.Name)
	next.prefetchLatest(next.unsaved&historyPart != 0)
	if next = nodes[lead]; next.unsaved&historyPart != 0 {
		for i := range next.history.Runs() {
			prefetch.Text(next.history.Runs()[i].Text)
		}
	}
}

// prefetchLatest asks for the ends of a node's lists, where the next line goes.
func (n *Node) prefetchLatest(withHistory bool) {
	if n == nil {
		return
	}
	if n.life.PrefetchLatest(); withHistory {
		prefetch.Last(n.history.Runs())
		prefetch.Start(n.risk)
	}
}
