package document

import (
	"encoding/binary"
	"math"
	"slices"

	"forewarn/parser/stamp"
)

// Packed is a run of documents in about a third of their size: text that they share is kept once, as a Fragment.
// The zero value is empty. A document is a call of Begin and then any mix of Insert and appending to Text.
//
// Stored, it is the size of its steps as four bytes, the steps, and the text. Each step is a 32-bit number that adds a
// fragment to the document, and then the next bytes of the text. Numbers are little-endian. The form stands by itself,
// so any later release can unpack it whatever fields it writes.
type Packed struct {
	Text []byte

	steps     []byte
	open      step // takes the text from stepped on
	stepped   int
	fragments []*Fragment // by number, less one
	nextID    serial
	documents int
}

// step has the length of its text in the low bits, then the number of its fragment, which is 0 for none, then flags.
type step uint32

const (
	maxLength     = math.MaxUint16
	fragmentShift = 16
	maxFragments  = 1<<13 - 1

	// defines makes the step's text the next fragment.
	defines step = 1 << 29
	// begins starts a document with its @timestamp. The time comes first in the text, and is not part of the length.
	begins step = 1 << 30
	// names puts an id before that time. Without it the id is one more than the last, or at first zero.
	names step = 1 << 31

	idSize, timeSize, stepSize = len(ID{}), 8, 4
)

// Fragment is text that many documents may have. It serves one goroutine.
type Fragment struct {
	text   []byte
	number int // in the Packed that last had it
}

// NewFragment returns a fragment of fixed text.
func NewFragment(text string) Fragment { return Fragment{text: []byte(text)} }

// Rewrite replaces the text with what write appends.
func (f *Fragment) Rewrite(write func([]byte) []byte) { f.text, f.number = write(f.text[:0]), 0 }

// Reset empties p and keeps its memory.
func (p *Packed) Reset() {
	*p = Packed{Text: p.Text[:0], steps: p.steps[:0], fragments: p.fragments[:0]}
}

// Len returns the number of documents.
func (p *Packed) Len() int { return p.documents }

// Begin starts a document with its first member, the @timestamp. The caller ends it, with a brace and a newline.
func (p *Packed) Begin(id *ID, at stamp.Time) {
	// Append alone grows by a quarter, and would copy a large batch many times.
	const roomForOne, maxSpare = 2 << 10, 2 << 20
	if cap(p.Text)-len(p.Text) < roomForOne {
		p.Text = slices.Grow(p.Text, roomForOne+min(len(p.Text), maxSpare))
	}
	this := serialOf(id[:])
	if p.next(begins); this != p.nextID {
		p.Text, p.open = append(p.Text, id[:]...), begins|names
	}
	p.Text = binary.LittleEndian.AppendUint64(p.Text, uint64(at))
	p.stepped, p.nextID = len(p.Text), this.next()
	p.documents++
}

// serial is an ID as a number.
type serial struct{ high, low uint64 }

func serialOf(id []byte) serial {
	return serial{binary.BigEndian.Uint64(id), binary.BigEndian.Uint64(id[8:])}
}

func (s serial) next() serial { return serial{s.high, s.low + 1} }

func (s serial) put(id *ID) {
	binary.BigEndian.PutUint64(id[:], s.high)
	binary.BigEndian.PutUint64(id[8:], s.low)
}

// Insert adds a fragment to the document.
func (p *Packed) Insert(f *Fragment) {
	switch known := uint(f.number-1) < uint(len(p.fragments)) && p.fragments[f.number-1] == f; {
	case !known:
		p.define(f)
	case p.stepped == len(p.Text) && p.open&^(begins|names) == 0:
		p.open |= step(f.number) << fragmentShift
	default:
		p.next(step(f.number) << fragmentShift)
	}
}

func (p *Packed) define(f *Fragment) {
	if len(p.fragments) == maxFragments || len(f.text) > maxLength {
		p.Text = append(p.Text, f.text...)
		return
	}
	p.next(defines)
	p.Text, p.fragments = append(p.Text, f.text...), append(p.fragments, f)
	f.number = len(p.fragments)
	p.next(0)
}

// next ends the open step and opens another.
func (p *Packed) next(open step) {
	length := len(p.Text) - p.stepped
	for ; length > maxLength; length -= maxLength {
		p.steps, p.open = binary.LittleEndian.AppendUint32(p.steps, uint32(p.open|maxLength)), 0
	}
	if ended := p.open | step(length); ended != 0 {
		p.steps = binary.LittleEndian.AppendUint32(p.steps, uint32(ended))
	}
	p.open, p.stepped = open, len(p.Text)
}

// Size returns how much AppendTo appends.
func (p *Packed) Size() int {
	p.next(0)
	if p.documents == 0 {
		return 0
	}
	return stepSize + len(p.steps) + len(p.Text)
}

// AppendTo appends the stored form, which is nothing if there are no documents.
func (p *Packed) AppendTo(dst []byte) []byte {
	if p.Size() == 0 {
		return dst
	}
	return append(append(binary.LittleEndian.AppendUint32(dst, uint32(len(p.steps))), p.steps...), p.Text...)
}
