package phrase

import (
	"hash/maphash"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/parser/catalog"
)

const (
	// cacheSets times two is how many skeletons a table remembers.
	cacheSets = 1 << 14
	// maxVariants bounds the phrases remembered for skeletons whose numbers or speakers matter.
	maxVariants = 1 << 12
)

// Table finds phrases, and remembers recent ones in bounded memory. Use one per goroutine.
type Table struct {
	catalog  *catalog.Catalog
	seed     maphash.Seed // random, so that no log text can be made to collide
	sets     [cacheSets][2]slot
	variants map[variant]*Phrase
	skeleton []byte
	masker   masker
}

type slot struct {
	key   uint64
	entry *entry
}

// entry is what is known about one skeleton. Nearly all its messages match as the first did.
type entry struct {
	phrase     Phrase
	known      bool // the catalog has candidates
	byVoice    bool // a speaker with the first one's voice gets the same match
	voice      catalog.Voice
	candidates catalog.Candidates
	match      catalog.Match
}

type variant struct {
	key   uint64
	match catalog.Match
}

// NewTable returns an empty table over c.
func NewTable(c *catalog.Catalog) *Table {
	return &Table{catalog: c, seed: maphash.MakeSeed(), variants: map[variant]*Phrase{}}
}

// Lookup is LookupFrom for a message that can be anyone's.
func (t *Table) Lookup(message string) *Phrase { return t.LookupFrom(message, catalog.Anyone()) }

// LookupFrom returns message's phrase, which holds no reference to message.
// It allocates only for a kind of message that it has not seen lately.
func (t *Table) LookupFrom(message string, who *catalog.Speaker) *Phrase {
	t.skeleton = catalog.AppendSkeleton(t.skeleton[:0], message)
	key := maphash.Bytes(t.seed, t.skeleton) | 1 // an empty slot has key 0
	set := &t.sets[key>>1%cacheSets]
	if set[0].key != key {
		if set[1].key != key {
			set[1] = slot{key, t.newEntry(message, who)}
		}
		set[0], set[1] = set[1], set[0]
	}
	e := set[0].entry
	if !e.known || e.byVoice && who.Has(&e.voice) {
		return &e.phrase
	}
	if match := e.candidates.Match(message, who); match != e.match {
		return t.lookupVariant(variant{key, match})
	}
	return &e.phrase
}

func (t *Table) newEntry(message string, who *catalog.Speaker) *entry {
	skeleton := string(t.skeleton)
	candidates := t.catalog.Candidates(skeleton)
	match := candidates.Match(message, who)
	match.Code = strings.Clone(match.Code)
	e := &entry{phrase: t.newPhrase(skeleton, match), known: candidates != nil, candidates: candidates, match: match}
	if e.byVoice = e.known && candidates.GoByVoice(); e.byVoice {
		e.voice = who.Voice()
	}
	return e
}

func (t *Table) lookupVariant(v variant) *Phrase {
	if p, ok := t.variants[v]; ok {
		return p
	}
	if len(t.variants) >= maxVariants {
		clear(t.variants)
	}
	v.match.Code = strings.Clone(v.match.Code)
	p := t.newPhrase(string(t.skeleton), v.match)
	t.variants[v] = &p
	return &p
}

func (t *Table) newPhrase(skeleton string, match catalog.Match) Phrase {
	var masked string
	template := match.Template(func() string {
		masked = t.masker.template(skeleton)
		return masked
	})
	p := Phrase{ID: idOf(template), Template: template, Rule: match.Rule(), Masked: template == masked}
	own := skeleton
	if p.Masked {
		own = skeleton[:len(skeleton)-len(withoutTag(skeleton))] + masked
	}
	p.Spelling = xxh3.HashStringSeed(own, uint64(p.ID))
	if *p.Rule != (catalog.Rule{}) {
		p.Spelling = xxh3.HashStringSeed(string(p.Rule.Class), p.Spelling+uint64(p.Rule.Role)<<8+uint64(p.Rule.Label))
	}
	return p
}
