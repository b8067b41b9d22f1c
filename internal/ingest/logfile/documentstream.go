package logfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"forewarn/internal/ingest/fields"
	"forewarn/internal/ingest/jsonlog"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// packedLines appends the next packed line to dst. pause says that another may be long in coming.
type packedLines func(dst []byte) (out []byte, pause bool, err error)

// documentsIn returns nil unless the opened text is of JSON documents.
func (s *stream) documentsIn(opened io.Reader) packedLines {
	if s.in.documents {
		return sortedLines(bufio.NewReader(opened))
	}
	t, decoded := opened.(text)
	if !decoded || s.in.pipe == nil {
		return nil
	}
	s.reading.withParser(func(p *parser.Parser) { decoded = isJSON(t, p) })
	if !decoded {
		return nil
	}
	docs, finder := jsonlog.NewReader(t), s.reading.newLineFinder()
	return func(dst []byte) ([]byte, bool, error) {
		doc, err := docs.Next()
		if err != nil {
			s.notes = flawsOf(s.in.name, docs)
		} else if finder.find(doc) {
			dst = pack(dst, &finder.line, finder.proof)
		}
		return dst, docs.Waits(), err
	}
}

func sortedLines(runs *bufio.Reader) packedLines {
	return func(dst []byte) ([]byte, bool, error) {
		header, err := runs.Peek(packedSizeBytes)
		if err != nil {
			return dst, false, err
		}
		size := int(binary.LittleEndian.Uint32(header))
		dst = slices.Grow(dst, size+1) // a run ends each line with a newline
		if _, err = io.ReadFull(runs, dst[len(dst):][:size+1]); err != nil {
			return dst, false, err
		}
		return dst[:len(dst)+size], false, nil
	}
}

// produceDocuments is produce for packed lines, which one parser goes through in order.
func (s *stream) produceDocuments(ctx context.Context, next packedLines) {
	const usualLine = 1 << 10
	r, records := s.reading, recorder{in: s.in}
	done := &parsing{parsed: make(chan struct{})}
	close(done.parsed)
	for err := error(nil); err == nil; {
		size := r.blockSize()
		if s.in.pipe != nil {
			size = minBlock
		}
		packed := make([]byte, 0, size+usualLine)
		for pause := false; err == nil && !pause && len(packed) < size; {
			packed, pause, err = next(packed)
		}
		b, _ := r.blocks.Get().(*block)
		old := b.records
		*b = block{records: old[:0], parsing: done, err: err}
		if s.in.pipe != nil {
			records.last = stamp.Of(time.Now())
		} else {
			b.stored = int64(len(packed))
		}
		r.withParser(func(p *parser.Parser) {
			var line fields.Line
			for len(packed) > 0 {
				end := binary.LittleEndian.Uint32(packed)
				proof := unpack(packed[:end], &line)
				b.records, packed = append(b.records, parser.Record{}), packed[end:]
				rec := &b.records[len(b.records)-1]
				records.record(p, &line, rec)
				rec.Extra = proof
			}
		})
		clear(old[min(len(b.records), len(old)):]) // they would keep an older block's text alive
		select {
		case s.blocks <- b:
		case <-ctx.Done():
			return
		}
	}
}
