package pipeline

import (
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// LastLines is what the model had read of a life that has ended. The pipeline forgets it then.
type LastLines struct {
	Node  string
	Lines []history.Quote // oldest first; never empty
}

// endHistory hands out the lines of a node that may have failed, or that has an alert.
func (p *Pipeline) endHistory(node *Node, at stamp.Time, effect life.Effect, failed bool) {
	telling := failed || effect.Verdict == life.Failed || effect.Unexplained || node.imminent() != nil
	if runs := node.history.Window(p.model.Shape(), at); telling && len(runs) > 0 {
		p.out.LastLines = append(p.out.LastLines, LastLines{node.Name, history.Quotes(runs)})
	}
	node.history.End(at, p.model.Horizon())
}
