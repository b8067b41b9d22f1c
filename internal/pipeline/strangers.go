package pipeline

import (
	"slices"

	"forewarn/internal/pipeline/history"
	"forewarn/model"
	"forewarn/model/wording"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// gravePhrase stands for every grave line that the model does not know, among the crowds.
const gravePhrase phrase.ID = 1

// No failure has shown what such a line is worth, so these are a caution and not a measurement.
const (
	graveRisk = 0.1 // of one line that no other node has just logged
	// Together they raise a risk to at most mostGraveRisk, and at most graveShare of the threshold.
	mostGraveRisk = 0.3
	graveShare    = 0.75
)

// graveLine waits for the second pass.
type graveLine struct {
	record int
	crowd  uint8
}

// takeGraves returns the queued lines, which are valid until the next is queued.
func (s *scorer) takeGraves() (graves []graveLine) {
	if s != nil {
		graves, s.graves = s.graves, s.graves[:0]
	}
	return graves
}

// raiseRisk adds a grave line to what remains of a node's outlook. It raises no alert.
func (p *Pipeline) raiseRisk(node *Node, at stamp.Time, crowd uint8) {
	if at < node.predicted {
		return
	}
	outlook := node.outlookAt(at, p.model.Horizon())
	added := graveRisk / (1 + float32(crowd))
	risk := min(outlook.Risk+(1-outlook.Risk)*added, mostGraveRisk, graveShare*p.model.Threshold)
	if risk <= outlook.Risk {
		return
	}
	if outlook.Risk < added { // nothing tells when, so any moment of the horizon is as likely
		horizon := float32(p.model.HorizonSeconds)
		outlook = model.Prediction{LeadLow: 0.1 * horizon, Lead: 0.5 * horizon, LeadHigh: 0.9 * horizon, Class: catalog.Unclassified}
	}
	if guide := p.options.Guide; guide != nil { // it must know which lines the outlook rests on
		basis := history.Run{Phrase: gravePhrase, First: at.Add(-p.model.Horizon()), Last: at}
		guide.Fires(node, append(slices.Clone(node.history.Window(p.model.Shape(), at)), basis), false)
	}
	outlook.Risk = risk
	node.predicted, node.atRisk().outlook = at, outlook
	p.nodes.touchOnly(node, outlookPart)
}

// Wording returns the model's precursors that have stopped appearing, or that other phrases were taken for.
func (p *Pipeline) Wording() []wording.Change {
	if p.scorer == nil {
		return nil
	}
	return p.scorer.presence.Changes()
}
