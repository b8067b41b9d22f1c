// Package wording recognises a model's phrases after an upgrade has reworded them or a rule has renamed them.
//
// A stranger is a phrase that the model does not have. What it is taken for depends on the line and the model alone,
// never on earlier lines, and needs nothing of a model but the templates in its manifest.
package wording

import (
	"cmp"
	"fmt"
	"strings"

	"forewarn/internal/base/hashed"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
)

// Reading is what a model makes of a line.
type Reading struct {
	Word  *model.Word // nil if the line is like none of the model's
	Exact bool        // the line has the word's own wording, though a rule may have renamed it
	Grave bool        // it is like none, and a driver reports serious trouble in it
}

// answerSets times two is how many strangers a Reader remembers.
const answerSets = 1 << 11

// Reader reads lines for one goroutine, in bounded memory.
type Reader struct {
	model *model.Model
	words hashed.Table[model.Word] // its vocabulary, by id
	rules *catalog.Catalog         // without those that the site has added since training
	// These are made at the first stranger.
	phrases *phrase.Table
	index   *index
	answers *[answerSets][2]answer
}

// question is all that an answer depends on: a stranger, and what the catalog may ask of its speaker.
type question struct {
	spelling         uint64
	tag              string
	priority         int16
	origin           parser.Origin
	slurm, mayBeInit bool
}

// answer is what was found for one question.
type answer struct {
	question
	renamed bool // the model's own rules give the line another phrase
	grave   bool
	like    []*known // best first; all but the last need their code to be in the line
}

// NewReader returns a reader of m's phrases.
func NewReader(m *model.Model) (*Reader, error) {
	rules, err := catalog.Parse(m.Catalog())
	if err != nil {
		return nil, fmt.Errorf("cannot read the rules of model %s: %w", m.ID, err)
	}
	r := &Reader{model: m, rules: rules}
	for id, word := range m.Vocabulary {
		r.words.Put(uint64(id), word)
	}
	return r, nil
}

// Read takes a record that has a phrase. It allocates only for a stranger that it has not seen lately.
func (r *Reader) Read(record *parser.Record) Reading {
	if word := r.words.Get(uint64(record.Phrase.ID)); word != nil {
		return Reading{Word: word, Exact: true}
	}
	if record.Origin == parser.User {
		return Reading{}
	}
	a := r.answer(record.Phrase, record)
	if a.renamed { // one rule may cover several of the model's phrases, so each line is looked up
		who := record.Speaker()
		trained := r.phrases.LookupFrom(record.Message, &who)
		if word := r.words.Get(uint64(trained.ID)); word != nil {
			return Reading{Word: word, Exact: true}
		}
		a = r.answer(trained, record)
	}
	for _, k := range a.like {
		if k.code == "" || k.codeIn(record.Message) {
			return Reading{Word: k.word}
		}
	}
	return Reading{Grave: a.grave}
}

func (r *Reader) answer(p *phrase.Phrase, record *parser.Record) *answer {
	r.prepare()
	q := question{p.Spelling, record.App, record.Priority, record.Origin, record.Format == parser.Slurm, record.PID == "1" || record.PID == ""}
	set := &r.answers[(q.spelling+uint64(len(q.tag))+uint64(q.priority))%answerSets]
	for i := range set {
		if set[i].question == q {
			return &set[i]
		}
	}
	q.tag = strings.Clone(q.tag)
	set[1], set[0] = set[0], r.study(p, record)
	set[0].question = q
	return &set[0]
}

func (r *Reader) study(p *phrase.Phrase, record *parser.Record) (a answer) {
	if isImitation(p.Template) {
		return a
	}
	who := record.Speaker()
	if a.renamed = !p.Masked && r.phrases.LookupFrom(record.Message, &who).ID != p.ID; a.renamed {
		return a
	}
	rule := p.Rule
	if rule.Role != catalog.None && rule.Role != catalog.Stuck {
		return a
	}
	// A rule that says nothing of a line is there because the line is innocent, or quotes what a user chose.
	innocent := *rule != (catalog.Rule{}) && rule.Class == "" && rule.Label != catalog.Error
	if innocent && p.Masked {
		return a
	}
	s := stranger{template: p.Template, rule: rule, text: readText(p.Template)}
	if !p.Masked {
		if s.name = new(s.text); !innocent {
			s.text = readText(phrase.Mask(record.Message))
			s.code = s.name.code
		}
	}
	s.program = cmp.Or(programOf(record.Message), programOf(record.App+":"))
	who.Host = "" // an answer serves every host
	a.like = r.index.nearest(&s, &who)
	a.grave = !innocent && isDriver(&who) && s.isGrave(record.Priority)
	return a
}

// isImitation reports whether the catalog found a rule's words in the mouth of someone who cannot know.
func isImitation(template string) bool { return strings.HasSuffix(template, " [other speaker]") }
