// Package ecs writes enriched records and alerts as documents of the Elastic Common Schema.
package ecs

import (
	"strconv"

	"forewarn/internal/base/prefetch"
	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
)

// Encoder writes documents in the Elastic Common Schema. It serves one goroutine.
type Encoder struct {
	// Annotate, unless nil, appends further members of an event's "forewarn".
	Annotate func(b []byte, record *parser.Record, event *pipeline.Event) []byte

	selection Selection
	clock     document.Clock
	fragments

	model       *model.Model
	leadClasses []string

	packed   document.Packed
	unpacker document.Unpacker
}

// NewEncoder returns an encoder of the selected documents.
func NewEncoder(selection Selection) *Encoder {
	return &Encoder{selection: selection, fragments: newFragments()}
}

// Events is Pack for documents that are wanted as JSON at once.
func (e *Encoder) Events(dst *document.Batch, records []parser.Record, ids []document.ID, out *pipeline.Output) {
	e.packed.Reset()
	e.Pack(&e.packed, records, ids, out)
	e.unpacker.Unpack(dst, &e.packed)
}

// Pack appends a document for each selected record. ids is parallel to records, or nil where nothing needs them.
func (e *Encoder) Pack(dst *document.Packed, records []parser.Record, ids []document.ID, out *pipeline.Output) {
	if e.selection == AlertsOnly {
		return
	}
	if e.model != out.Model {
		e.use(out.Model)
	}
	id := new(document.ID)
	for i := range records {
		if !e.selection.Includes(&out.Events[i]) {
			continue
		}
		if ids != nil {
			id = &ids[i]
		}
		prefetchLater(records[i:], out.Events[i:])
		dst.Begin(id, records[i].Time)
		e.packLine(dst, &records[i], &out.Events[i])
		e.packFindings(dst, &records[i], &out.Events[i])
	}
}

// prefetchLater asks for the text and the nodes of the next records, which have left the cache since they were read.
func prefetchLater(records []parser.Record, events []pipeline.Event) {
	const lead = 8
	if len(records) <= 3*lead {
		return
	}
	prefetch.Start(&records[3*lead].Message)
	prefetch.Text(records[2*lead].Message)
	if node := events[2*lead].Node; node != nil {
		prefetch.Start(node)
		prefetch.Start(&node.Location)
	}
	if node := events[lead].Node; node != nil {
		prefetch.Text(node.Name)
	}
}

func (e *Encoder) use(m *model.Model) {
	e.model = m
	e.end.Rewrite(func(b []byte) []byte {
		if m != nil {
			b, e.leadClasses = appendModel(b, m.ID, m.Starter), m.LeadClasses.Names()
		}
		return append(b, documentEnd...)
	})
}

// packLine writes the members that the schema has.
func (e *Encoder) packLine(p *document.Packed, record *parser.Record, event *pipeline.Event) {
	kind := &e.event
	if record.Phrase == nil || record.Broken {
		kind = &e.pipelineError
	}
	var b []byte
	if host := record.Host; host == "" {
		p.Insert(&kind.withoutHost)
		b = p.Text
	} else {
		if event.Node != nil {
			host = event.Node.Name
		}
		p.Insert(&kind.withHost)
		b = append(document.AppendString(p.Text, host), '}')
	}
	b = document.AppendString(append(b, `,"message":`...), record.Message)
	if record.App != "" {
		b = document.AppendString(append(b, `,"process":{"name":`...), record.App)
		b = append(appendPID(b, record.PID), '}')
	}
	p.Text = b
	if record.Priority >= 0 && record.Phrase != nil {
		p.Insert(e.priority(record.Priority))
	}
	if record.Extra != "" {
		p.Text = append(append(p.Text, ','), record.Extra...)
	}
}

// packFindings writes the member "forewarn", and ends the document.
func (e *Encoder) packFindings(p *document.Packed, record *parser.Record, event *pipeline.Event) {
	node := event.Node
	shared := findings{
		phrase: record.Phrase, label: event.Label,
		calm:      !event.AtRisk && tenThousandths(event.Prediction.Risk) == 0,
		inCabinet: node != nil && node.Location.Cabinet != "",
	}
	if !shared.calm {
		p.Text = appendRisk(p.Text, event.Prediction.Risk)
	}
	if event.AtRisk {
		p.Text = appendOutlook(p.Text, event.Prediction, e.leadClasses[e.model.LeadClasses.Of(event.Prediction.Lead)])
	}
	p.Insert(e.findingsOf(shared))
	if shared.inCabinet {
		p.Text = append(p.Text, node.Location.Cabinet...)
		p.Insert(e.place(&node.Location))
		p.Text = endLocation(p.Text, event.NID)
	} else if node != nil {
		p.Text = appendLocation(p.Text, node.Location, event.NID)
	}
	if len(event.Subjects)+len(event.Failures)+len(event.Corrections) > 0 {
		p.Text = e.appendNotice(p.Text, event)
	}
	if e.Annotate != nil {
		p.Text = e.Annotate(p.Text, record, event)
	}
	if record.Session != "" {
		p.Insert(e.session(record.Session))
	}
	if record.Original != "" {
		p.Text = append(append(append(p.Text, `,"original":{`...), record.Original...), '}')
	}
	p.Insert(&e.end)
}

// appendPID leaves out a pid that is no number. Syslog allows any word there, and the schema does not.
func appendPID(b []byte, text string) []byte {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return b
	}
	pid, err := strconv.Atoi(text)
	switch {
	case err != nil:
		return b
	case text[0] == '0':
		text = strconv.Itoa(pid)
	}
	return append(append(b, `,"pid":`...), text...)
}

func appendRisk(b []byte, risk float32) []byte {
	return appendProbability(append(b, `,"forewarn":{"risk":`...), risk)
}

func appendOutlook(b []byte, p model.Prediction, leadClass string) []byte {
	b = appendSeconds(append(b, `,"lead_seconds":`...), p.Lead)
	b = appendSeconds(append(b, `,"lead_low_seconds":`...), p.LeadLow)
	b = appendSeconds(append(b, `,"lead_high_seconds":`...), p.LeadHigh)
	b = document.AppendString(append(b, `,"lead_class":`...), leadClass)
	return document.AppendString(append(b, `,"failure_class":`...), string(p.Class))
}

func appendModel(b []byte, id string, starter bool) []byte {
	b = document.AppendString(append(b, `,"model":{"id":`...), id)
	if starter {
		b = append(b, `,"starter":true`...)
	}
	return append(b, '}')
}
