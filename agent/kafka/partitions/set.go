// Package partitions is what an agent knows of the partitions that it holds.
//
// Each partition has a pipeline of its own, whose results depend on that partition's messages alone. So it does not
// matter which agent reads it, what else that agent reads, or how far ahead the other partitions are; and a partition
// that is lost is forgotten whole. What only the whole machine shows is counted at the edge, and comes with each line.
package partitions

import (
	"iter"
	"slices"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Set is a service's own pipeline, for what its listeners hear, together with those of its partitions.
// Only the first is stored. It serves one goroutine.
type Set struct {
	*pipeline.Pipeline
	options      pipeline.Options
	edge         bool // it has one pipeline for everything
	partitions   map[int32]*partition
	inspector    inspector
	scoutChanges int
}

// NewSet returns a set with no partition. It never changes options.Nodes.
func NewSet(own *pipeline.Pipeline, options pipeline.Options, edge bool) *Set {
	return &Set{Pipeline: own, options: options, edge: edge, partitions: map[int32]*partition{}}
}

// Reset forgets every node, and keeps the partitions and the places in them.
func (s *Set) Reset() error {
	for p := range s.withScouts() {
		p.pipeline = nil
	}
	return s.Pipeline.Reset()
}

// Use changes the model of every pipeline.
func (s *Set) Use(m *model.Model) error {
	if err := s.Pipeline.Use(m); err != nil {
		return err
	}
	s.options.Model = m
	for p := range s.withScouts() {
		if p.pipeline != nil && p.pipeline.Use(m) != nil {
			p.pipeline = nil // the old model is about to be freed
		}
	}
	return nil
}

// all leaves out the partitions that are still being read back, whose present is not known yet.
func (s *Set) all() iter.Seq[*pipeline.Pipeline] {
	return func(yield func(*pipeline.Pipeline) bool) {
		for _, p := range s.partitions {
			if p := p.front(); p.isLive() && !yield(p.pipeline) {
				return
			}
		}
		yield(s.Pipeline)
	}
}

// Nodes adds up the pipelines' counts.
func (s *Set) Nodes() (followed int, refused uint64) {
	for p := range s.all() {
		more, moreRefused := p.Nodes()
		followed, refused = followed+more, refused+moreRefused
	}
	return followed, refused
}

// Names returns the names of at most limit nodes.
func (s *Set) Names(limit int) (names []string) {
	for p := range s.all() {
		names = append(names, p.Names(limit-len(names))...)
	}
	return names
}

// Notable returns the nodes that are not up, or are at some risk.
func (s *Set) Notable(now stamp.Time) (views []pipeline.NodeView) {
	for p := range s.all() {
		views = append(views, p.Notable(now)...)
	}
	return views
}

// Detail finds a node by any of its names, or returns nil.
func (s *Set) Detail(host string, now stamp.Time) *pipeline.NodeDetail {
	for p := range s.all() {
		if detail := p.Detail(host, now); detail != nil {
			return detail
		}
	}
	return nil
}

// Firing returns the open alerts.
func (s *Set) Firing() (alerts []alert.Alert) {
	for p := range s.all() {
		alerts = append(alerts, p.Firing()...)
	}
	return alerts
}

// FiringDeclines returns the open declining alerts.
func (s *Set) FiringDeclines() (alerts []alert.Alert) {
	for p := range s.all() {
		alerts = append(alerts, p.FiringDeclines()...)
	}
	return alerts
}

// Declining returns the nodes whose troubles give them a risk, the highest of each partition first.
func (s *Set) Declining(now stamp.Time) (nodes []pipeline.DecliningNode) {
	for p := range s.all() {
		nodes = append(nodes, p.Declining(now)...)
	}
	return nodes
}

// Aliases asks the pipeline that knows the most, since a nid is learned only where its node is.
func (s *Set) Aliases(node string) (names []string) {
	for p := range s.all() {
		if more := p.Aliases(node); len(more) > len(names) {
			names = more
		}
	}
	return names
}

// Intervene records that a node was drained while its alert is open.
func (s *Set) Intervene(node string) {
	s.Pipeline.Intervene(node)
	for p := range s.withScouts() {
		if p.isLive() {
			p.pipeline.Intervene(node)
			p.checkpoints.current = p.checkpoints.current && !slices.ContainsFunc(p.pipeline.FiringDeclines(), func(a alert.Alert) bool { return a.Node == node })
		}
	}
}

// Lapse ends the alerts that would have expired by now, had a format's lines not stopped.
func (s *Set) Lapse(format parser.Format, silence time.Duration) *pipeline.Output {
	out := s.Pipeline.Lapse(format, silence)
	for _, p := range s.partitions {
		if p := p.front(); p.isLive() {
			ended := p.pipeline.Lapse(format, silence)
			p.readBack.drop(ended.Alerts) // reading back would leave them open
			p.checkpoints.current = p.checkpoints.current && len(ended.Declines) == 0
			out.Alerts, out.Declines = append(out.Alerts, ended.Alerts...), append(out.Declines, ended.Declines...)
		}
	}
	return out
}
