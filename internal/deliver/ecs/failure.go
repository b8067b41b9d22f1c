package ecs

import (
	"cmp"
	"strconv"

	"forewarn/internal/deliver/document"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
)

func (e *Encoder) appendNotice(b []byte, event *pipeline.Event) []byte {
	b = appendList(b, "subject", event.Subjects, func(b []byte, subject *pipeline.Node) []byte { return document.AppendString(b, subject.Name) })
	b = appendList(b, "failure", event.Failures, func(b []byte, failure life.Failure) []byte {
		b = e.appendFailure(append(b, '{'), &failure)
		if failure.Warning != life.NotKnown {
			b = strconv.AppendBool(append(b, `,"predicted":`...), failure.Warning == life.Predicted)
		}
		return append(b, '}')
	})
	return appendList(b, "correction", event.Corrections, func(b []byte, change life.Change) []byte {
		b = e.appendFailure(append(b, '{'), cmp.Or(change.Now, change.Was))
		b = e.clock.Append(append(b, `,"reported_time":`...), change.Was.Time)
		return append(strconv.AppendBool(append(b, `,"withdrawn":`...), change.Now == nil), '}')
	})
}

func appendList[T any](b []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(append(append(b, `,"`...), key...), `":[`...)
	for _, item := range items {
		b = append(appendItem(b, item), ',')
	}
	b[len(b)-1] = ']'
	return b
}

func (e *Encoder) appendFailure(b []byte, failure *life.Failure) []byte {
	b = document.AppendString(append(b, `"node":`...), failure.Node)
	b = document.AppendString(append(b, `,"class":`...), string(failure.Class))
	b = e.clock.Append(append(b, `,"time":`...), failure.Time)
	if failure.LastSign != 0 {
		b = e.clock.Append(append(b, `,"last_sign_of_life":`...), failure.LastSign)
	}
	b = strconv.AppendBool(append(b, `,"unusable":`...), failure.Unusable)
	return strconv.AppendBool(append(b, `,"possibly_operator":`...), failure.Operator)
}
