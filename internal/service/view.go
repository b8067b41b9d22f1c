package service

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/eval/scoreboard"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/model/wording"
	"forewarn/parser/stamp"
)

// Each method here takes its turn with the chunks, so it only copies, and leaves sorting and encoding to the caller.

// Overview is how the service stands. Only Firing and Declining may be changed.
type Overview struct {
	Stats
	Now   time.Time
	Clock stamp.Time // the time in the logs

	Manifest   *model.Manifest // nil without a model
	ModelError error           // and why
	Problems   []Problem       // of a source
	Live       scoreboard.Figures
	Wording    []wording.Change

	Firing, Ended []alert.Alert
	Failures      []life.Failure
	LastLines     []pipeline.LastLines
	Alerted       map[string]pipeline.NodeView // how the open alerts' nodes stand now, by the names in the alerts
	Intake        string                       // says where to send logs

	Declining []alert.Alert         // the open declining alerts; Firing are imminent, and Ended of both kinds
	Declines  map[alert.State]int64 // how many have taken each state since Open
}

// Silence is how long no line has arrived.
func (o *Overview) Silence() time.Duration { return o.Now.Sub(cmp.Or(o.Live.LastLine, o.Live.Used)) }

// Overview costs little, however many nodes there are.
func (s *Service) Overview() *Overview {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	o := &Overview{
		Stats: s.currentStats(), Now: now, Clock: s.board.Clock(now),
		ModelError: s.enricher.modelErr, Live: s.board.Figures(now), Firing: s.enricher.pipeline.Firing(), Problems: slices.Concat(s.watch.problems(), s.orderProblems(), s.enricher.problems),
	}
	if jobs := o.Response.Scheduler; jobs != nil && jobs.Shortfall != "" {
		o.Problems = append(o.Problems, Problem{Kind: "kafka_no_share", Title: "This agent drains no node", Detail: jobs.Shortfall})
	}
	o.Declining, o.Declines = s.enricher.pipeline.FiringDeclines(), maps.Clone(s.declines)
	o.Ended, o.Failures = s.board.Past()
	o.LastLines, o.Intake, o.Alerted = s.board.Happenings().LastLines, s.intake, map[string]pipeline.NodeView{}
	for _, open := range [...][]alert.Alert{o.Firing, o.Declining} {
		for i := range open {
			if node := s.enricher.pipeline.Detail(open[i].Node, o.Clock); node != nil {
				o.Alerted[open[i].Node] = node.NodeView
			}
		}
	}
	if whole, ok := s.enricher.pipeline.(*pipeline.Pipeline); ok { // a partition sees too few nodes to miss a precursor
		o.Wording = whole.Wording()
	}
	if m := s.enricher.model; m != nil {
		o.Manifest = &m.Manifest
	}
	return o
}

// SetIntake takes a sentence that tells people where to send logs.
func (s *Service) SetIntake(sentence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intake = sentence
}

// NodeNames returns the names of at most limit nodes that have been heard of.
func (s *Service) NodeNames(limit int) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.enricher.pipeline.Names(limit)
}

// NotableNodes returns the nodes that are at some risk, or not up.
func (s *Service) NotableNodes() []pipeline.NodeView {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.enricher.pipeline.Notable(s.board.Clock(s.now()))
}

// Node finds a node by any of its names, or returns nil.
func (s *Service) Node(name string) *pipeline.NodeDetail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.enricher.pipeline.Detail(name, s.board.Clock(s.now()))
}
