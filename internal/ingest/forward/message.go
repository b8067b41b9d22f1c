package forward

import (
	"fmt"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/bounded"
	"forewarn/internal/ingest/limits"
)

const (
	maxTagBytes     = 4096 // tail puts a whole path in its tag
	maxChunkIDBytes = 256
)

// message is a parsed request. Its slices point into the stream's buffer.
type message struct {
	tag         []byte
	single      bool   // Message mode: entries holds a time and a record, without their array header
	entries     []byte // otherwise, concatenated entries
	chunkID     string // set when the sender waits for an ack
	compression string
	signal      int64 // Fluent Bit's kind of data; zero is logs
}

// parseMessage tells the mode by the type of the second element, as the specification asks.
func parseMessage(data []byte) (message, error) {
	c := cursor{rest: data}
	elements, used := c.array(), uint32(2)
	m := message{tag: c.bytes()}
	switch c.next() {
	case msgp.ArrayType:
		m.entries = c.values(c.array())
	case msgp.StrType, msgp.BinType:
		m.entries = c.bytes()
	default:
		m.single, m.entries, used = true, c.values(2), 3
	}
	if elements > used && c.next() != msgp.NilType {
		m.readOptions(&c)
	}
	switch {
	case c.err != nil:
		return m, fmt.Errorf("the message is not [tag, entries, options] or [tag, time, record, options]: %w", c.err)
	case len(m.tag) > maxTagBytes || len(m.chunkID) > maxChunkIDBytes:
		return m, fmt.Errorf("%w: a tag may have %d bytes and a chunk id %d", bounded.ErrTooLarge, maxTagBytes, maxChunkIDBytes)
	}
	return m, nil
}

func (m *message) readOptions(c *cursor) {
	for left := c.pairs(); left > 0 && c.err == nil; left-- {
		switch key := c.bytes(); {
		case c.next() == msgp.NilType:
			c.values(1)
		case string(key) == "chunk":
			m.chunkID = c.text()
		case string(key) == "compressed":
			m.compression = c.text()
		case string(key) == "fluent_signal":
			m.signal = c.integer()
		default:
			c.values(1)
		}
	}
}

// appendEntry gives a Message-mode record the form that it would have in a chunk.
func (m *message) appendEntry(dst []byte) []byte {
	return append(msgp.AppendArrayHeader(dst, 2), m.entries...)
}

// sizeLimit returns the limit for a message with this start, and whether it announces a tag or entries that could not fit.
func sizeLimit(start []byte) (limit int, claimsMore bool) {
	c := cursor{rest: start}
	c.array()
	if c.claim() > limits.MessageBytes {
		return limits.MessageBytes, true
	}
	c.bytes()
	if kind := c.next(); c.err != nil || kind != msgp.ArrayType && kind != msgp.StrType && kind != msgp.BinType {
		return limits.MessageBytes, false
	}
	return limits.ForwardBytes, c.claim() > limits.ForwardBytes
}
