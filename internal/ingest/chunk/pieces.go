package chunk

import (
	"bytes"
	"iter"

	"forewarn/internal/ingest/limits"
)

// Pieces cuts concatenated entries into numbered pieces for Decode, of at most limits.PieceBytes and
// limits.PieceEntries. The same bytes are always cut at the same places, so a piece's number and bytes name it
// when its chunk is sent again. A chunk of ordinary size, or an empty one, is piece 0.
//
// An entry that is larger than a piece is a piece of its own, as is all that follows damage, where there is no
// telling where an entry starts.
func Pieces(entries []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for number, rest := 0, entries; number == 0 || len(rest) > 0; number++ {
			size := PieceSize(rest)
			if size == 0 {
				size = len(rest)
			}
			if !yield(number, rest[:size:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// PieceSize returns the length of the first piece of entries, or 0 if they start with damage or with half an entry.
// Entries that fit in one piece are not looked into.
func PieceSize(entries []byte) int {
	if len(entries) <= limits.PieceBytes && mostEntries(entries) <= limits.PieceEntries {
		return len(entries)
	}
	size := 0
	for count := 0; count < limits.PieceEntries && size < len(entries); count++ {
		rest, whole := skipEntry(entries[size:])
		end := len(entries) - len(rest)
		if !whole || size > 0 && end > limits.PieceBytes {
			break
		}
		size = end
	}
	return size
}

// mostEntries counts the bytes that could start an array of two, which is far quicker than reading the entries.
func mostEntries(entries []byte) (count int) {
	for _, header := range []byte{0x92, 0xdc, 0xdd} {
		count += bytes.Count(entries, []byte{header})
	}
	return count
}
