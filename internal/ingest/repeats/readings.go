package repeats

import (
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"forewarn/internal/ingest/chunk"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Fluent Bit 3.0.0 to 5.0.2 count offsets from 0 again at each start, wherever in the file they go on. Then a line that
// is read again has another offset, and a new line may have the offset of an old one. So lines are also known by
// their order: a reading that starts at 0 repeats another if it begins with the lines that the other has from some point on.

const (
	readingsPerFile = 8
	readingWeight   = 16      // what a reading costs in memory, in lines
	compareBudget   = 1 << 22 // lines that one chunk may compare; past it, lines count as new
	// sureRun is how many lines of one instant must agree. Fewer could be a burst that the file really has twice.
	sureRun = 8
)

// line is a hash of a line's host and text, and one of its time, which is 0 if it has none.
type line struct{ text, at uint32 }

func lineOf(record *parser.Record) line {
	l := line{text: uint32(textHash(record))}
	if !record.Undated {
		l.at = uint32(uint64(record.Time)*spread>>32) | 1
	}
	return l
}

const spread = 0x9e3779b97f4a7c15

func textHash(record *parser.Record) uint64 {
	return xxh3.HashString(record.Message) ^ xxh3.HashString(record.Host)*spread
}

// reading is lines of one file that tail read in one go.
type reading struct {
	lines    []line
	fromZero bool   // lines[0] had offset 0
	last     uint64 // the offset of the last line
	reach    uint64 // how far behind that the next line can start
	latest   stamp.Time
	file     uint64
}

// run is a reading as it will be with the lines of the chunk in hand.
type run struct {
	reading
	continues *reading // nil for a new one
	added     int      // where the chunk's lines start
	earliest  stamp.Time

	again []span // lines that another reading has
	// doubtful is set if its offsets are those of another reading and its lines are not, so that an equal offset says nothing.
	doubtful bool
}

type span struct{ from, to int }

func (r *run) repeats(index int) bool {
	return slices.ContainsFunc(r.again, func(s span) bool { return s.from <= index && index < s.to })
}

// spot is a record's place in a run.
type spot struct{ run, index int32 }

// nowhere is the run of a record that tail did not locate.
const nowhere = -1

// readingMemory keeps the latest readings of each file.
type readingMemory struct {
	files  map[uint64][]*reading // by a hash of tag and path, the one that was last added to at the end
	weight int

	// Of the chunk in hand.
	runs   []run
	spots  []spot
	open   map[uint64]int32 // the latest run of each file
	budget int

	unsaved      []byte
	unsavedCount int
}

// place sorts a chunk's records into runs, and finds what those repeat. It remembers nothing.
func (m *readingMemory) place(tagHash uint64, c *chunk.Chunk) {
	clear(m.runs)
	m.runs, m.spots, m.open = m.runs[:0], m.spots[:0], nil
	previous, current := &chunk.Origin{}, int32(nowhere)
	for i := range c.Origins {
		origin := &c.Origins[i]
		sameFile := origin.File == previous.File
		// Multiline filters give several records one offset, which then tells nothing.
		if origin.File == "" || sameFile && origin.Offset == previous.Offset {
			m.spots, previous = append(m.spots, spot{run: nowhere}), origin
			continue
		}
		if !sameFile || origin.Offset < previous.Offset {
			current = m.runFor(xxh3.HashStringSeed(origin.File, tagHash), origin.Offset)
		}
		r, record := &m.runs[current], &c.Records[i]
		if len(r.lines) == cap(r.lines) {
			r.lines = slices.Grow(r.lines, len(r.lines)) // append alone grows by a quarter
		}
		m.spots, previous = append(m.spots, spot{current, int32(len(r.lines))}), origin
		r.lines, r.last, r.reach = append(r.lines, lineOf(record)), origin.Offset, uint64(len(origin.Record))
		if !record.Undated {
			r.earliest, r.latest = min(r.earliest, record.Time), max(r.latest, record.Time)
		}
	}
	m.budget = compareBudget
	for i := range m.runs {
		m.compare(&m.runs[i])
	}
}

func (m *readingMemory) runFor(file, offset uint64) int32 {
	number, begun := m.open[file]
	if begun && offset > m.runs[number].last {
		return number
	}
	r := run{reading: reading{file: file, fromZero: offset == 0}, earliest: math.MaxInt64}
	for _, known := range m.files[file] {
		if !begun && offset > known.last && offset-known.last <= known.reach {
			r.reading, r.continues, r.added = *known, known, len(known.lines)
		}
	}
	if m.open == nil {
		m.open = map[uint64]int32{}
	}
	m.open[file], m.runs = int32(len(m.runs)), append(m.runs, r)
	return int32(len(m.runs) - 1)
}

func (m *readingMemory) compare(r *run) {
	var rival, twin bool
	for _, other := range m.files[r.file] {
		undated := r.earliest == math.MaxInt64
		if other == r.continues || r.earliest > other.latest && !undated {
			continue
		}
		if r.fromZero && other.fromZero {
			same, whole := m.agree(r.lines, other.lines)
			if rival = true; whole && varied(r.lines[:same]) {
				twin = true // and its offsets tell the rest
				continue
			}
		}
		if r.fromZero && r.added < len(other.lines) {
			if head, _, found := m.overlap(r.lines, other.lines); found {
				r.again = append(r.again, head)
			}
		}
		if other.fromZero { // the backlog of the earlier start comes after the first lines of the later one
			if _, tail, found := m.overlap(other.lines, r.lines); found {
				r.again = append(r.again, tail)
			}
		}
	}
	r.doubtful = rival && !twin
}

// overlap finds the one place in earlier from which restarted has the same lines, as far as both go.
func (m *readingMemory) overlap(restarted, earlier []line) (inRestarted, inEarlier span, found bool) {
	// Tail may start again in the middle of a line.
	for skip := 0; skip < min(2, len(restarted)); skip++ {
		head, places, fits := restarted[skip:], 0, 0
		if m.budget -= len(earlier); m.budget < 0 {
			break
		}
		for i := range earlier {
			if earlier[i] != head[0] {
				continue
			}
			places++
			if same, whole := m.agree(head, earlier[i:]); whole {
				fits++
				inRestarted, inEarlier = span{skip, skip + same}, span{i, i + same}
			}
		}
		if places > 0 || head[0].at != 0 {
			return inRestarted, inEarlier, fits == 1 && m.budget >= 0 && proves(earlier[inEarlier.from:inEarlier.to], places == 1)
		}
	}
	return span{}, span{}, false
}

// agree counts the equal lines that start a and b, and reports whether they last to the end of either.
func (m *readingMemory) agree(a, b []line) (same int, whole bool) {
	shorter := min(len(a), len(b))
	for same < min(shorter, m.budget) && a[same] == b[same] {
		same++
	}
	m.budget -= same
	return same, same == shorter
}

// proves reports whether a file is unlikely to have these lines twice. unique says that the first was read only once before.
func proves(lines []line, unique bool) bool {
	var dated int
	var at uint32
	for _, l := range lines {
		if l.at == 0 {
			continue
		}
		if dated++; at != 0 && l.at != at || unique && dated == sureRun {
			return true
		}
		at = l.at
	}
	return false
}

func varied(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return l != lines[0] })
}

// keep remembers the runs of the chunk in hand.
func (m *readingMemory) keep() {
	for i := range m.runs {
		r := &m.runs[i]
		m.unsaved = appendReading(m.unsaved, &r.reading, r.continues, r.lines[r.added:])
		m.unsavedCount++
		m.put(r.continues, r.reading)
	}
	m.trim()
}

// put makes next the file's latest reading, in place of before unless that is nil.
func (m *readingMemory) put(before *reading, next reading) {
	if m.files == nil {
		m.files = map[uint64][]*reading{}
	}
	readings := m.files[next.file]
	gone := slices.Index(readings, before)
	if gone < 0 && len(readings) == readingsPerFile {
		gone = 0
	}
	if gone >= 0 {
		m.weight -= readingWeight + len(readings[gone].lines)
		readings = slices.Delete(readings, gone, gone+1)
	}
	if before == nil {
		before = new(reading)
	}
	*before = next
	m.weight += readingWeight + len(next.lines)
	m.files[next.file] = append(readings, before)
}

// trim forgets the older half of every reading when they are too many lines together.
func (m *readingMemory) trim() {
	for m.weight > 2*rememberedLines {
		m.weight = 0
		for file, readings := range m.files {
			m.files[file] = slices.DeleteFunc(readings, func(r *reading) bool {
				cut := (len(r.lines) + 1) / 2
				r.lines, r.fromZero = slices.Clone(r.lines[cut:]), false
				if len(r.lines) > 0 {
					m.weight += readingWeight + len(r.lines)
				}
				return len(r.lines) == 0
			})
		}
		maps.DeleteFunc(m.files, func(_ uint64, readings []*reading) bool { return len(readings) == 0 })
	}
}
