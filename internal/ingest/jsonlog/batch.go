package jsonlog

import "io"

const batchBytes = 128 << 10

// Batch is a stretch of a text that has been cut into documents, and not yet parsed. Another goroutine may read it.
// Its Reader counts the damage of this stretch alone. The zero value is ready for Cut.
type Batch struct {
	Reader
	text   []byte
	pieces []piece
	read   int
}

type piece struct {
	start, end int
	kind       kind
}

// Cut overwrites b with the next stretch. With the last it returns io.EOF, or the text's own error.
// A Reader serves either Cut or Next.
func (r *Reader) Cut(b *Batch) error {
	b.text, b.pieces = b.text[:0], b.pieces[:0]
	b.Rewind()
	for len(b.text)+len(b.pieces) < batchBytes {
		text, found, err := r.scanner.next()
		if err != nil {
			return err
		}
		b.pieces, b.text = append(b.pieces, piece{len(b.text), len(b.text) + len(text), found}), append(b.text, text...)
	}
	return nil
}

// Rewind goes back to the first document.
func (b *Batch) Rewind() { b.read, b.Damaged, b.Partial, b.records, b.source = 0, 0, false, nil, b }

func (b *Batch) next() ([]byte, kind, error) {
	if b.read == len(b.pieces) {
		return nil, 0, io.EOF
	}
	p := b.pieces[b.read]
	b.read++
	return b.text[p.start:p.end], p.kind, nil
}
