package pipeline

import (
	"iter"

	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// Note is what training needs of a line. With only a time and a node, the node was shut down or booted.
// A correction is a withdrawal and then, if the failure still stands, that failure. Its nodes have only a name.
type Note struct {
	Time      stamp.Time
	Node      *Node
	Phrase    *phrase.Phrase // of a line that may be a warning
	Failure   *life.Failure  // valid as long as the output
	Withdrawn bool           // the node's failure of this time no longer stands
}

// MayWarn reports whether the event's line came from a running node, and is not one that the catalog calls safe.
func (e *Event) MayWarn(record *parser.Record) bool {
	return e.Verdict == life.Precursor && record.Phrase.Rule.Label != catalog.Safe
}

// Notes leaves out the lines that can teach nothing.
func (o *Output) Notes(records []parser.Record) iter.Seq[Note] {
	return func(yield func(Note) bool) {
		for i := range records {
			record, event := &records[i], &o.Events[i]
			if len(event.Corrections)+len(event.ends) > 0 && !event.noteLives(yield) {
				return
			}
			if event.MayWarn(record) && !yield(Note{Time: record.Time, Node: event.Node, Phrase: record.Phrase}) {
				return
			}
		}
	}
}

func (e *Event) noteLives(yield func(Note) bool) bool {
	for _, change := range e.Corrections {
		node := &Node{Name: change.Was.Node, NID: -1}
		if !yield(Note{Time: change.Was.Time, Node: node, Withdrawn: true}) ||
			change.Now != nil && !yield(Note{Time: change.Now.Time, Node: node, Failure: change.Now}) {
			return false
		}
	}
	for _, end := range e.ends {
		if !yield(Note{Time: end.at, Node: end.node, Failure: e.failureOf(end)}) {
			return false
		}
	}
	return true
}
