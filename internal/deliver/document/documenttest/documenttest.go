// Package documenttest turns documents from one form into the other, for tests.
package documenttest

import (
	"bytes"

	"forewarn/internal/deliver/document"
)

// Pack takes lines that begin with their @timestamp.
func Pack(batch *document.Batch) *document.Packed {
	packed := new(document.Packed)
	for entry, line := range batch.All() {
		packed.Begin(&entry.ID, entry.Time)
		packed.Text = append(packed.Text, line[bytes.IndexByte(line, 'Z')+len(`Z"`):]...)
	}
	return packed
}

// Unpack returns the documents as a sink gets them.
func Unpack(packed *document.Packed) *document.Batch {
	batch := new(document.Batch)
	new(document.Unpacker).Unpack(batch, packed)
	return batch
}
