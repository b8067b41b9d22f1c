package backtest

import "forewarn/model"

// quiet stands for no event: the start and the end of a node's sequence.
const quiet model.Token = 0

// maxGrams bounds the n-gram's memory. Once it is full, only what it knows is counted.
const maxGrams = 1 << 18

// past is a node's last two events, the older first.
type past [2]model.Token

func (p past) then(next model.Token) past { return past{p[1], next} }

// contexts returns the past, and the past with more and more of it forgotten.
func (p past) contexts() [3]past {
	const anything = -1
	return [...]past{p, {anything, p[1]}, {anything, anything}}
}

type gram struct {
	past past
	next model.Token
}

// favourite is what has most often followed a context.
type favourite struct {
	next  model.Token
	count int
}

// tally counts one gram.
type tally struct {
	count   int
	context *favourite
	shorter *tally // the same gram with less of its past, so that an event costs one look-up
}

// ngram is a trigram model with back-off, which learns as the events arrive.
type ngram struct {
	tallies   map[gram]*tally
	likeliest map[past]*favourite
}

func newNGram() *ngram { return &ngram{map[gram]*tally{}, map[past]*favourite{}} }

func (n *ngram) learn(p past, next model.Token) {
	contexts := p.contexts()
	for t := n.tallyOf(contexts[:], next); t != nil; t = t.shorter {
		if t.count++; t.count > t.context.count {
			*t.context = favourite{next, t.count}
		}
	}
}

// tallyOf returns that of the longest context that there is room for, or nil.
func (n *ngram) tallyOf(contexts []past, next model.Token) *tally {
	if len(contexts) == 0 {
		return nil
	}
	context := contexts[0]
	if t := n.tallies[gram{context, next}]; t != nil {
		return t
	}
	shorter := n.tallyOf(contexts[1:], next)
	if len(n.tallies) >= maxGrams {
		return shorter
	}
	if n.likeliest[context] == nil {
		n.likeliest[context] = new(favourite)
	}
	t := &tally{context: n.likeliest[context], shorter: shorter}
	n.tallies[gram{context, next}] = t
	return t
}

func (n *ngram) next(p past) model.Token {
	for _, context := range p.contexts() {
		if best := n.likeliest[context]; best != nil {
			return best.next
		}
	}
	return quiet
}

func (n *ngram) forecast(p past, count int) []model.Token {
	var tokens []model.Token
	for next := n.next(p); next != quiet && len(tokens) < count; next = n.next(p) {
		tokens, p = append(tokens, next), p.then(next)
	}
	return tokens
}
