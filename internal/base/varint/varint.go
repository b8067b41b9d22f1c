// Package varint stores numbers as varints, and texts after their length. Node state has signed ones, and the
// history for learning mostly unsigned ones.
package varint

import (
	"encoding/binary"
	"slices"
)

// AppendText appends what Reader.Text reads. Numbers are appended with binary.AppendVarint.
func AppendText[T ~string | ~[]byte](buf []byte, text T) []byte {
	return append(binary.AppendVarint(buf, int64(len(text))), text...)
}

// BeginText and EndText are AppendText for a text that is appended between the two, and so needs no buffer of its own.
func BeginText(buf []byte) []byte { return append(buf, 0) }

// EndText takes the length that buf had before BeginText.
func EndText(buf []byte, start int) []byte {
	var size [binary.MaxVarintLen64]byte
	count := binary.PutVarint(size[:], int64(len(buf)-start-1))
	if buf[start] = size[0]; count > 1 {
		buf = slices.Insert(buf, start+1, size[1:count]...)
	}
	return buf
}

// Reader reads numbers and texts until they run short, and then zeros, so that one check at the end suffices.
type Reader struct {
	Rest  []byte
	Short bool
}

// Unsigned reads what binary.AppendUvarint wrote.
func (r *Reader) Unsigned() uint64 {
	number, size := binary.Uvarint(r.Rest)
	if size <= 0 {
		r.Rest, r.Short = nil, true
		return 0
	}
	r.Rest = r.Rest[size:]
	return number
}

// Number reads what binary.AppendVarint wrote, whose lowest bit is the sign.
func (r *Reader) Number() int64 {
	number := r.Unsigned()
	return int64(number>>1) ^ -int64(number&1)
}

// Text reads what AppendText wrote.
func (r *Reader) Text() []byte { return r.Bytes(uint64(r.Number())) }

// Bytes returns a part of the data, not a copy.
func (r *Reader) Bytes(size uint64) []byte {
	if size > uint64(len(r.Rest)) {
		r.Rest, r.Short = nil, true
		return nil
	}
	part := r.Rest[:size]
	r.Rest = r.Rest[size:]
	return part
}
