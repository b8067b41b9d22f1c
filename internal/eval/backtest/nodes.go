package backtest

import (
	"forewarn/internal/base/prefetch"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/parser"
	"forewarn/parser/catalog"
)

// nodeState holds together what a line reads of its node, since a backtest's time goes into waiting for memory.
type nodeState struct {
	recent   recentLines
	sequence sequence // of the events that the model reads
	tracks   [2]track // of each follower
}

// nodeStates is shared by the parts of a backtest.
type nodeStates = pipeline.ByNode[nodeState]

// prefetchLater asks for what the events after the first will read, one link of each chain at a time.
func prefetchLater(nodes *nodeStates, records []parser.Record, events []pipeline.Event) {
	const lead = 4
	if len(events) <= 3*lead {
		return
	}
	if event := &events[3*lead]; isTelling(event) {
		nodes.Prefetch(event.Node)
	}
	if event := &events[2*lead]; isTelling(event) {
		prefetch.Whole(nodes.Get(event.Node))
		prefetch.Text(records[2*lead].Message)
	}
	if event := &events[lead]; isTelling(event) {
		if state := nodes.Get(event.Node); state != nil {
			prefetch.All(state.recent)
			prefetch.Last(state.sequence.history.Runs())
			for i := range state.tracks {
				prefetch.Last(state.tracks[i].steps)
			}
		}
	}
}

func isTelling(event *pipeline.Event) bool {
	return event.Verdict == life.Precursor && (event.Scored || event.Label != catalog.Safe)
}
