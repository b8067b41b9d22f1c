// Package document is what the spool stores and the sinks deliver: batches of JSON lines, and the fields that they may have.
package document

import (
	"iter"

	"forewarn/parser/stamp"
)

// ID names a document. The same input gives the same ID, so a store can drop a second copy.
type ID [16]byte

// Entry describes one document of a Batch.
type Entry struct {
	ID   ID
	Time stamp.Time // the document's @timestamp, which names its index
	End  int        // where its line ends in Batch.JSON, after the newline
}

// Batch is a run of documents, one JSON object a line.
type Batch struct {
	JSON    []byte
	Entries []Entry
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { b.JSON, b.Entries = b.JSON[:0], b.Entries[:0] }

// Add appends one document, given with its newline.
func (b *Batch) Add(id ID, at stamp.Time, line []byte) {
	b.JSON = append(b.JSON, line...)
	b.Entries = append(b.Entries, Entry{ID: id, Time: at, End: len(b.JSON)})
}

// Drop removes the documents that have these ids.
func (b *Batch) Drop(ids map[ID]bool) {
	all := *b
	b.Reset()
	for entry, line := range all.All() {
		if !ids[entry.ID] {
			b.Add(entry.ID, entry.Time, line)
		}
	}
}

// All yields each document with its line, newline included.
func (b *Batch) All() iter.Seq2[Entry, []byte] {
	return func(yield func(Entry, []byte) bool) {
		start := 0
		for _, entry := range b.Entries {
			if !yield(entry, b.JSON[start:entry.End]) {
				return
			}
			start = entry.End
		}
	}
}
