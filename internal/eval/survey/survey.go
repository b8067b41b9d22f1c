// Package survey describes a site's logs before any training: what they hold, where they have
// holes, which nodes failed, and how many of those failures the logs gave any warning of.
// Its memory grows with the nodes and the failures, and not with the lines.
package survey

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"forewarn/internal/base/prefetch"
	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/ingest/logfile"
	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// Survey gathers what a pipeline with no model makes of the logs.
type Survey struct {
	ledger      *operators.Ledger
	names       *nodename.Map
	failures    pipeline.Findings
	machineSize eval.MachineSize
	warnings    *warnings
	heard       pipeline.ByNode[recentPhrases] // quicker than by name
	silence     silence
	byFormat    [256]silence

	mayWarn []*recentPhrases // for each of the records at hand that may be a warning, its node
}

// New starts a survey that takes the operators' records into account. names is the pipeline's node map.
func New(ledger *operators.Ledger, names *nodename.Map, horizon time.Duration) *Survey {
	s := &Survey{ledger: ledger, names: names, warnings: newWarnings(ledger, horizon)}
	s.silence.Shortest = horizon
	for format := range s.byFormat {
		s.byFormat[format].Shortest = horizon
	}
	return s
}

// Add takes the next records, with the pipeline's output for them.
func (s *Survey) Add(records []parser.Record, out *pipeline.Output) {
	s.lookUp(records, out.Events)
	for i := range records {
		record, event := &records[i], &out.Events[i]
		prefetchLater(s.mayWarn[i:], records[i:])
		s.failures.Take(event)
		s.warnings.follow(event)
		if record.Phrase != nil && !record.Undated {
			s.silence.heard(record.Time)
			s.byFormat[record.Format].heard(record.Time)
		}
		if node := s.mayWarn[i]; node != nil && !s.ledger.Excluded(node.name, record.Time) {
			s.warnings.saw(node, event.Node, record.Time, record.Phrase)
		}
	}
}

// lookUp counts the nodes, and sets mayWarn.
func (s *Survey) lookUp(records []parser.Record, events []pipeline.Event) {
	s.mayWarn = slices.Grow(s.mayWarn[:0], len(records))[:len(records)]
	for i := range records {
		record, event := &records[i], &events[i]
		for _, subject := range event.Subjects {
			s.machineSize.Count(subject)
		}
		if s.mayWarn[i] = nil; event.Node == nil {
			continue
		}
		node := s.heard.Get(event.Node)
		if node == nil {
			if s.machineSize.Count(event.Node); record.Phrase == nil {
				continue
			}
			node = s.warnings.node(event.Node.Name)
			s.heard.Add(event.Node, node)
		}
		if event.MayWarn(record) {
			s.mayWarn[i] = node
		}
	}
}

// prefetchLater asks for what the records after the first will read of their nodes, one link of each chain at a time.
func prefetchLater(nodes []*recentPhrases, records []parser.Record) {
	const lead = 4
	if len(nodes) <= 2*lead {
		return
	}
	if node := nodes[2*lead]; node != nil {
		prefetch.Start(node)
	}
	if node := nodes[lead]; node != nil {
		if place := bytes.IndexByte(node.tags[:len(node.seen)], byte(records[lead].Phrase.ID)); place >= 0 {
			prefetch.Start(&node.seen[place])
			prefetch.Start(&node.last[place])
		} else {
			prefetch.All(node.last)
			prefetch.Last(node.seen)
		}
	}
}

// Report ends the survey.
func (s *Survey) Report(read logfile.Summary) Report {
	found := s.Findings(read)
	r := Report{
		Files: read.Files, Lines: read.Lines, Unparsed: read.Unparsed, Hosts: len(s.warnings.nodes),
		First: read.First.String(), Last: read.Last.String(), Days: read.Last.Sub(read.First).Hours() / 24,
		Gaps:     s.silence.report(read.Last),
		Failures: len(found.Failures),
		Formats:  s.formats(read),
		Outages:  []Outage{},
		Warnings: s.warnings.report(),
	}
	if read.Unparsed > 0 {
		r.FirstUnparsed = read.FirstUnparsed.String()
	}
	for _, outage := range found.Outages {
		r.Outages = append(r.Outages, Outage{Start: outage.Start.String(), End: outage.End.String(), Nodes: outage.Nodes()})
	}
	r.addFailures(&found)
	return r
}

func (r *Report) addFailures(found *Findings) {
	classes := map[catalog.Class]Class{}
	var leads []time.Duration
	for _, f := range found.Failures {
		class, warning := classes[f.Class], found.Warnings[eval.MomentOf(f)]
		class.Name = f.Class
		class.Failures++
		if warning.Lead > 0 {
			class.Warned++
			leads = append(leads, warning.Lead)
		}
		if warning.Known {
			r.Warnings.ByKnownTrouble++
		}
		if f.Operator {
			r.PossiblyOperator++
		}
		classes[f.Class] = class
	}
	if r.Warnings.Warned = len(leads); len(leads) > 0 {
		slices.Sort(leads)
		r.Warnings.MedianLeadSeconds = leads[len(leads)/2].Seconds()
	}
	r.Classes = slices.AppendSeq([]Class{}, maps.Values(classes))
	slices.SortFunc(r.Classes, func(a, b Class) int { return cmp.Or(b.Failures-a.Failures, cmp.Compare(a.Name, b.Name)) })
}
