package pipeline

import (
	"iter"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// Event is what the pipeline adds to a record.
type Event struct {
	Node *Node  // who logged it; nil for a line with no host
	NID  int    // the node's, as known at this line; -1 where unknown
	Key  uint32 // the node's, which spares those who count nodes a read of each

	Verdict  life.Verdict // for Node
	Label    catalog.Label
	Scored   bool
	AtRisk   bool        // the risk is high enough for the lead time and class to mean something
	calm     bool        // its node has no risk and no imminent alert, so the second pass need not fetch it
	Word     *model.Word // that the model took the line for, if any
	Subjects []*Node     // the nodes that a notice is about

	// Prediction is the node's outlook after this line. It is fresh if Scored, and otherwise what remains of the last.
	Prediction model.Prediction
	Failures   []life.Failure // the failures that this line is the first to show, which may be of any node
	// Corrections are of failures that were reported, and that this line shows to be otherwise.
	Corrections []life.Change
	ends        []end
	trouble     phrase.ID // that the line was counted as, if any

	alerts   int32 // how many alerts this line fired or ended
	declines int32 // likewise, declining ones
}

// end is a life that a line shows to be over.
type end struct {
	node    *Node
	at      stamp.Time
	state   alert.State // in which its alert ends; Firing after a boot that may yet prove to follow a crash
	failure int         // its index in the event's Failures, or -1
}

// failureOf returns the failure that an end is, or nil.
func (e *Event) failureOf(over end) *life.Failure {
	if over.failure < 0 {
		return nil
	}
	return &e.Failures[over.failure]
}

// Failed yields the index of each of Failures, with its node.
func (e *Event) Failed() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		for _, end := range e.ends {
			if end.failure >= 0 && !yield(end.failure, end.node) {
				return
			}
		}
	}
}

// Ended yields each node whose life the line shows to be over, for whatever reason, with the time.
func (e *Event) Ended() iter.Seq2[*Node, stamp.Time] {
	return func(yield func(*Node, stamp.Time) bool) {
		for _, end := range e.ends {
			if !yield(end.node, end.at) {
				return
			}
		}
	}
}

// Output is the result of one call of Process.
type Output struct {
	Model    *model.Model
	Events   []Event       // one for each record
	Alerts   []alert.Alert // imminent ones
	Declines []alert.Alert // declining ones
	Failures []life.Failure
	// Corrections come after the Failures of the same output.
	Corrections []life.Change
	LastLines   []LastLines
	// Assessments are the predictions for Options.Assess, each as the alert that it would be.
	Assessments []alert.Alert
}

func (o *Output) report(a *alert.Alert) {
	if a.Kind == alert.Declining {
		o.Declines = append(o.Declines, *a)
	} else {
		o.Alerts = append(o.Alerts, *a)
	}
}

// Part is a run of records, with the alerts that the last of them fired or ended.
type Part struct {
	Records []parser.Record
	Output
}

// Parts cuts the output after each line that changed an alert, so that one stream can hold both in order.
func (o *Output) Parts(records []parser.Record) iter.Seq[*Part] {
	return func(yield func(*Part) bool) {
		start, alerts, declines := 0, o.Alerts, o.Declines
		for i := range o.Events {
			if count, slow := o.Events[i].alerts, o.Events[i].declines; count+slow > 0 || i == len(o.Events)-1 {
				if !yield(&Part{records[start : i+1], Output{Model: o.Model, Events: o.Events[start : i+1], Alerts: alerts[:count], Declines: declines[:slow]}}) {
					return
				}
				start, alerts, declines = i+1, alerts[count:], declines[slow:]
			}
		}
	}
}
