package phrase

import (
	"hash/maphash"
	"strings"

	"forewarn/parser/catalog"
)

const (
	// cacheSets times two is how many skeletons a table remembers.
	cacheSets = 1 << 14
	// maxVariants bounds the phrases remembered for skeletons whose numbers matter.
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

// entry is what is known about one skeleton: its phrase, or else the patterns that need its numbers.
type entry struct {
	phrase  Phrase
	numeric catalog.Candidates
}

type variant struct {
	key   uint64
	match catalog.Match
}

// NewTable returns an empty table over c.
func NewTable(c *catalog.Catalog) *Table {
	return &Table{catalog: c, seed: maphash.MakeSeed(), variants: map[variant]*Phrase{}}
}

// Lookup returns message's phrase, which holds no reference to message.
// It allocates only for a kind of message that it has not seen lately.
func (t *Table) Lookup(message string) *Phrase {
	t.skeleton = catalog.AppendSkeleton(t.skeleton[:0], message)
	key := maphash.Bytes(t.seed, t.skeleton) | 1 // an empty slot has key 0
	set := &t.sets[key>>1%cacheSets]
	if set[0].key != key {
		if set[1].key != key {
			set[1] = slot{key, t.newEntry(message)}
		}
		set[0], set[1] = set[1], set[0]
	}
	e := set[0].entry
	if e.numeric == nil {
		return &e.phrase
	}
	return t.lookupVariant(variant{key, e.numeric.Match(message)})
}

func (t *Table) newEntry(message string) *entry {
	skeleton := string(t.skeleton)
	candidates := t.catalog.Candidates(skeleton)
	if candidates.Numeric() {
		return &entry{numeric: candidates}
	}
	return &entry{phrase: t.newPhrase(skeleton, candidates.Match(message))}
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
	template := match.Template(func() string { return t.masker.template(skeleton) })
	return Phrase{ID: idOf(template), Template: template, Rule: match.Rule()}
}
