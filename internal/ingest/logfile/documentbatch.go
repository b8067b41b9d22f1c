package logfile

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"forewarn/internal/ingest/jsonlog"
)

const (
	// maxFinders is how many more cores one file of JSON can use, before cutting and sorting it holds them up.
	maxFinders    = 2
	batchesInHand = 8
)

// documentBatch is a stretch of JSON whose lines another core finds.
type documentBatch struct {
	jsonlog.Batch
	packed  []byte
	sources []documentSource // of each packed line
	found   chan struct{}
}

// documentSource is what the sorter needs of a document besides its line.
type documentSource struct {
	number      int // in its batch
	object, hit bool
}

func (b *documentBatch) findLines(finder *lineFinder) {
	b.packed, b.sources = b.packed[:0], b.sources[:0]
	for number := 0; ; number++ {
		doc, err := b.Next()
		if err != nil {
			break
		}
		if finder.find(doc) {
			b.packed = pack(b.packed, &finder.line, finder.proof)
			b.sources = append(b.sources, documentSource{number, doc.Object != nil, doc.Hit})
		}
	}
	close(b.found)
}

// hireFinder puts a core to work on batches until they end, if one is idle.
func (r *reading) hireFinder(batches <-chan *documentBatch) bool {
	select {
	case p := <-r.parsers:
		go func() {
			finder := r.newLineFinder()
			for b := range batches {
				b.findLines(finder)
			}
			r.parsers <- p
		}()
		return true
	default:
		return false
	}
}

func (r *reading) readJSON(ctx context.Context, s *documentSorter, t text, stored *storedBytes) error {
	in, docs := s.in, jsonlog.NewReader(t)
	r.total.Add(in.size / 4) // about what it takes to read the runs back
	toFind := make(chan *documentBatch, batchesInHand)
	defer close(toFind)
	var inHand []*documentBatch
	var spare *documentBatch
	var end error
	for finders, reported := 0, int64(0); (end == nil || len(inHand) > 0) && ctx.Err() == nil; {
		if end == nil {
			b := spare
			if b == nil {
				b = new(documentBatch)
			}
			if end = docs.Cut(&b.Batch); isFatal(end) {
				return end
			}
			r.advance(stored.offset - reported)
			reported, spare, b.found, inHand = stored.offset, nil, nil, append(inHand, b)
			// The zone is judged from whole documents, which only this goroutine's own finder gives it.
			if end == nil && finders < maxFinders && !s.zone.wantsMore() && r.hireFinder(toFind) {
				finders++
			}
			if finders > 0 {
				b.found = make(chan struct{})
				if toFind <- b; len(inHand) < batchesInHand {
					continue
				}
			}
		}
		spare, inHand = inHand[0], inHand[1:]
		if err := s.takeBatch(spare); err != nil {
			return err
		}
		docs.Damaged, docs.Partial = docs.Damaged+spare.Damaged, docs.Partial || spare.Partial
	}
	if end != nil && !errors.Is(end, io.EOF) {
		in.notes = append(in.notes, partlyRead(in.name, end))
	}
	in.notes = append(in.notes, flawsOf(in.name, docs)...)
	if s.documents == 0 && docs.Damaged > 0 {
		return formError("its JSON is cut short or malformed before the end of the first document")
	}
	return ctx.Err()
}

// takeBatch finds the lines itself, unless another core has been asked to.
func (s *documentSorter) takeBatch(b *documentBatch) error {
	if b.found == nil {
		for doc, err := b.Next(); err == nil; doc, err = b.Next() {
			if err := s.take(doc); err != nil {
				return err
			}
		}
		return nil
	}
	<-b.found
	packed := b.packed
	for _, source := range b.sources {
		size := binary.LittleEndian.Uint32(packed)
		s.proof, packed = append(s.proof[:0], unpack(packed[:size], &s.line)...), packed[size:]
		if err := s.takeLine(source); err != nil {
			return err
		}
		if s.awaitsKeys() {
			s.noteKeysOf(b, source.number)
		}
	}
	return nil
}

// noteKeysOf parses the whole batch again, so that its count of damage comes out the same.
func (s *documentSorter) noteKeysOf(b *documentBatch, number int) {
	b.Rewind()
	for doc, err := b.Next(); err == nil; doc, err = b.Next() {
		if number--; number == -1 {
			s.noteKeys(doc.Object)
		}
	}
}
