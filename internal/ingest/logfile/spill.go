package logfile

import (
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	pageSize    = 32 << 10
	frameHeader = 4 // each piece of text follows its packed length
)

// pages share a temporary file among spills that grow at the same time, and use its space again.
type pages struct {
	scratch
	free    []int64
	buffers sync.Pool
}

// take returns the offset of a page, and makes the file if need be.
func (p *pages) take() (int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		page := p.free[last]
		p.free = p.free[:last]
		return page, nil
	}
	if err := p.create(); err != nil {
		return 0, err
	}
	p.size += pageSize
	return p.size - pageSize, nil
}

func (p *pages) giveBack(pages []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, pages...)
}

func (p *pages) inUse() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size - pageSize*int64(len(p.free))
}

func (p *pages) buffer(size int) *[]byte {
	buf, ok := p.buffers.Get().(*[]byte)
	if !ok {
		buf = new([]byte)
	}
	*buf = slices.Grow((*buf)[:0], size)[:size]
	return buf
}

// spill is a text that is written to disk and then read once. It is packed in a form that is quick both ways.
type spill struct {
	pages         *pages
	held          []int64
	written, read int64 // from the start of the first page held
	piece, unread []byte
}

// add stores all of text or none of it.
func (s *spill) add(text []byte) error {
	buf := s.pages.buffer(frameHeader + s2.MaxEncodedLen(len(text)))
	defer s.pages.buffers.Put(buf)
	size := len(s2.Encode((*buf)[frameHeader:], text)) //nolint:staticcheck // its successor is one more module, and nothing lasting is written
	binary.LittleEndian.PutUint32(*buf, uint32(size))
	frame := (*buf)[:frameHeader+size]
	for int64(len(s.held))*pageSize < s.written+int64(len(frame)) {
		page, err := s.pages.take()
		if err != nil {
			return cannotStore(err)
		}
		s.held = append(s.held, page)
	}
	if err := s.transfer(s.pages.file.WriteAt, frame, &s.written); err != nil {
		return cannotStore(err)
	}
	return nil
}

// transfer reads or writes all of buf at a place in the spill, which it moves on.
func (s *spill) transfer(inFile func([]byte, int64) (int, error), buf []byte, place *int64) error {
	at := *place
	for len(buf) > 0 {
		n, err := inFile(buf[:min(int64(len(buf)), pageSize-at%pageSize)], s.held[at/pageSize]+at%pageSize)
		if err != nil {
			return err
		}
		buf, at = buf[n:], at+int64(n)
	}
	*place = at
	return nil
}

func (s *spill) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if s.read == s.written {
			s.discard()
			return 0, io.EOF
		}
		if err := s.nextPiece(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *spill) nextPiece() (err error) {
	var header [frameHeader]byte
	if err := s.transfer(s.pages.file.ReadAt, header[:], &s.read); err != nil {
		return err
	}
	buf := s.pages.buffer(int(binary.LittleEndian.Uint32(header[:])))
	defer s.pages.buffers.Put(buf)
	if err := s.transfer(s.pages.file.ReadAt, *buf, &s.read); err != nil {
		return err
	}
	if passed := s.read / pageSize; passed > 0 {
		s.pages.giveBack(s.held[:passed])
		s.held, s.read, s.written = s.held[passed:], s.read-passed*pageSize, s.written-passed*pageSize
	}
	s.piece, err = s2.Decode(s.piece, *buf)
	s.unread = s.piece
	return err
}

func (s *spill) discard() {
	s.pages.giveBack(s.held)
	*s = spill{pages: s.pages}
}
