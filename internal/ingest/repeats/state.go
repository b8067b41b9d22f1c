package repeats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"forewarn/internal/base/varint"
	"forewarn/internal/deliver/document"
	"forewarn/parser/stamp"
)

// memoryVersion is the first byte of a stored state. Then come a count and that many chunks, a count and that many
// lines, since format 2 the readings and what was foreseen, and the pipeline's own state.
const memoryVersion = 2

const storedChunkSize, storedLineSize = len(document.ID{}) + 4, 8

// AppendChanges appends what was learned since its last call.
func (m *Memory) AppendChanges(buf []byte) []byte {
	buf = appendCount(append(buf, memoryVersion), len(m.chunks.unsaved))
	for _, key := range m.chunks.unsaved {
		buf = appendChunk(buf, key, m.chunks.find(key))
	}
	buf = appendMarks(appendCount(buf, len(m.lines.unsaved)), m.lines.unsaved)
	m.chunks.unsaved, m.lines.unsaved = m.chunks.unsaved[:0], m.lines.unsaved[:0]
	buf = append(binary.AppendUvarint(buf, uint64(m.readings.unsavedCount)), m.readings.unsaved...)
	m.readings.unsaved, m.readings.unsavedCount = m.readings.unsaved[:0], 0
	for _, t := range m.foreseen.tables() {
		buf = t.appendChanges(buf)
	}
	return buf
}

// AppendState appends all that is known, oldest first. It covers the changes.
func (m *Memory) AppendState(buf []byte) []byte {
	buf = appendCount(append(buf, memoryVersion), len(m.chunks.old)+len(m.chunks.young))
	for _, chunks := range []map[document.ID]copies{m.chunks.old, m.chunks.young} {
		for key, c := range chunks {
			buf = appendChunk(buf, key, c)
		}
	}
	old, young := m.lines.old.marks, m.lines.young.marks
	buf = slices.Grow(buf, (len(old)+len(young)+m.readings.weight)*storedLineSize)
	buf = m.readings.appendAll(appendMarks(appendMarks(appendCount(buf, len(old)+len(young)), old), young))
	for _, t := range m.foreseen.tables() {
		buf = t.appendAll(buf)
	}
	return buf
}

func (m *readingMemory) appendAll(buf []byte) []byte {
	all := slices.Concat(slices.Collect(maps.Values(m.files))...)
	buf = binary.AppendUvarint(buf, uint64(len(all)))
	for _, r := range all {
		buf = appendReading(buf, r, nil, r.lines)
	}
	return buf
}

// How a stored reading begins. From continued on, the number also gives the last offset of the reading that it adds to.
const (
	beginsAnywhere = iota
	beginsAtZero
	continued
)

func appendReading(buf []byte, r, continues *reading, lines []line) []byte {
	var begins uint64
	if continues != nil {
		begins = continued + continues.last
	} else if r.fromZero {
		begins = beginsAtZero
	}
	for _, number := range []uint64{r.file, begins, r.last, r.reach, uint64(r.latest), uint64(len(lines))} {
		buf = binary.AppendUvarint(buf, number)
	}
	for _, l := range lines {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(l.at)<<32|uint64(l.text))
	}
	return buf
}

func (m *readingMemory) restore(in *varint.Reader) {
	for count := in.Unsigned(); count > 0 && !in.Short; count-- {
		file, begins := in.Unsigned(), in.Unsigned()
		r := reading{file: file, fromZero: begins == beginsAtZero, last: in.Unsigned(), reach: in.Unsigned(), latest: stamp.Time(in.Unsigned())}
		var continues *reading
		for _, known := range m.files[file] {
			if begins == continued+known.last {
				continues, r.fromZero, r.lines = known, known.fromZero, known.lines
			}
		}
		for stored := range slices.Chunk(in.Bytes(in.Unsigned()*storedLineSize), storedLineSize) {
			r.lines = append(r.lines, line{text: binary.LittleEndian.Uint32(stored), at: binary.LittleEndian.Uint32(stored[4:])})
		}
		m.put(continues, r)
	}
	m.trim()
}

func appendCount(buf []byte, count int) []byte {
	return binary.LittleEndian.AppendUint32(buf, uint32(count))
}

func appendChunk(buf []byte, key document.ID, c copies) []byte {
	return binary.LittleEndian.AppendUint32(append(buf, key[:]...), c.stored)
}

func appendMarks(buf []byte, marks []uint64) []byte {
	for _, mark := range marks {
		buf = binary.LittleEndian.AppendUint64(buf, mark)
	}
	return buf
}

// Restore takes up what AppendState or AppendChanges wrote, and returns what follows it.
func (m *Memory) Restore(data []byte) (rest []byte, err error) {
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	if data[0] != 1 && data[0] != memoryVersion {
		return nil, fmt.Errorf("it has format %d and this release reads formats up to %d", data[0], memoryVersion)
	}
	chunks, rest, chunksOK := cutCounted(data[1:], storedChunkSize)
	lines, rest, linesOK := cutCounted(rest, storedLineSize)
	in := varint.Reader{Rest: rest}
	if data[0] > 1 {
		m.readings.restore(&in)
		for _, t := range m.foreseen.tables() {
			t.restore(&in)
		}
	}
	if !chunksOK || !linesOK || in.Short {
		return nil, errors.New("it is cut short")
	}
	for ; len(chunks) > 0; chunks = chunks[storedChunkSize:] {
		m.chunks.put(document.ID(chunks), copies{stored: binary.LittleEndian.Uint32(chunks[len(document.ID{}):])})
	}
	for ; len(lines) > 0; lines = lines[storedLineSize:] {
		m.lines.put(binary.LittleEndian.Uint64(lines))
		m.lines.young.restored = true
	}
	return in.Rest, nil
}

func cutCounted(data []byte, itemSize int) (items, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	size, data := int(binary.LittleEndian.Uint32(data))*itemSize, data[4:]
	if size > len(data) {
		return nil, nil, false
	}
	return data[:size], data[size:], true
}
