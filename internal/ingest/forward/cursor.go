package forward

import (
	"encoding/binary"

	"github.com/tinylib/msgp/msgp"
)

// cursor walks msgpack that has been measured, and so is whole and within the nesting limit.
// After the first value of a wrong type, err is set and every method returns a zero value.
type cursor struct {
	rest []byte
	err  error
}

func advance[T any](c *cursor, read func([]byte) (T, []byte, error)) (value T) {
	if c.err == nil {
		value, c.rest, c.err = read(c.rest)
	}
	return value
}

func (c *cursor) next() msgp.Type { return msgp.NextType(c.rest) }
func (c *cursor) array() uint32   { return advance(c, msgp.ReadArrayHeaderBytes) }
func (c *cursor) pairs() uint32   { return advance(c, msgp.ReadMapHeaderBytes) }
func (c *cursor) boolean() bool   { return advance(c, msgp.ReadBoolBytes) }
func (c *cursor) integer() int64  { return advance(c, msgp.ReadInt64Bytes) }
func (c *cursor) text() string    { return string(c.bytes()) }

// claim returns the length that a long str, bin or array announces, before it has arrived.
func (c *cursor) claim() uint32 {
	const bin32, str32, array32 = 0xc6, 0xdb, 0xdd
	if len(c.rest) > 4 && (c.rest[0] == bin32 || c.rest[0] == str32 || c.rest[0] == array32) {
		return binary.BigEndian.Uint32(c.rest[1:])
	}
	return 0
}

// bytes reads a str or a bin, which senders use interchangeably.
func (c *cursor) bytes() []byte {
	if c.next() == msgp.BinType {
		return advance(c, msgp.ReadBytesZC)
	}
	return advance(c, msgp.ReadStringZC)
}

// values returns the next count values as they were sent.
func (c *cursor) values(count uint32) []byte {
	start := c.rest
	for ; count > 0 && c.err == nil; count-- {
		c.rest, c.err = msgp.Skip(c.rest)
	}
	if c.err != nil {
		return nil
	}
	return start[:len(start)-len(c.rest)]
}

// member reads a map and returns the text under one key.
func (c *cursor) member(key string) (text string) {
	for left := c.pairs(); left > 0 && c.err == nil; left-- {
		if string(c.bytes()) == key {
			text = c.text()
		} else {
			c.values(1)
		}
	}
	return text
}
