package pipeline

import (
	"slices"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/decline"
	"forewarn/model"
	"forewarn/model/wording"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const troubleBuckets = 1 << 10

// decliner is the scorer's twin for days ahead: it counts troubles, and runs the network on the nodes that are due a look.
// It is nil for a model that does not look so far.
type decliner struct {
	*model.DeclinePredictor
	mayBeTrouble [troubleBuckets]bool // by the low bits of a phrase's id, so that other lines cost one load

	looks    []look
	spells   []decline.Spell // the looks' own, copied because the nodes move on
	symptoms []model.Symptom // one for each of spells
	nodes    [][]model.Symptom
	padded   []model.Symptom
	answers  []model.Decline
}

// look is one node that the network is asked about.
type look struct {
	record   int
	at       stamp.Time
	spells   []decline.Spell
	symptoms []model.Symptom
	answer   model.Decline
}

// troubles is what only a node with troubles, or one that has just failed, has to keep.
type troubles struct {
	decline.State
	alert     *alert.Alert // the latest declining one, ended or not
	alertFeed parser.Format
}

func newDecliner(m *model.Model) (*decliner, error) {
	predictor, err := m.NewDeclinePredictor()
	if predictor == nil {
		return nil, err
	}
	d := &decliner{DeclinePredictor: predictor}
	for _, trouble := range d.Troubles {
		d.mayBeTrouble[trouble.ID%troubleBuckets] = true
	}
	return d, nil
}

func (n *Node) troubled() *troubles {
	if n.troubles == nil {
		n.troubles = new(troubles)
	}
	return n.troubles
}

// countTrouble takes a line of a running node. A trouble counts under any name that a rule has given it since training,
// but not in other words, in which its address may be missed and every line look new.
func (p *Pipeline) countTrouble(index int, record *parser.Record, event *Event, reading wording.Reading) {
	d, node, id := p.decliner, event.Node, record.Phrase.ID
	if reading.Exact {
		id = reading.Word.ID
	}
	if !d.mayBeTrouble[id%troubleBuckets] {
		return
	}
	token := d.Token(id)
	if token == 0 {
		return
	}
	event.trouble = id
	p.nodes.touchOnly(node, troublesPart)
	if node.troubled().AddMessage(id, &d.Troubles[token-1].Locator, record.Message, record.Time) && !node.troubles.warned(record.Time) {
		d.ask(index, node, record.Time)
	}
}

func (d *decliner) ask(index int, node *Node, at stamp.Time) {
	start := len(d.spells)
	for spell := range node.troubles.Spells(at) {
		if token := d.Token(spell.Phrase); token != 0 {
			d.spells, d.symptoms = append(d.spells, *spell), append(d.symptoms, model.Symptom{Token: token, Trend: spell.Trend(at)})
		}
	}
	d.looks = append(d.looks, look{record: index, at: at, spells: d.spells[start:], symptoms: d.symptoms[start:]})
}

// answer runs the queued looks. They are valid until the next ask.
func (d *decliner) answer() ([]look, error) {
	if d == nil || len(d.looks) == 0 {
		return nil, nil
	}
	looks := d.looks
	d.looks, d.spells, d.symptoms, d.nodes = d.looks[:0], d.spells[:0], d.symptoms[:0], d.nodes[:0]
	for i := range looks {
		d.nodes = append(d.nodes, looks[i].symptoms)
	}
	answers, err := d.predict()
	if err != nil {
		return nil, err
	}
	for i := range looks {
		looks[i].answer = answers[i]
	}
	return looks, nil
}

func (d *decliner) predict() ([]model.Decline, error) {
	d.pad()
	d.answers = slices.Grow(d.answers[:0], len(d.nodes))[:len(d.nodes)]
	return d.answers, d.Predict(d.nodes, d.answers)
}

// pad gives a few nodes one width, since the network runs once for each width and a run costs more than their padding.
func (d *decliner) pad() {
	const few = 64
	if len(d.nodes) > few {
		return
	}
	width := 0
	for _, symptoms := range d.nodes {
		width = max(width, len(symptoms))
	}
	d.padded = slices.Grow(d.padded[:0], width*len(d.nodes))
	for i, symptoms := range d.nodes {
		if len(symptoms) > 0 {
			d.nodes[i] = d.padded[i*width : (i+1)*width]
			clear(d.nodes[i][copy(d.nodes[i], symptoms):])
		}
	}
}

// warned reports whether a line falls under an alert that nothing has ended, so that a look could change nothing.
func (t *troubles) warned(at stamp.Time) bool {
	return t.alert != nil && t.alert.State == alert.Firing && t.alert.Raised <= at && at <= t.alert.Deadline && !t.FailedSince(t.alert.Raised)
}
