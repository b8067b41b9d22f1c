package life

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"forewarn/internal/base/varint"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const timelineVersion = 2

// unchanged stands in place of the count of clues or marks where they are as last stored.
const unchanged = -1

var errDamaged = errors.New("cannot read a node's life: the saved state is damaged")

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		dst = binary.AppendVarint(dst, number)
	}
	return dst
}

func appendPages(dst []byte, pages slots) []byte {
	dst, previous := appendNumbers(dst, int64(len(pages))), slot(0)
	for _, p := range pages {
		dst, previous = appendNumbers(dst, int64(p.first-previous), int64(p.bits)), p.first
	}
	return dst
}

// takeUnsaved returns the pages that hold a span, or with whole set all of them, and empties the span.
func (set slots) takeUnsaved(unsaved *span, whole bool) slots {
	switch {
	case whole:
	case unsaved.end == 0:
		return nil
	default:
		first, _ := set.find(pageOf(unsaved.first).first)
		end, _ := set.find(unsaved.end)
		set = set[first:max(first, end)]
	}
	*unsaved = span{}
	return set
}

func readPages(in *varint.Reader, add func(page)) {
	first := slot(0)
	for count := in.Number(); count > 0 && !in.Short; count-- {
		first += slot(in.Number())
		add(page{max(first, 0) &^ (pageSlots - 1), uint32(in.Number())})
	}
}

// Append appends the timeline, led by a format version. What can be read off the marks is left out,
// and unless whole is set, so is what has not changed since the last call.
func (t *Timeline) Append(dst []byte, whole bool) []byte {
	dst = appendPages(appendNumbers(append(dst, timelineVersion), int64(t.latest), int64(t.latest-t.earlier)), t.heard.takeUnsaved(&t.unsaved, whole))
	if t.cluesSaved && !whole {
		dst = appendNumbers(dst, unchanged)
	} else {
		dst, t.cluesSaved = t.clues.appendTo(appendNumbers(dst, clueKinds)), true
	}
	if t.marksSaved && !whole {
		return appendNumbers(dst, unchanged)
	}
	dst, t.marksSaved = appendNumbers(dst, int64(len(t.marks))), true
	for _, m := range t.marks {
		flags := int64(m.kind)<<2 | int64(m.format)<<8
		if m.tagged {
			flags |= 1
		}
		if m.evidence != nil {
			flags |= 2
		}
		if m.hearsay {
			flags |= 1 << 16
		}
		if m.behind {
			flags |= 1 << 17
		}
		dst = appendNumbers(dst, flags, int64(m.at), int64(m.until-m.at), int64(m.at-m.sign), int64(m.heard[0]), int64(m.heard[0]-m.heard[1]))
		if e := m.evidence; e != nil {
			dst = appendNumbers(dst, int64(e.phrase), int64(e.offset), e.delay.Milliseconds())
			dst = varint.AppendText(varint.AppendText(dst, e.line), e.class)
		}
	}
	return dst
}

// ReadTimeline reads what Append wrote, in this release or an earlier one. Resume must follow.
func ReadTimeline(data []byte) (t Timeline, err error) {
	if len(data) == 0 {
		return t, errDamaged
	}
	in := &varint.Reader{Rest: data[1:]}
	switch data[0] {
	case 1:
		err = t.readFormat1(in)
	case timelineVersion:
		err = t.read(in)
	default:
		return t, fmt.Errorf("cannot read a node's life: it was saved in version %d and this Forewarn reads up to version %d", data[0], timelineVersion)
	}
	if err != nil || in.Short || len(in.Rest) > 0 {
		return Timeline{}, errDamaged
	}
	return t, nil
}

func (t *Timeline) read(in *varint.Reader) error {
	t.latest = stamp.Time(in.Number())
	t.earlier = t.latest - stamp.Time(in.Number())
	readPages(in, func(p page) { t.heard.add(p) })
	if t.cluesSaved = in.Number() == unchanged; !t.cluesSaved {
		t.clues.read(in)
	}
	count := in.Number()
	for t.marksSaved = count == unchanged; count > 0 && !in.Short; count-- {
		flags := in.Number()
		m := mark{kind: kind(flags >> 2 & 63), format: parser.Format(flags >> 8), tagged: flags&1 != 0, at: stamp.Time(in.Number())}
		m.hearsay, m.behind = flags&(1<<16) != 0, flags&(1<<17) != 0
		m.until, m.sign = m.at+stamp.Time(in.Number()), m.at-stamp.Time(in.Number())
		m.heard[0] = slot(in.Number())
		m.heard[1] = m.heard[0] - slot(in.Number())
		if flags&2 != 0 {
			m.evidence = &evidence{
				phrase: phrase.ID(in.Number()), offset: int32(in.Number()), delay: time.Duration(in.Number()) * time.Millisecond,
				line: string(in.Text()), class: catalog.Class(in.Text()),
			}
		}
		if m.kind >= kinds {
			return errDamaged
		}
		t.place(m)
	}
	return nil
}

func (c *clues) appendTo(dst []byte) []byte {
	for _, one := range c {
		var class catalog.Class
		if one.class != nil {
			class = *one.class
		}
		dst = varint.AppendText(appendNumbers(dst, int64(one.at)), class)
	}
	return dst
}

func (c *clues) read(in *varint.Reader) {
	for i := range c {
		if at, class := stamp.Time(in.Number()), in.Text(); len(class) > 0 {
			c[i] = clue{at, new(catalog.Class(class))}
		}
	}
}

// readFormat1 makes one mark of a state that held only the node's present phase.
func (t *Timeline) readFormat1(in *varint.Reader) error {
	if len(in.Rest) < 2 || phase(in.Rest[0]) > unusable {
		return errDamaged
	}
	k := [...]kind{booted: boot, stopped: shutdown, failed: terminal, reported: down, unusable: broken}[in.Rest[0]]
	in.Rest = in.Rest[2:]
	unheard := [2]slot{noSlot, noSlot}
	m := mark{kind: k, at: stamp.Time(in.Number()), until: stamp.Time(in.Number()), heard: unheard}
	_, back, _ := in.Number(), stamp.Time(in.Number()), in.Number()
	t.clues.read(in)
	if m.evidence = (&evidence{class: catalog.Class(in.Text())}); k != ordinary {
		t.place(m)
	}
	if back != 0 {
		t.place(mark{kind: up, at: back, until: back, heard: unheard})
	}
	return nil
}

// Resume adds a timeline that was read to those read before it. Its failures have all been reported.
// The machine must be restored first.
func (m *Machine) Resume(node string, t *Timeline, stored Timeline) {
	if stored.doubted = t.doubted; stored.marksSaved {
		stored.marks = t.marks
	}
	if stored.cluesSaved {
		stored.clues = t.clues
	}
	for _, p := range stored.heard.slots {
		t.heard.add(p)
	}
	stored.heard = t.heard
	*t = stored
	m.reviewQuietly(node, t)
}

// Append appends what has changed since its last call, or with whole set, everything.
func (m *Machine) Append(dst []byte, whole bool) []byte {
	for i := range m.sets {
		set := &m.sets[i]
		if pages := set.takeUnsaved(&set.unsaved, whole); len(pages) > 0 {
			dst = appendPages(appendNumbers(dst, int64(i)), pages)
		}
	}
	return dst
}

// Restore adds what Append wrote, and reports whether that was whole.
func (m *Machine) Restore(data []byte) bool {
	in := &varint.Reader{Rest: data}
	for len(in.Rest) > 0 {
		i := in.Number()
		if i < 0 || i >= int64(len(m.sets)) {
			return false
		}
		readPages(in, func(p page) { m.sets[i].add(p, maxMachinePages) })
	}
	return !in.Short
}
