package pipeline

import (
	"cmp"
	"slices"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
)

// live shows a line to the timelines of its speaker and its subjects.
func (p *Pipeline) live(index int, record *parser.Record, event *Event) {
	machine, node, rule := &p.nodes.machine, event.Node, record.Phrase.Rule
	if !record.Undated {
		machine.Hear(record)
	}
	if (len(record.Subjects) > 0 || record.LongList) && believed(record, node) {
		p.readNotice(record, event)
	}
	if node == nil || node.component || rule.NamesOthers() {
		return
	}
	effect := machine.Spoke(node.Name, &node.life, record)
	if event.Verdict = effect.Verdict; rule.Role != catalog.None && p.options.Guide != nil && p.options.Guide.Failed(index, node) {
		machine.Convict(node.Name, &node.life, record)
	}
	if p.settle(node, effect, record, event); effect.Verdict == life.Stopping {
		p.reconsider(record, event) // it may be the first sign that this site logs its shutdowns
	}
}

// readNotice shows a notice to the timelines of its subjects.
func (p *Pipeline) readNotice(record *parser.Record, event *Event) {
	event.Subjects = make([]*Node, 0, len(record.Subjects))
	for _, host := range record.Subjects {
		if subject := p.nodes.subject(host, len(record.Subjects)); subject != nil {
			if event.Subjects = append(event.Subjects, subject); !subject.component {
				p.settle(subject, p.nodes.machine.Named(subject.Name, &subject.life, record), record, event)
			}
		}
	}
	if record.LongList || len(event.Subjects) < len(record.Subjects) {
		p.nodes.unwatched++
	}
}

// settle takes what a line did to one node's timeline.
func (p *Pipeline) settle(node *Node, effect life.Effect, record *parser.Record, event *Event) {
	if effect.Changed {
		p.nodes.touchOnly(node, lifePart)
	}
	if p.nodes.machine.HasChanges() || EndsEpisode(effect.Verdict) {
		p.settleEnds(node, effect, record, event)
	}
}

func (p *Pipeline) settleEnds(node *Node, effect life.Effect, record *parser.Record, event *Event) {
	failed := p.takeChanges(record, event)
	if !EndsEpisode(effect.Verdict) {
		return
	}
	if p.nodes.touchOnly(node, historyPart|outlookPart); p.model != nil {
		p.endHistory(node, record.Time, effect, failed)
	}
	switch {
	case failed || effect.Verdict == life.Failed:
	case effect.Unexplained:
		event.ends = append(event.ends, end{node, record.Time, alert.Firing, -1})
	default:
		event.ends = append(event.ends, end{node, record.Time, alert.Cancelled, -1})
		p.twins.pair(node, record.Time, effect.Verdict == life.Booting)
	}
}

// reconsider finds the crashes that other nodes' lines have made plain. It comes after a whole chunk, where it can,
// since the shutdown that explains a boot is often a few lines behind those that close the gap before it.
func (p *Pipeline) reconsider(record *parser.Record, event *Event) {
	p.nodes.machine.Reconsider()
	p.takeChanges(record, event)
}

// takeChanges gives an event the changes to any node's failures, and reports whether there is a new one.
func (p *Pipeline) takeChanges(record *parser.Record, event *Event) (failed bool) {
	changes := p.nodes.machine.TakeChanges()
	if len(changes) == 0 {
		return false
	}
	for _, change := range slices.Clone(changes) {
		node := p.nodes.named(cmp.Or(change.Now, change.Was).Node)
		if node == nil {
			continue
		}
		if p.nodes.touch(node); change.Was != nil {
			event.Corrections = append(event.Corrections, change)
			continue
		}
		failure, index := *change.Now, len(event.Failures)
		if p.twins.match(node, &failure, record) {
			p.nodes.machine.Excuse(&node.life, failure)
			index = -1
		} else {
			event.Failures = append(event.Failures, failure)
		}
		if p.decliner != nil || node.troubles != nil {
			node.troubled().Fail(failure.Time)
		}
		event.ends, failed = append(event.ends, end{node, failure.Time, alert.Confirmed, index}), true
	}
	return failed
}

// EndsEpisode reports whether a verdict ends the node's present life, so that what it logged before predicts nothing after.
func EndsEpisode(verdict life.Verdict) bool {
	return verdict == life.Failed || verdict == life.Stopping || verdict == life.Booting
}
