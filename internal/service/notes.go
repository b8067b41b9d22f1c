package service

import (
	"encoding/json"
	"slices"

	"forewarn/internal/ingest/repeats"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
)

// This file carries a line's event from when the line is refused to when it is stored.

type outlook struct {
	AtRisk   *model.Prediction `json:",omitempty"`
	Subjects []string          `json:",omitempty"`
}

type findings struct {
	Failures    []life.Failure `json:",omitempty"`
	Corrections []life.Change  `json:",omitempty"`
}

func noteOf(event *pipeline.Event) repeats.Note {
	note := repeats.Note{Label: event.Label, Risk: event.Prediction.Risk}
	if event.AtRisk || len(event.Subjects) > 0 {
		var o outlook
		if event.AtRisk {
			o.AtRisk = &event.Prediction
		}
		for _, subject := range event.Subjects {
			o.Subjects = append(o.Subjects, subject.Name)
		}
		text, _ := json.Marshal(o) // empty if a figure is no number
		note.Outlook = string(text)
	}
	if len(event.Failures)+len(event.Corrections) > 0 {
		f := findings{slices.Clone(event.Failures), event.Corrections}
		for i := range f.Failures {
			f.Failures[i].Line = "" // the document has it
		}
		text, _ := json.Marshal(f) // cannot fail
		note.Findings = string(text)
	}
	return note
}

// eventOf does without what has been forgotten.
func (s *Service) eventOf(record *parser.Record, note *repeats.Note) pipeline.Event {
	describe := s.enricher.parts.Pipeline.Stranger
	event := pipeline.Event{Label: note.Label, Prediction: model.Prediction{Risk: note.Risk}}
	if record.Host != "" {
		event.Node = describe(record.Host)
		event.NID, event.Key = event.Node.NID, event.Node.Key
	}
	if !note.Rated && record.Phrase != nil {
		event.Label = record.Phrase.Rule.Label
	}
	if o := new(outlook); note.Outlook != "" && json.Unmarshal([]byte(note.Outlook), o) == nil {
		if o.AtRisk != nil && s.enricher.model != nil { // which names the lead classes
			event.AtRisk, event.Prediction = true, *o.AtRisk
		}
		for _, name := range o.Subjects {
			event.Subjects = append(event.Subjects, &pipeline.Node{Name: name})
		}
	}
	if f := new(findings); note.Findings != "" && json.Unmarshal([]byte(note.Findings), f) == nil {
		event.Failures, event.Corrections = f.Failures, f.Corrections
	}
	return event
}

// unforeseen returns the records that the pipeline has not had.
func unforeseen(b *repeats.Batch) (fresh []parser.Record) {
	if len(b.Foreseen) == 0 {
		return b.Records
	}
	for i, note := range b.Foreseen {
		if note == nil {
			fresh = append(fresh, b.Records[i])
		}
	}
	return fresh
}

// withForeseen takes the output for the unforeseen records, and returns one with an event for each record.
func (s *Service) withForeseen(b *repeats.Batch, out *pipeline.Output) *pipeline.Output {
	if len(b.Foreseen) == 0 {
		return out
	}
	all, fresh := make([]pipeline.Event, len(b.Records)), out.Events
	for i, note := range b.Foreseen {
		if note == nil {
			all[i], fresh = fresh[0], fresh[1:]
		} else {
			all[i] = s.eventOf(&b.Records[i], note)
		}
	}
	return &pipeline.Output{Model: out.Model, Events: all}
}
