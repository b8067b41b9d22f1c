package forward

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/ingest/limits"
)

// zstdWindow is twice what zstd's level 19 needs.
const zstdWindow = 16 << 20

// pieces passes the message's entries to take as plain concatenated msgpack, cut at the same places whenever it is sent.
// What it unpacks is charged to the stream.
func (m *message) pieces(stream *bounded.Stream, take func(piece []byte, last bool)) error {
	switch {
	case m.single:
		take(m.appendEntry(nil), true)
	case m.compression == "" || m.compression == "text":
		takeRest(m.entries, take)
	case m.compression == "zstd":
		stream.Charge(zstdWindow)
		fallthrough
	case m.compression == "gzip":
		return m.unpack(stream, take)
	default:
		return fmt.Errorf("the compression %.20q is not supported: use gzip or zstd", m.compression)
	}
	return nil
}

func takeRest(entries []byte, take func(piece []byte, last bool)) {
	left := len(entries)
	for _, piece := range chunk.Pieces(entries) {
		if left -= len(piece); len(piece) > 0 {
			take(piece, left == 0)
		}
	}
}

// unpack holds little more than a piece at a time, however much the message unpacks to.
func (m *message) unpack(stream *bounded.Stream, take func(piece []byte, last bool)) error {
	reader, err := m.open()
	if err != nil {
		return m.damaged(err)
	}
	defer reader.Close()
	plain := stream.Grow(nil)
	for checked := false; ; {
		n, err := reader.Read(plain[len(plain):cap(plain)])
		switch plain = plain[:len(plain)+n]; {
		case errors.Is(err, io.EOF):
			takeRest(plain, take)
			return nil
		case err != nil:
			return m.damaged(err)
		case len(plain) < cap(plain):
			continue
		case len(plain) <= limits.PieceBytes:
			plain = stream.Grow(plain)
			continue
		}
		if !checked {
			if err := m.check(); err != nil {
				return err
			}
			checked = true
		}
		switch size := chunk.PieceSize(plain); {
		case size > 0:
			take(plain[:size], false)
			plain = append(plain[:0], plain[size:]...)
		case len(plain) < limits.ChunkBytes:
			plain = stream.Grow(plain)
		default:
			return fmt.Errorf("%w: no entry ends within %d MiB of what it unpacks to", bounded.ErrTooLarge, limits.ChunkBytes>>20)
		}
	}
}

// check reads a large message to its end, so that no piece is stored of one that is damaged or past the limit.
func (m *message) check() error {
	reader, err := m.open()
	if err != nil {
		return m.damaged(err)
	}
	defer reader.Close()
	most := min(max(limits.ForwardBytes, limits.UnpackedRatio*int64(len(m.entries))), limits.UnpackedBytes)
	switch _, err := io.CopyN(io.Discard, reader, most+1); {
	case err == nil:
		return fmt.Errorf("%w: it unpacks to over %d MiB; send smaller chunks", bounded.ErrTooLarge, most>>20)
	case !errors.Is(err, io.EOF):
		return m.damaged(err)
	}
	return nil
}

// open reads every member or frame: Fluentd compresses each append to a chunk on its own.
func (m *message) open() (io.ReadCloser, error) {
	packed := bytes.NewReader(m.entries)
	if m.compression == "gzip" {
		return gzip.NewReader(packed)
	}
	reader, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(zstdWindow), zstd.WithDecoderMaxWindow(zstdWindow))
	if err != nil {
		return nil, err
	}
	return reader.IOReadCloser(), nil
}

func (m *message) damaged(cause error) error {
	if len(m.entries) == 0 {
		return nil // an empty chunk has no member
	}
	return fmt.Errorf("the message's %s is damaged: %w", m.compression, cause)
}
