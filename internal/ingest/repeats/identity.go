package repeats

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/parser"
)

// ChunkKey names a chunk by all that its sender says about it.
func ChunkKey(tag string, entries []byte, chunkID string) document.ID {
	return xxh3.Hash128Seed(entries, xxh3.HashStringSeed(chunkID, xxh3.HashString(tag))).Bytes()
}

// PieceKey names a piece of a chunk. The first has the chunk's own name.
func PieceKey(chunk document.ID, number int) document.ID {
	if number == 0 {
		return chunk
	}
	return xxh3.Hash128Seed(chunk[:], uint64(number)).Bytes()
}

// LinesKey names raw lines, which have no identity but their text.
func LinesKey(source, sender string, lines []string) document.ID {
	key := xxh3.HashString128Seed(sender, xxh3.HashString(source))
	for _, line := range lines {
		key = xxh3.HashString128Seed(line, key.Hi^key.Lo)
	}
	return key.Bytes()
}

// Repeated reports whether a chunk is stored already.
func (m *Memory) Repeated(key document.ID) bool { return m.chunks.find(key).repeated() }

// Acknowledge notes that a chunk's sender has been told that it is stored.
func (m *Memory) Acknowledge(key document.ID) {
	if c := m.chunks.find(key); c.stored != everyCopy {
		c.acknowledged++
		m.chunks.put(key, c)
	}
}

// Batch is the lines of some input that are not stored yet. It is valid until the memory gives another.
type Batch struct {
	Records []parser.Record
	IDs     []document.ID
	// Foreseen is empty unless the predictor has had some of the records. Then it has a note of each, nil for the rest.
	Foreseen []*Note

	key   uint64
	marks []uint64 // by which refused records are known when they come again
}

// TakeChunk remembers a chunk that is no repeat, and returns its new records.
// named says that the sender gave it an id of its own.
func (m *Memory) TakeChunk(tag string, key document.ID, named bool, c *chunk.Chunk) *Batch {
	copies := m.chunks.find(key)
	if copies.stored++; named || c.Precise {
		copies.stored = everyCopy // no other chunk can have its key
	}
	m.chunks.put(key, copies)
	m.chunks.unsaved = append(m.chunks.unsaved, key)
	m.identify(tag, key, xxh3.Hash128Seed(key[:], uint64(copies.acknowledged)), c, true)
	m.readings.keep()
	return m.foreseen.recall(&m.batch)
}

// TakeLines gives raw lines ids that no others have.
func (m *Memory) TakeLines(source string, key document.ID, c *chunk.Chunk) *Batch {
	var unique document.ID
	_, _ = rand.Read(unique[:]) // never fails
	m.identify(source, key, xxh3.Hash128(unique[:]), c, true)
	return m.foreseen.recall(&m.batch)
}

// identify fills the batch, and leaves out tail's second reading of a line. Only lines that are being stored are remembered.
//
// A dated line that tail located is named by its file, offset, text and time, whatever chunk it comes in.
// Any other is named by base, which stands for one copy of its chunk, and by its place in that.
// An undated line could well recur at the same offset after a rotation, so it counts as read before only
// when the line before it does too.
func (m *Memory) identify(tag string, key document.ID, base xxh3.Uint128, c *chunk.Chunk, storing bool) {
	b, tagHash := &m.batch, xxh3.HashString(tag)
	*b = Batch{Records: c.Records[:0], IDs: b.IDs[:0], key: shortKey(key), marks: b.marks[:0]}
	m.readings.place(tagHash, c)
	marked := !storing || m.Awaits()
	var reread bool
	for i := range c.Records {
		record, origin, spot := &c.Records[i], &c.Origins[i], m.readings.spots[i]
		id := xxh3.Uint128{Hi: base.Hi, Lo: base.Lo + uint64(i)}
		place := b.key + uint64(i)
		if spot.run == nowhere {
			reread = false
		} else {
			located, run := xxh3.HashString128Seed(origin.Record, tagHash), &m.readings.runs[spot.run]
			if place = located.Lo; !record.Undated {
				located.Lo += uint64(record.Time)
			}
			var seen bool
			if storing {
				seen = m.lines.add(origin.File, origin.Offset, located.Lo)
			} else {
				seen = m.lines.has(origin.File, origin.Offset, located.Lo)
			}
			if !record.Undated && !seen { // or the store would take a new line for the old one
				id = located
			}
			reread = seen && !run.doubtful && (reread || !record.Undated) || run.repeats(int(spot.index))
		}
		if reread {
			continue
		}
		if marked {
			b.marks = append(b.marks, markOf(record, place))
		}
		if b.Records = b.Records[:len(b.Records)+1]; len(b.Records) <= i {
			b.Records[len(b.Records)-1] = *record
		}
		var name document.ID
		binary.BigEndian.PutUint64(name[:], id.Hi)
		binary.BigEndian.PutUint64(name[8:], id.Lo)
		b.IDs = append(b.IDs, name)
	}
}
