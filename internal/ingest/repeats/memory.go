// Package repeats knows the input that was stored lately, so that what comes again, after a retry or a restart, is
// neither fed to the predictor nor written again. It also knows the lines that the predictor has had and the spool
// has not, and gives each line the id of its document.
package repeats

import (
	"math"
	"strings"

	"forewarn/internal/deliver/document"
)

// Each memory has a young and an old generation. When the young one is full the old one is forgotten,
// so at least this many of the latest are known. Older input is left to the store, which knows it by its ids.
const (
	rememberedChunks = 1 << 16
	rememberedLines  = 1 << 18
)

// Memory serves one goroutine. The zero value knows nothing.
type Memory struct {
	chunks   chunkMemory
	lines    lineMemory
	readings readingMemory
	foreseen foreseenMemory
	batch    Batch
}

// copies counts the chunks with one key.
//
// Where times are whole seconds and the sender gives no id, two chunks can be equal and both be new. A sender
// repeats an acknowledged chunk only after a restart, so such a chunk is a repeat only while more copies are
// stored than have been acknowledged since Open.
type copies struct{ stored, acknowledged uint32 }

const everyCopy = math.MaxUint32

func (c copies) repeated() bool { return c.acknowledged < c.stored }

type chunkMemory struct {
	young, old map[document.ID]copies
	unsaved    []document.ID
}

func (m *chunkMemory) find(key document.ID) copies {
	if c, ok := m.young[key]; ok {
		return c
	}
	return m.old[key]
}

func (m *chunkMemory) put(key document.ID, c copies) {
	if m.young == nil || len(m.young) == rememberedChunks {
		m.old, m.young = m.young, map[document.ID]copies{}
	}
	m.young[key] = c
}

// lineMemory knows the lines that tail located, by a hash of each.
type lineMemory struct {
	young, old generation
	unsaved    []uint64
}

// generation answers without a search for a line past the end of all that it has of a file, as nearly every line is.
type generation struct {
	marks    []uint64
	ends     map[string]*uint64 // by file: one more than the highest offset
	restored bool               // it has marks whose files are unknown
	index    map[uint64]struct{}
	indexed  int // how many marks are in index, which catches up when it is needed

	lastFile []byte
	lastEnd  *uint64
}

func (m *lineMemory) has(file string, offset, mark uint64) bool {
	return m.young.has(file, offset, mark) || m.old.has(file, offset, mark)
}

// add remembers a line, and reports whether it was known.
func (m *lineMemory) add(file string, offset, mark uint64) (known bool) {
	if m.has(file, offset, mark) {
		return true
	}
	m.put(mark)
	end := m.young.end(file)
	*end = max(*end, offset+1)
	m.unsaved = append(m.unsaved, mark)
	return false
}

func (m *lineMemory) put(mark uint64) {
	const maxFiles = 1 << 16
	if len(m.young.marks) == rememberedLines || len(m.young.ends) >= maxFiles {
		m.old, m.young = m.young, generation{marks: m.old.marks[:0]}
	}
	m.young.marks = append(m.young.marks, mark)
}

func (g *generation) end(file string) *uint64 {
	if file != string(g.lastFile) || g.lastEnd == nil {
		if g.ends == nil {
			g.ends = map[string]*uint64{}
		}
		if g.lastFile, g.lastEnd = append(g.lastFile[:0], file...), g.ends[file]; g.lastEnd == nil {
			g.lastEnd = new(uint64)
			g.ends[strings.Clone(file)] = g.lastEnd
		}
	}
	return g.lastEnd
}

func (g *generation) has(file string, offset, mark uint64) bool {
	if len(g.marks) == 0 || !g.restored && offset >= *g.end(file) {
		return false
	}
	if g.index == nil {
		g.index = make(map[uint64]struct{}, len(g.marks))
	}
	for ; g.indexed < len(g.marks); g.indexed++ {
		g.index[g.marks[g.indexed]] = struct{}{}
	}
	_, found := g.index[mark]
	return found
}
