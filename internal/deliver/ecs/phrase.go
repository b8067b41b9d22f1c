package ecs

import (
	"forewarn/internal/deliver/document"
	"forewarn/parser/phrase"
)

// phraseTexts keeps the JSON of recent phrases' texts, each in the slot that its id picks.
type phraseTexts [1024]struct {
	template string
	member   []byte
}

// member returns bytes that are valid until the next call.
func (t *phraseTexts) member(p *phrase.Phrase) []byte {
	slot := &t[p.ID%phrase.ID(len(t))]
	if slot.template != p.Template {
		slot.template, slot.member = p.Template, document.AppendString(append(slot.member[:0], `,"text":`...), p.Template)
	}
	return slot.member
}
