// Package ecs writes enriched records and alerts as documents of the Elastic Common Schema.
package ecs

import (
	"slices"
	"strconv"

	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// Encoder writes documents in the Elastic Common Schema. It serves one goroutine.
type Encoder struct {
	// Annotate, unless nil, appends further members of an event's "forewarn".
	Annotate func(b []byte, record *parser.Record, event *pipeline.Event) []byte

	selection Selection
	clock     clock
	texts     phraseTexts

	model       *model.Model // whose texts follow
	modelMember []byte
	leadClasses []string
}

// versionMember names the release of the schema that documents follow.
const versionMember = `,"ecs":{"version":"8.11.0"}`

// A batch's memory doubles, by up to maxSpare, when it may not hold another document.
const roomForOne, maxSpare = 2 << 10, 2 << 20

// NewEncoder returns an encoder of the selected documents.
func NewEncoder(selection Selection) *Encoder { return &Encoder{selection: selection} }

// Events appends a document for each selected record. ids is parallel to records, or nil where nothing needs them.
func (e *Encoder) Events(dst *document.Batch, records []parser.Record, ids []document.ID, out *pipeline.Output) {
	if e.selection == AlertsOnly {
		return
	}
	if e.model != out.Model {
		e.model, e.modelMember = out.Model, nil
		if m := out.Model; m != nil {
			e.modelMember, e.leadClasses = appendModel(nil, m.ID, m.Starter), m.LeadClasses.Names()
		}
	}
	for i := range records {
		if !e.selection.Includes(&out.Events[i]) {
			continue
		}
		if cap(dst.JSON)-len(dst.JSON) < roomForOne {
			dst.JSON = slices.Grow(dst.JSON, roomForOne+min(len(dst.JSON), maxSpare)) // append alone grows by a quarter
		}
		dst.JSON = e.appendEvent(dst.JSON, &records[i], &out.Events[i])
		entry := document.Entry{Time: records[i].Time, End: len(dst.JSON)}
		if ids != nil {
			entry.ID = ids[i]
		}
		dst.Entries = append(dst.Entries, entry)
	}
}

func (e *Encoder) appendEvent(b []byte, record *parser.Record, event *pipeline.Event) []byte {
	b = e.clock.append(append(b, `{"@timestamp":`...), record.Time)
	if record.Phrase == nil || record.Broken {
		b = append(b, versionMember+`,"event":{"kind":"pipeline_error"}`...)
	} else {
		b = append(b, versionMember+`,"event":{"kind":"event"}`...)
	}
	if host := record.Host; host != "" {
		if event.Node != nil {
			host = event.Node.Name
		}
		b = append(document.AppendString(append(b, `,"host":{"name":`...), host), '}')
	}
	b = document.AppendString(append(b, `,"message":`...), record.Message)
	b = appendSyslog(b, record)
	if record.Extra != "" {
		b = append(append(b, ','), record.Extra...)
	}

	b = appendProbability(append(b, `,"forewarn":{"risk":`...), event.Prediction.Risk)
	if event.AtRisk {
		b = appendOutlook(b, event.Prediction, e.leadClasses[e.model.LeadClasses.Of(event.Prediction.Lead)])
	}
	if record.Phrase != nil {
		b = appendHex(appendHex(append(b, `,"phrase":{"id":"`...), uint32(record.Phrase.ID>>32)), uint32(record.Phrase.ID))
		b = append(append(append(b, `","label":"`...), event.Label.String()...), '"')
		if event.Label != catalog.Safe { // most lines are safe, and the text would nearly repeat their message
			b = append(b, e.texts.member(record.Phrase)...)
		}
		b = append(b, '}')
	}
	if event.Node != nil {
		b = appendLocation(b, event.Node.Location, event.NID)
	}
	if len(event.Subjects)+len(event.Failures)+len(event.Corrections) > 0 {
		b = e.appendNotice(b, event)
	}
	if e.Annotate != nil {
		b = e.Annotate(b, record, event)
	}
	if record.Session != "" {
		b = document.AppendString(append(b, `,"session":`...), record.Session)
	}
	if record.Original != "" {
		b = append(append(append(b, `,"original":{`...), record.Original...), '}')
	}
	return append(append(b, e.modelMember...), "}}\n"...)
}

func appendSyslog(b []byte, record *parser.Record) []byte {
	if record.App != "" {
		b = document.AppendString(append(b, `,"process":{"name":`...), record.App)
		if pid, ok := processID(record.PID); ok {
			b = appendInt(append(b, `,"pid":`...), pid)
		}
		b = append(b, '}')
	}
	if record.Priority >= 0 && record.Phrase != nil {
		b = append(appendInt(append(b, `,"log":{"syslog":{"priority":`...), int(record.Priority)), "}}"...)
	}
	return b
}

// processID reads a pid. Syslog allows any word there, and the schema only a number.
func processID(text string) (int, bool) {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0, false
	}
	pid, err := strconv.Atoi(text)
	return pid, err == nil
}

func appendOutlook(b []byte, p model.Prediction, leadClass string) []byte {
	b = appendSeconds(append(b, `,"lead_seconds":`...), p.Lead)
	b = appendSeconds(append(b, `,"lead_low_seconds":`...), p.LeadLow)
	b = appendSeconds(append(b, `,"lead_high_seconds":`...), p.LeadHigh)
	b = document.AppendString(append(b, `,"lead_class":`...), leadClass)
	return document.AppendString(append(b, `,"failure_class":`...), string(p.Class))
}

func appendLocation(b []byte, at nodename.Location, nid int) []byte {
	switch {
	case at.Cabinet != "":
		b = append(append(b, `,"location":{"cabinet":"`...), at.Cabinet...)
		b = appendInt(append(b, `","chassis":`...), at.Chassis)
		b = appendInt(append(b, `,"slot":`...), at.Slot)
		if at.Cabinet[0] == 'x' {
			b = appendInt(append(b, `,"board":`...), at.Board)
		}
		b = appendInt(append(b, `,"node":`...), at.Node)
		if nid >= 0 {
			b = appendInt(append(b, `,"nid":`...), nid)
		}
		return append(b, '}')
	case nid >= 0:
		return append(appendInt(append(b, `,"location":{"nid":`...), nid), '}')
	}
	return b
}

func appendModel(b []byte, id string, starter bool) []byte {
	b = document.AppendString(append(b, `,"model":{"id":`...), id)
	if starter {
		b = append(b, `,"starter":true`...)
	}
	return append(b, '}')
}
