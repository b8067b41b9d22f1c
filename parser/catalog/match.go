package catalog

import (
	"slices"
	"strings"
)

// gramLength is how much fixed text a pattern is indexed by.
const gramLength = 4

// index finds the few patterns worth trying on a skeleton: each is filed under one piece of its fixed text.
type index struct {
	buckets [1 << 14]int32 // one more than the first pattern filed here
	next    []int32        // likewise, for each pattern, the next in its bucket
	grams   []uint32
}

func bucketOf(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - 14) }

func (g *glob) grams() []uint32 {
	var grams []uint32
	for _, run := range g.runs {
		var gram uint32
		fixed := 0
		for i := range len(run) {
			gram = gram<<8 | uint32(run[i])
			if fixed++; run[i] < ' ' {
				fixed = 0
			}
			if fixed >= gramLength {
				grams = append(grams, gram)
			}
		}
	}
	return grams
}

// build files each pattern under the piece that the fewest other patterns share.
func (x *index) build(patterns []*pattern) {
	shared := map[uint32]int{}
	for _, p := range patterns {
		for _, gram := range p.shape.grams() {
			shared[gram]++
		}
	}
	for i, p := range patterns {
		gram := slices.MinFunc(p.shape.grams(), func(a, b uint32) int { return shared[a] - shared[b] })
		bucket := &x.buckets[bucketOf(gram)]
		x.grams, x.next = append(x.grams, gram), append(x.next, *bucket)
		*bucket = int32(i + 1)
	}
}

// appendLikely appends, in catalog order, the patterns whose piece occurs in skeleton.
func (x *index) appendLikely(likely []int32, skeleton string) []int32 {
	var gram uint32
	for i := range len(skeleton) {
		c := lower(skeleton[i])
		if isGap(c) {
			if c = ' '; byte(gram) == ' ' {
				continue
			}
		}
		gram = gram<<8 | uint32(c)
		for p := x.buckets[bucketOf(gram)]; p != 0; p = x.next[p-1] {
			if x.grams[p-1] == gram && !slices.Contains(likely, p-1) {
				likely = append(likely, p-1)
			}
		}
	}
	slices.Sort(likely)
	return likely
}

// Candidates are the patterns that fit one skeleton, in catalog order.
type Candidates []*pattern

// Candidates returns what may match the messages that have this skeleton.
func (c *Catalog) Candidates(skeleton string) Candidates {
	var (
		found  Candidates
		got    captures
		likely [32]int32
	)
	for _, i := range c.index.appendLikely(likely[:0], skeleton) {
		if p := c.patterns[i]; p.shape.match(skeleton, &got) {
			found = append(found, p)
		}
	}
	return found
}

// GoByVoice reports whether Match gives one answer for all the skeleton's messages from speakers who sound alike.
func (c Candidates) GoByVoice() bool {
	return !slices.ContainsFunc(c, func(p *pattern) bool { return p.numeric || p.from.hosts != nil })
}

// Match is the catalog's answer for one message. It is comparable.
type Match struct {
	decides, names, classes *pattern
	// Code is the protected token, a substring of the message.
	Code string
	// imitates is set when the message has the words of a rule, but not its speaker.
	imitates bool
}

// Match settles which candidates apply to message from this speaker.
func (c Candidates) Match(message string, who *Speaker) Match {
	var m Match
	user := who.User
	for _, p := range c {
		var code string
		if p.numeric {
			var got captures
			if !p.exact.match(message, &got) || !p.takes(got[opCode]) {
				continue
			}
			code = got[opCode]
		}
		if !p.from.include(who, user) || who.Unbelieved && p.rule.NamesOthers() {
			m.imitates = m.imitates || p.isWorthImitating()
			continue
		}
		user = false // a rule that asks for a user's facility makes the line an ordinary one
		if m.decides == nil {
			m.decides = p
		}
		if m.classes == nil && p.rule.Class != "" {
			m.classes = p
		}
		if m.Code == "" {
			m.Code = code
		}
		if p.template != "" {
			m.names = p
		}
		if p.template != "" || p.quotes {
			break
		}
	}
	return m
}

func (p *pattern) takes(code string) bool {
	return len(p.codes) == 0 || slices.ContainsFunc(p.codes, func(listed string) bool { return strings.EqualFold(listed, code) })
}

// isWorthImitating is false of what no model reads, and of a daemon's everyday words, such as "error:".
func (p *pattern) isWorthImitating() bool {
	r := &p.rule
	return r.Label != Safe && (r.Label == Error || r.NamesOthers() || p.template != "" || p.from.kernel && r.Class != "")
}

// noRule is shared by all the phrases that the catalog does not know, and so stays in cache.
var noRule Rule

// Rule returns the deciding rule, never nil. One with no class takes that of a later match.
func (m Match) Rule() *Rule {
	if m.decides == nil {
		return &noRule
	}
	if m.classes == nil || m.classes == m.decides {
		return &m.decides.rule
	}
	rule := m.decides.rule
	rule.Class = m.classes.rule.Class
	return &rule
}

// Template returns the template that the catalog names, or else masked().
// Either way it keeps the numbers on which the match depended. An imitation never gets the real thing's template.
func (m Match) Template(masked func() string) string {
	code := strings.ToLower(m.Code)
	switch {
	case m.names != nil:
		return strings.ReplaceAll(m.names.template, "{code}", code)
	case m.imitates:
		return masked() + " [other speaker]"
	case code != "":
		return masked() + " [" + code + "]"
	case m.decides != nil && m.decides.numeric:
		return masked() + " [" + m.decides.source + "]"
	}
	return masked()
}
