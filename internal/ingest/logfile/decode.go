package logfile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// formError names a form that is not read.
type formError string

func (e formError) Error() string { return string(e) }

const (
	errBinary  formError = "it is not text; give the output of the tool that prints it, such as xthwerrlog or journalctl"
	errArchive formError = "it is a tar or zip archive; unpack it and name the folder"
)

// sniffSize is how much of a log's start decides its encoding.
const sniffSize = 4096

// compression is a way to pack a log, known by its first bytes.
type compression struct {
	magic string
	large bool // its decoder holds megabytes
	slow  bool // unpacking costs more than all the rest of reading
	open  func(io.Reader) (io.Reader, error)
}

func compressionOf(head []byte) *compression {
	openZstd := func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }
	for _, c := range []compression{
		{magic: "\x1f\x8b", open: func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
		{magic: "\x28\xb5\x2f\xfd", large: true, open: openZstd},
		{magic: "\x50\x2a\x4d\x18", large: true, open: openZstd}, // pzstd starts with a skippable frame
		{magic: "\xfd7zXZ\x00", large: true, slow: true, open: openXZ},
		{magic: "BZh", large: true, slow: true, open: func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	} {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return &c
		}
	}
	return nil
}

// idleXZ holds decoders that have reached their end. A new one clears a dictionary of megabytes, however short the file.
var idleXZ sync.Pool

type xzText struct{ decoder *xz.Reader }

func openXZ(r io.Reader) (io.Reader, error) {
	if decoder, ok := idleXZ.Get().(*xz.Reader); ok {
		return xzText{decoder}, decoder.Reset(r)
	}
	const largestDictionary = 1536 << 20 // that xz writes
	decoder, err := xz.NewReader(r, largestDictionary)
	return xzText{decoder}, err
}

// Read must not be called again after an error.
func (x xzText) Read(p []byte) (int, error) {
	n, err := x.decoder.Read(p)
	if errors.Is(err, io.EOF) {
		idleXZ.Put(x.decoder)
	}
	return n, err
}

// text is a log as lines of UTF-8 or of single bytes.
type text struct {
	io.Reader
	compression *compression
	head        []byte // its start, until the first read
	verbatim    bool   // offsets in the text are offsets in the file
}

// decode undoes compression and UTF-16. It waits for no more than one read of a live pipe.
func decode(stored io.Reader, bufferSize int) (text, error) {
	buffered := bufio.NewReaderSize(stored, bufferSize)
	head, err := peek(buffered)
	t := text{Reader: buffered, compression: compressionOf(head)}
	if t.compression != nil {
		var unpacked io.Reader
		if unpacked, err = t.compression.open(buffered); err != nil {
			return t, err
		}
		buffered = bufio.NewReaderSize(&stickyError{Reader: unpacked}, sniffSize)
		t.Reader = buffered
		head, err = peek(buffered)
	}
	order, isUTF16 := utf16Order(head)
	switch {
	case err != nil:
		return t, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")) || len(head) > 262 && string(head[257:262]) == "ustar":
		return t, errArchive
	case isUTF16:
		decoder := unicode.UTF16(order, unicode.UseBOM).NewDecoder
		head, _ = decoder().Bytes(head) // it replaces what it cannot read
		t.Reader = transform.NewReader(buffered, decoder())
	case isBinary(head):
		return t, errBinary
	case bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")):
		t.Reader = carriageReturns{buffered}
	default:
		t.verbatim = t.compression == nil
	}
	t.head = head
	return t, nil
}

func peek(r *bufio.Reader) ([]byte, error) {
	if _, err := r.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return r.Peek(min(r.Buffered(), sniffSize))
}

// utf16Order knows UTF-16 by its byte order mark, or by ASCII that alternates with NUL.
func utf16Order(head []byte) (unicode.Endianness, bool) {
	alternates := func(first int) bool {
		const letters = 8
		for i := 0; i < 2*letters; i += 2 {
			if i+1 >= len(head) || head[i+first] < '\t' || head[i+1-first] != 0 {
				return false
			}
		}
		return true
	}
	if bytes.HasPrefix(head, []byte("\xfe\xff")) || alternates(1) {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, bytes.HasPrefix(head, []byte("\xff\xfe")) || alternates(0)
}

// isBinary allows what consoles print, and the runs of NUL that a crash leaves, which count once each.
func isBinary(head []byte) bool {
	var odd, all int
	for i, c := range head {
		if c == 0 && i > 0 && head[i-1] == 0 {
			continue
		}
		all++
		if c < ' ' && !strings.ContainsRune("\t\n\r\x1b\x1e", rune(c)) {
			odd++
		}
	}
	return odd > 2 && odd*16 > all
}

// carriageReturns reads a text whose lines end in CR alone.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	for i := range p[:n] {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// stickyError keeps a decoder from being read again after it has failed, which not all of them survive.
type stickyError struct {
	io.Reader
	err error
}

func (s *stickyError) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}
