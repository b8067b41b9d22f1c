package repeats

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/parser"
	"forewarn/parser/catalog"
)

// A line is foreseen when the predictor has had it and the spool had to refuse it. Its sender still has its text, so
// only what the predictor made of it is kept, until it comes again.

// Note is what the predictor made of a foreseen line. The texts are the caller's own, without a newline, and mostly empty.
type Note struct {
	Rated bool // Label and Risk are still known
	Label catalog.Label
	Risk  float32

	Outlook  string
	Findings string // these are kept apart, so that no flood of other lines pushes them out
}

// foreseenMemory knows refused input twice over: by its chunk for a long time, and by each line for less long.
type foreseenMemory struct {
	chunks             table
	lines              table // a rating for each
	outlooks, findings table // for each line, a text of each copy that has one
}

const ratingBytes = 9 // the number of copies, the label and the risk

func (f *foreseenMemory) tables() [4]*table {
	f.chunks.generationBytes = 2 * rememberedChunks * (entryBytes + 1)
	f.lines.generationBytes = rememberedLines * (entryBytes + ratingBytes)
	f.outlooks.generationBytes, f.findings.generationBytes = 4<<20, 8<<20
	return [...]*table{&f.chunks, &f.lines, &f.outlooks, &f.findings}
}

func shortKey(key document.ID) uint64 { return binary.BigEndian.Uint64(key[:]) }

// markOf knows a dated line in whatever chunk and at whatever offset it comes. An undated one needs its place.
func markOf(record *parser.Record, place uint64) uint64 {
	if record.Undated {
		return place * spread
	}
	return textHash(record) + uint64(record.Time)*spread
}

// Awaits reports whether any foreseen line has yet to be stored.
func (m *Memory) Awaits() bool {
	f := &m.foreseen
	return f.chunks.len()+f.lines.len()+f.findings.len() > 0
}

// StopAwaiting forgets the foreseen lines. Only AppendState stores that.
func (m *Memory) StopAwaiting() {
	m.foreseen = foreseenMemory{findings: table{forgotten: m.foreseen.findings.forgotten}}
}

// ForgottenFindings counts the foreseen lines whose findings had to make way for later ones.
func (m *Memory) ForgottenFindings() int64 { return m.foreseen.findings.forgotten }

// Foreseen reports whether the predictor has had all of some refused input.
func (m *Memory) Foreseen(key document.ID) bool { return m.foreseen.chunks.get(shortKey(key)) != "" }

// RefuseChunk returns the records of a chunk that are neither stored nor foreseen. Await must follow.
func (m *Memory) RefuseChunk(tag string, key document.ID, c *chunk.Chunk) []parser.Record {
	b := &m.batch
	m.identify(tag, key, xxh3.Uint128{}, c, false)
	copies, fresh := map[uint64]uint32{}, 0
	for i, mark := range b.marks {
		if rating := m.foreseen.lines.get(mark); rating != "" && copies[mark] < copiesIn(rating) {
			copies[mark]++
			continue
		}
		b.Records[fresh], b.marks[fresh] = b.Records[i], mark
		fresh++
	}
	b.Records, b.marks = b.Records[:fresh], b.marks[:fresh]
	return b.Records
}

// RefuseLines is RefuseChunk for raw lines, which come again only as the same batch.
func (m *Memory) RefuseLines(source string, key document.ID, c *chunk.Chunk) []parser.Record {
	m.identify(source, key, xxh3.Uint128{}, c, false)
	return m.batch.Records
}

// Await remembers the records that were last refused, with a note of each.
func (m *Memory) Await(noteOf func(index int) Note) {
	f := &m.foreseen
	f.tables()
	f.chunks.set(m.batch.key, "+")
	for i, mark := range m.batch.marks {
		note := noteOf(i)
		rating := binary.LittleEndian.AppendUint32(make([]byte, 0, ratingBytes), copiesIn(f.lines.get(mark))+1)
		rating = binary.LittleEndian.AppendUint32(append(rating, byte(note.Label)), math.Float32bits(note.Risk))
		f.lines.set(mark, string(rating))
		f.outlooks.push(mark, note.Outlook)
		f.findings.push(mark, note.Findings)
	}
}

func copiesIn(rating string) uint32 {
	if len(rating) != ratingBytes {
		return 0
	}
	return binary.LittleEndian.Uint32([]byte(rating))
}

// recall gives a batch that is being stored the notes of its foreseen records, and forgets them.
func (f *foreseenMemory) recall(b *Batch) *Batch {
	whole := f.chunks.get(b.key) != ""
	if whole {
		f.chunks.set(b.key, "")
	}
	for i, mark := range b.marks {
		rating := f.lines.get(mark)
		copies, findings := copiesIn(rating), f.findings.pop(mark)
		if !whole && copies == 0 && findings == "" {
			continue
		}
		note := &Note{Outlook: f.outlooks.pop(mark), Findings: findings}
		if copies > 0 {
			rest := []byte(rating)
			note.Rated, note.Label, note.Risk = true, catalog.Label(rest[4]), math.Float32frombits(binary.LittleEndian.Uint32(rest[5:]))
			if binary.LittleEndian.PutUint32(rest, copies-1); copies == 1 {
				rest = nil
			}
			f.lines.set(mark, string(rest))
		}
		if b.Foreseen == nil {
			b.Foreseen = make([]*Note, len(b.Records))
		}
		b.Foreseen[i] = note
	}
	return b
}

// push adds a text to those of a key, unless a flood of equal lines has brought enough.
func (t *table) push(key uint64, text string) {
	const enough = 4 << 10
	if text == "" {
		return
	}
	if before := t.get(key); len(before) < enough {
		t.set(key, before+text+"\n")
	}
}

func (t *table) pop(key uint64) string {
	first, rest, found := strings.Cut(t.get(key), "\n")
	if found {
		t.set(key, rest)
	}
	return first
}
