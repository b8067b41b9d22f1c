package spool

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
)

// readAhead lets one read cover many small frames.
const readAhead = 128 << 10

// window is a buffered view of the segments.
type window struct {
	spool *Spool
	file  *os.File
	at    Position // of data; its segment is that of file
	data  []byte
}

// read returns size bytes, valid until the next call, or nil when the file has lost them.
func (w *window) read(g segment, at Position, size int64) ([]byte, error) {
	if at < w.at || at+Position(size) > w.at+Position(len(w.data)) {
		if err := w.fill(g, at, size); err != nil {
			return nil, err
		}
	}
	if from := int64(at - w.at); from+size <= int64(len(w.data)) {
		return w.data[from : from+size], nil
	}
	return nil, nil
}

func (w *window) fill(g segment, at Position, size int64) (err error) {
	if !w.at.SameSegment(at) {
		w.close()
	}
	w.at, w.data = at-at%blockSize, w.data[:0]
	if w.file == nil {
		if w.file, err = w.spool.openSegment(g.Number, os.O_RDONLY); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	// Nothing past the segment's committed size is kept: the next commit goes there.
	end := roundUp(min(at.offset()+max(size, readAhead), g.Size), blockSize)
	buffer := aligned(w.data, max(end-w.at.offset(), 0))
	count, err := w.file.ReadAt(buffer, w.at.offset())
	w.data = buffer[:max(min(int64(count), g.Size-w.at.offset()), 0)]
	// A file that was cut inside a block makes the read after the short one unaligned.
	if errors.Is(err, io.EOF) || count%blockSize != 0 {
		return nil
	}
	return err
}

// findFrame returns the first valid header from at on.
func (w *window) findFrame(g segment, at Position) (h header, found bool, err error) {
	for ; at < g.end(); at += frameAlignment {
		record, err := w.read(g, at, headerSize)
		if record == nil {
			return h, false, err
		}
		if Position(binary.LittleEndian.Uint64(record)) != at {
			continue
		}
		h, ok := decodeHeader(record, at)
		if !ok {
			h, ok = decodeFormat1Header(record, at)
		}
		if ok && at+Position(h.frameSize()) <= g.end() {
			return h, true, nil
		}
	}
	return h, false, nil
}

func (w *window) section(g segment, h header, lane Lane) (data []byte, intact bool, err error) {
	part := h.Sections[lane]
	if part.Size == 0 {
		return nil, true, nil
	}
	data, err = w.read(g, h.At+Position(h.start(lane)), int64(part.Size))
	return data, data != nil && checksum(data) == part.Checksum, err
}

func (w *window) close() {
	if w.file != nil {
		_ = w.file.Close() // only read
		w.file = nil
	}
}
