package ecs

import (
	"cmp"

	"github.com/zeebo/xxh3"

	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/parser/nodename"
)

// Alerts appends a document for each alert, of either kind, that fired or ended.
func (e *Encoder) Alerts(dst *document.Batch, out *pipeline.Output) {
	for _, alerts := range [...][]alert.Alert{out.Alerts, out.Declines} {
		for i := range alerts {
			a := &alerts[i]
			dst.JSON = e.appendAlert(dst.JSON, a)
			dst.Entries = append(dst.Entries, document.Entry{ID: xxh3.HashString128(a.ID + string(a.State)).Bytes(), Time: a.Changed, End: len(dst.JSON)})
		}
	}
}

func (e *Encoder) appendAlert(b []byte, a *alert.Alert) []byte {
	b = e.clock.Append(append(b, `{"@timestamp":`...), a.Changed)
	b = document.AppendString(append(b, versionMember+`,"event":{"kind":"alert"},"host":{"name":`...), a.Node)
	b = document.AppendString(append(b, `},"message":`...), a.Sentence())
	b = appendRisk(b, a.Prediction.Risk)
	b = appendOutlook(b, a.Prediction, a.LeadClass)
	at, _ := nodename.Locate(a.Node)
	b = appendLocation(b, at, a.NID)
	b = document.AppendString(append(b, `,"alert":{"id":`...), a.ID)
	b = document.AppendString(append(b, `,"kind":`...), string(cmp.Or(a.Kind, alert.Imminent)))
	b = document.AppendString(append(b, `,"state":`...), string(a.State))
	if a.Corrects != "" {
		b = document.AppendString(append(b, `,"corrects":`...), string(a.Corrects))
	}
	b = append(e.clock.Append(append(b, `,"raised":`...), a.Raised), '}')
	b = document.AppendString(append(b, `,"action":`...), a.Action)
	if a.Cause.Part != "" {
		b = document.AppendString(append(b, `,"part":`...), a.Cause.Part)
	}
	if a.Chain != "" {
		b = document.AppendString(append(b, `,"chain":`...), a.Chain)
	}
	if len(a.Jobs) > 0 {
		b = append(b, `,"jobs":[`...)
		for _, job := range a.Jobs {
			b = document.AppendString(append(b, `{"id":`...), job.ID)
			b = document.AppendString(append(b, `,"user":`...), job.User)
			b = append(appendInt(append(b, `,"nodes":`...), job.Nodes), "},"...)
		}
		b[len(b)-1] = ']'
	}
	b = append(b, `,"evidence":[`...)
	for i, line := range a.Evidence {
		if i > 0 {
			b = append(b, ',')
		}
		b = e.clock.Append(append(b, `{"time":`...), line.Time)
		b = document.AppendString(append(b, `,"message":`...), line.Message)
		b = appendInt(append(b, `,"count":`...), line.Count)
		b = append(appendProbability(append(b, `,"contribution":`...), line.Contribution), '}')
	}
	return append(appendModel(append(b, ']'), a.Model, a.Starter), documentEnd...)
}
