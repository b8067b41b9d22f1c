package ecs

import (
	"strings"

	"forewarn/internal/deliver/document"
	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/phrase"
)

// versionMember names the release of the schema that documents follow.
const versionMember = `,"ecs":{"version":"8.11.0"}`

const documentEnd = "}}\n"

// fragments are the text that events share. Of those that vary, each is kept in the slot that its key picks.
type fragments struct {
	event, pipelineError kind
	end                  document.Fragment

	findings    [2048]keyed[findings]
	places      [1024]keyed[nodename.Location]
	priorities  [192]keyed[int]
	lastSession keyed[string]
}

// kind is what follows the timestamp.
type kind struct{ withHost, withoutHost document.Fragment }

func newKind(name string) kind {
	text := versionMember + `,"event":{"kind":"` + name + `"}`
	return kind{document.NewFragment(text + `,"host":{"name":`), document.NewFragment(text)}
}

func newFragments() fragments {
	return fragments{event: newKind("event"), pipelineError: newKind("pipeline_error"), end: document.NewFragment(documentEnd)}
}

// keyed is the fragment of the key that it was last asked for. The zero key is for no text.
type keyed[K comparable] struct {
	key      K
	fragment document.Fragment
}

func (k *keyed[K]) rewrite(key K, write func([]byte) []byte) {
	k.fragment.Rewrite(write)
	k.key = key
}

// findings is the start of the member "forewarn", as far as the lines of a phrase have it in common.
type findings struct {
	phrase    *phrase.Phrase
	label     catalog.Label
	calm      bool // its risk is written as 0. Any other comes before the fragment.
	inCabinet bool // the name of a cabinet follows
}

func (f *fragments) findingsOf(key findings) *document.Fragment {
	var number uint
	if key.phrase != nil {
		number = uint(key.phrase.ID)
	}
	if key.calm {
		number++
	}
	if key.inCabinet {
		number += 2
	}
	slot := &f.findings[number%uint(len(f.findings))]
	if k := &slot.key; k.phrase != key.phrase || k.label != key.label || k.calm != key.calm || k.inCabinet != key.inCabinet {
		slot.rewrite(key, key.append)
	}
	return &slot.fragment
}

func (f findings) append(b []byte) []byte {
	if f.calm {
		b = appendRisk(b, 0)
	}
	if p := f.phrase; p != nil {
		b = appendHex(appendHex(append(b, `,"phrase":{"id":"`...), uint32(p.ID>>32)), uint32(p.ID))
		b = append(append(append(b, `","label":"`...), f.label.String()...), '"')
		if f.label != catalog.Safe { // most lines are safe, and the text would nearly repeat their message
			b = document.AppendString(append(b, `,"text":`...), p.Template)
		}
		b = append(b, '}')
	}
	if f.inCabinet {
		b = append(b, cabinetStart...)
	}
	return b
}

func (f *fragments) place(at *nodename.Location) *document.Fragment {
	slot := &f.places[uint(at.Chassis<<7+at.Slot<<3+at.Board<<2+at.Node)%uint(len(f.places))]
	if k := &slot.key; k.Cabinet == "" || hasBoard(k) != hasBoard(at) || k.Chassis != at.Chassis || k.Slot != at.Slot || k.Board != at.Board || k.Node != at.Node {
		slot.rewrite(*at, func(b []byte) []byte { return appendPlace(b, at) })
	}
	return &slot.fragment
}

func (f *fragments) priority(priority int16) *document.Fragment {
	slot := &f.priorities[int(priority)%len(f.priorities)]
	if key := int(priority) + 1; slot.key != key {
		slot.rewrite(key, func(b []byte) []byte {
			return append(appendInt(append(b, `,"log":{"syslog":{"priority":`...), int(priority)), "}}"...)
		})
	}
	return &slot.fragment
}

func (f *fragments) session(session string) *document.Fragment {
	slot := &f.lastSession
	if slot.key != session {
		// A record's text is valid only as long as its chunk.
		slot.rewrite(strings.Clone(session), func(b []byte) []byte { return document.AppendString(append(b, `,"session":`...), session) })
	}
	return &slot.fragment
}
