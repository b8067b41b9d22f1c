package pipeline

import (
	"forewarn/internal/history"
	"forewarn/parser/stamp"
)

// Window returns the node that a host name stands for, or nil if no line named it, and what the model
// would read of it at a time. The window is valid until the next Process.
func (p *Pipeline) Window(host string, at stamp.Time) (*Node, []history.Run) {
	node := p.nodes.byName[p.nodes.names.Resolve(host)]
	if node == nil || p.model == nil {
		return node, nil
	}
	return node, node.history.Window(p.model.Shape(), at)
}
