// Package postmortem looks back on one node: how it failed, what the model thought and why, its job, its earlier
// failures, its neighbours and its lines.
//
// The logs are read once, so they may come from a pipe. Of other nodes it keeps only failures and a few recent lines.
package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/sacct"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// Options says what to look back on.
type Options struct {
	Node  string
	At    stamp.Time    // zero: the node's last failure, or else its last alert, its highest risk or its last line
	Back  time.Duration // how far back lines and neighbours are shown
	Lines int           // the most lines to show; zero for all
	Jobs  []sacct.Job

	Model   *model.Model
	Nodes   *nodename.Map
	Actions alert.Actions
	Zone    *time.Location
}

// Story gathers all that the model and the logs say of one node.
type Story struct {
	Options
	pipe *pipeline.Pipeline
	who  identity

	assessments []alert.Alert
	alerts      []alert.Alert // as they fired and ended
	declines    []alert.Alert // likewise
	outlooks    []outlook
	turns       []turn
	findings    pipeline.Findings
	machine     eval.MachineSize
	own, blade  logbook
	echoes      echoes
	jobs        jobLog

	start, end stamp.Time // of the logs
	passed     bool       // the logs have passed At
	unusable   bool       // at At
}

// turn is something that happened to the node or to its alert.
type turn struct {
	at       stamp.Time
	what     string
	endsLife bool
}

const booted = "It began to boot."

// outlook is what the node's troubles said about its next days. decline is nil for no risk.
type outlook struct {
	at      stamp.Time
	decline *pipeline.DecliningNode
}

// New returns a story that has read nothing.
func New(options Options) (*Story, error) {
	pipe, err := pipeline.New(pipeline.Options{Model: options.Model, Assess: options.Node, Nodes: options.Nodes, Actions: options.Actions})
	s := &Story{Options: options, pipe: pipe, who: identity{asked: options.Node, names: options.Nodes}, echoes: echoes{}}
	s.who.refresh()
	s.jobs.who = &s.who
	return s, err
}

// Read takes the next records. It pauses the pipeline wherever the node's outlook for the next days may be wanted,
// since a failure or a boot wipes that out.
func (s *Story) Read(records []parser.Record) error {
	done := 0
	for i := range records {
		r := &records[i]
		passing := s.At != 0 && !s.passed && r.Time > s.At
		if !passing && !s.mayEndLife(r) {
			continue
		}
		if err := s.process(records[done:i]); err != nil {
			return err
		}
		if done = i; passing {
			s.pass()
		}
		s.ask(r.Time)
	}
	return s.process(records[done:])
}

func (s *Story) mayEndLife(r *parser.Record) bool {
	if r.Phrase == nil || r.Phrase.Rule.Role == (catalog.Rule{}).Role || r.Phrase.Rule.Role == catalog.Mention {
		return false
	}
	if n := len(s.outlooks); n > 0 && r.Time.Sub(s.outlooks[n-1].at).Abs() < time.Minute {
		return false
	}
	return s.who.is(r.Host) || slices.ContainsFunc(r.Subjects, s.who.is)
}

func (s *Story) pass() {
	s.ask(s.At)
	standing, _ := s.pipe.Standing(s.Node, s.At)
	s.passed, s.unusable = true, standing.Unusable != nil
	s.own.cut()
	s.blade.cut()
}

func (s *Story) ask(now stamp.Time) {
	o := outlook{at: now}
	if detail := s.pipe.Detail(s.Node, now); detail != nil {
		o.decline = detail.Decline
	}
	s.outlooks = append(s.outlooks, o)
}

func (s *Story) process(records []parser.Record) error {
	out, err := s.pipe.Process(records)
	if err != nil {
		return fmt.Errorf("cannot run the model: %w", err)
	}
	for _, l := range s.who.refresh() {
		s.own.add(l)
	}
	s.machine.Add(out)
	for i := range records {
		s.take(&records[i], &out.Events[i])
	}
	s.assessments = append(s.assessments, out.Assessments...)
	s.alerts, s.declines = s.appendOwn(s.alerts, out.Alerts), s.appendOwn(s.declines, out.Declines)
	return nil
}

func (s *Story) appendOwn(own, alerts []alert.Alert) []alert.Alert {
	for _, a := range alerts {
		if s.who.is(a.Node) || s.who.mayBe(a.Node) {
			own = append(slices.DeleteFunc(own, func(was alert.Alert) bool { return was.ID == a.ID && was.State == a.Corrects }), a)
		}
	}
	return own
}

func (s *Story) take(r *parser.Record, event *pipeline.Event) {
	s.start, s.end = cmp.Or(s.start, r.Time), max(s.end, r.Time)
	s.findings.Take(event)
	if r.Phrase == nil {
		return
	}
	host := ""
	if event.Node != nil {
		host = event.Node.Name
	}
	own := s.who.has(host)
	about := !own && slices.ContainsFunc(event.Subjects, func(n *pipeline.Node) bool { return s.who.has(n.Name) })
	s.jobs.read(r, own, about)
	switch {
	case own:
		s.takeOwn(r, event)
		return
	case about:
		s.own.add(lineOf(r, event, cmp.Or(host, "elsewhere")))
		return
	case host == "":
		return
	case s.who.mayBe(host):
		s.who.hold(host, lineOf(r, event, ""))
	case labelOf(r, event) == catalog.Error && s.who.sharesBlade(host):
		s.blade.add(lineOf(r, event, host))
	}
	if event.Label != catalog.Safe && event.Verdict != life.Ignored {
		s.echoes.hear(r.Phrase.ID, host, r.Time)
	}
}

func (s *Story) takeOwn(r *parser.Record, event *pipeline.Event) {
	switch event.Verdict {
	case life.Stopping:
		s.turns = append(s.turns, turn{r.Time, "It began a planned shutdown.", true})
	case life.Booting:
		s.turns = append(s.turns, turn{r.Time, booted, true})
		s.jobs.boot()
	}
	if pipeline.EndsEpisode(event.Verdict) {
		s.own.cut()
	}
	run := s.own.add(lineOf(r, event, ""))
	if event.Label != catalog.Safe && event.Verdict != life.Ignored {
		s.echoes.join(r.Phrase.ID, run)
	}
}
