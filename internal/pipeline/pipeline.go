// Package pipeline takes parsed records through a node's life, history and the model, to risks and alerts.
//
// The plugin, the agent, replay, evaluation and training all use it. Results depend on the records' own times
// and on nothing later, and input in time order gives the same results however it is cut into calls.
package pipeline

import (
	"cmp"
	"slices"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// Options configures a Pipeline.
type Options struct {
	Model   *model.Model  // nil: failures are found, and nothing is predicted
	Nodes   *nodename.Map // the pipeline teaches it the nids that it reads
	Actions alert.Actions // nil: the defaults
	Assess  string        // a node whose every prediction is wanted in full
	Guide   Guide         // nil where the pipeline sees the whole machine
}

// Pipeline holds the state of every node. It serves one goroutine.
type Pipeline struct {
	options  Options
	model    *model.Model
	nodes    *roster
	scorer   *scorer   // nil without a model
	decliner *decliner // nil unless the model looks days ahead
	twins    twins
	watcher  watcher
	out      Output
	strides  uint8 // wraps around
}

// New returns a pipeline that knows no node yet.
func New(options Options) (*Pipeline, error) {
	if options.Nodes == nil {
		options.Nodes = nodename.NewMap()
	}
	if options.Actions == nil {
		options.Actions = alert.DefaultActions()
	}
	p := &Pipeline{model: options.Model, options: options}
	return p, p.Reset()
}

// Reset forgets every node, but not the nids that were learned.
func (p *Pipeline) Reset() (err error) {
	p.twins, p.scorer = twins{}, nil
	p.nodes, p.out = newRoster(p.options.Nodes), Output{Model: p.model}
	p.watcher = watcher{Options: &p.options, nodes: p.nodes, out: &p.out}
	if p.model != nil {
		err = p.Use(p.model)
	}
	return err
}

// Process enriches records. The output is valid until the next call.
// If the model fails, the output is complete but for the predictions, and the error says why.
func (p *Pipeline) Process(records []parser.Record) (*Output, error) {
	out := &p.out
	out.Events = slices.Grow(out.Events[:0], len(records))[:len(records)]
	out.Alerts, out.Failures, out.Corrections, out.Assessments = out.Alerts[:0], out.Failures[:0], nil, nil
	out.Declines, out.LastLines = out.Declines[:0], nil

	// The network runs between the two passes of each stride, on all of its windows at once.
	var failure error
	for start := 0; start < len(records); {
		end := start
		p.strides++
		for ; end < len(records) && end-start < stride && !p.scorer.full() && p.nodes.mergers == nil; end++ {
			p.observe(end, &records[end], p.nodes.speaker(records[end:]), &out.Events[end])
			out.Events[end].calm = p.calm(out.Events[end].Node, records[end].Time)
		}
		if end == len(records) {
			p.reconsider(&records[end-1], &out.Events[end-1])
		}
		questions, err := p.scorer.answer()
		looks, lookErr := p.decliner.answer()
		failure = cmp.Or(failure, err, lookErr)
		graves := p.scorer.takeGraves()
		for i := start; i < end; i++ {
			if i == end-1 { // a merger ends its stride
				p.inherit()
			}
			before, declines := len(out.Alerts), len(out.Declines)
			if p.watcher.now = records[i].Time; p.watcher.surplus != nil {
				p.watcher.cancelSurplus(records[i].Time)
			}
			for ; len(questions) > 0 && questions[0].record == i; questions = questions[1:] {
				failure = cmp.Or(failure, p.watcher.consider(&questions[0], &records[i], &out.Events[i], p.scorer))
			}
			if len(graves) > 0 && graves[0].record == i {
				p.raiseRisk(out.Events[i].Node, records[i].Time, graves[0].crowd)
				graves = graves[1:]
			}
			if len(looks) > 0 && looks[0].record == i {
				failure, looks = cmp.Or(failure, p.watcher.considerDecline(&looks[0], &records[i], &out.Events[i], p.decliner)), looks[1:]
			}
			p.watcher.follow(&records[i], &out.Events[i])
			out.Events[i].alerts, out.Events[i].declines = int32(len(out.Alerts)-before), int32(len(out.Declines)-declines)
		}
		start = end
	}
	return out, failure
}

// stride is how many records go through the first pass before the second: few enough for a core's own cache, and enough to fill batches.
const stride = 1024

// observe is the first pass: it updates lives and history, and queues what the network must see.
func (p *Pipeline) observe(index int, record *parser.Record, node *Node, event *Event) {
	*event = Event{Node: node, Verdict: life.Ignored}
	heeded := record.Phrase != nil && record.Origin != parser.User
	if heeded {
		node = p.identify(index, record, node)
	}
	if event.Node = node; node != nil {
		event.NID, event.Key = node.NID, node.Key
	}
	if record.Phrase != nil {
		event.Label = record.Phrase.Rule.Label
	}
	if !heeded {
		return
	}
	p.nodes.tidy(record.Time, p.model)
	p.live(index, record, event)

	if p.scorer == nil || event.Label == catalog.Safe {
		return
	}
	p.scorer.presence.Hear(record.Time)
	reading := p.scorer.reader.Read(record)
	word := reading.Word
	switch event.Word = word; {
	case reading.Exact:
		event.Label = word.Label
	case word != nil && word.Label == catalog.Error: // a likeness is no reason to call a line safe
		event.Label = catalog.Error
	}
	if p.decliner != nil && event.Verdict == life.Precursor {
		p.countTrouble(index, record, event, reading)
	}
	switch {
	case event.Verdict != life.Precursor:
	case word != nil && word.Token != 0:
		p.nodes.touchOnly(node, historyPart)
		p.scorer.presence.Count(reading, record)
		node.asked = p.strides
		p.scorer.add(index, node, word, record, func() uint8 { return p.crowd(index, node, word.ID, record.Time) })
	case reading.Grave:
		node.asked = p.strides
		p.scorer.graves = append(p.scorer.graves, graveLine{index, p.crowd(index, node, gravePhrase, record.Time)})
	}
}

// calm reports whether a node will have no risk and no imminent alert when the second pass comes to its latest line.
func (p *Pipeline) calm(node *Node, at stamp.Time) bool {
	return node != nil && !node.watched && node.asked != p.strides && p.nodes.mergers == nil &&
		(node.risk == nil || p.model == nil || at >= node.predicted.Add(p.model.Horizon()))
}

// identify takes what a line teaches about names and about its speaker, and returns the speaker's node.
func (p *Pipeline) identify(index int, record *parser.Record, node *Node) *Node {
	if record.Phrase.Rule.GivesNID {
		if nid, host, ok := record.NID(); ok && (host == record.Host || believed(record, node)) {
			p.learn(nid, host)
			node = p.nodes.find(record.Host)
		}
	}
	if node == nil {
		return nil
	}
	if guide := p.options.Guide; guide != nil {
		if nid := guide.NID(index); nid >= 0 && nid != node.NID {
			p.learn(nid, node.Name)
		}
	}
	if !node.runsJobs && record.RunsJobs() {
		node.runsJobs = true
		p.nodes.touchOnly(node, lifePart)
	}
	return node
}

// believed reports whether a line may speak of other nodes. Where jobs run, a user can write under any tag.
func believed(record *parser.Record, speaker *Node) bool {
	return speaker == nil || !speaker.runsJobs || record.Vouched
}

func (p *Pipeline) crowd(index int, node *Node, id phrase.ID, at stamp.Time) uint8 {
	if guide := p.options.Guide; guide != nil {
		if others, counted := guide.Crowd(index); counted {
			return others
		}
	}
	return p.scorer.crowds.join(id, node, at)
}

// Use changes the model between two calls of Process. Node history and open alerts stay. After an error nothing has changed.
func (p *Pipeline) Use(m *model.Model) error {
	scorer, err := newScorer(m)
	if err != nil {
		return err
	}
	decliner, err := newDecliner(m)
	if err != nil {
		return err
	}
	scorer.crowds.inherit(p.crowds())
	if p.scorer != nil && p.model.ID == m.ID {
		scorer.presence = p.scorer.presence
	}
	p.model, p.scorer, p.decliner, p.out.Model = m, scorer, decliner, m
	return nil
}
