package chunk

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/limits"
)

// maxDepth keeps a value well inside a store's limit of 20 levels. What lies deeper is kept as base64.
const maxDepth = 10

// extras writes, as JSON members, the fields of a record that were not consumed.
type extras struct {
	extra, original []byte // of every record of the chunk, end to end

	places                  []place // of the last record's fields
	topNames, originalNames names
	metadataKey             string // once it has one
	nestedNames             [maxDepth]names
}

// place says what becomes of one field.
type place struct {
	consumed, top bool
	start         []byte // the JSON key and its colon
}

func (x *extras) reset() { x.extra, x.original = emptied(x.extra), emptied(x.original) }

// forgetKeys is called when a record's keys are not those of the one before.
func (x *extras) forgetKeys() { x.places = x.places[:0] }

// keep returns members for the top level and for forewarn.original. They are valid until reset.
func (x *extras) keep(fields []field, metadata []byte, giant bool) (extra, original string) {
	if !x.hasPlaced(fields) {
		x.place(fields)
	}
	extraStart, originalStart := len(x.extra), len(x.original)
	for i := range fields {
		switch p := &x.places[i]; {
		case p.consumed:
		case p.top:
			x.extra = x.appendField(append(x.extra, p.start...), &fields[i], giant)
		default:
			x.original = x.appendField(append(x.original, p.start...), &fields[i], giant)
		}
	}
	if metadata != nil {
		if x.metadataKey == "" {
			x.metadataKey = x.originalNames.addLike("metadata")
		}
		x.original = x.appendField(append(document.AppendString(x.original, x.metadataKey), ':'), &field{value: metadata}, giant)
	}
	return members(x.extra[extraStart:]), members(x.original[originalStart:])
}

func (x *extras) hasPlaced(fields []field) bool {
	for i := range x.places {
		if x.places[i].consumed != fields[i].consumed {
			return false
		}
	}
	return len(x.places) > 0
}

func (x *extras) place(fields []field) {
	x.topNames.reset()
	x.originalNames.reset()
	x.places, x.metadataKey = slices.Grow(x.places[:0], len(fields))[:len(fields)], ""
	for i := range fields {
		p, key := &x.places[i], fields[i].key
		if p.consumed = fields[i].consumed; p.consumed {
			continue
		}
		if p.top = !document.Reserved(key) && !isStoreKey(key) && isUsable(key) && x.topNames.add(key); !p.top {
			key = x.originalNames.addLike(key)
		}
		p.start = append(document.AppendString(p.start[:0], key), ':')
	}
}

func (x *extras) appendField(dst []byte, f *field, giant bool) []byte {
	raw := f.value
	if f.isText {
		raw = msgp.UnsafeBytes(f.text)
	}
	if giant { // growing by steps would leave several times its size in garbage
		dst = slices.Grow(dst, len(raw)*3/2)
	}
	switch {
	case giant && len(raw) > smallField && swells(raw):
		dst = appendBase64(dst, raw)
	case f.isText:
		dst = document.AppendString(dst, f.text)
	default:
		dst, _ = x.appendValue(dst, f.value, 0)
	}
	return append(dst, ',')
}

// smallField keeps its form even in a giant record, which cannot have enough of them to matter.
const smallField = 1 << 10

// swells reports whether so much of a value is no text that JSON, at up to six bytes for one, would multiply its size.
func swells(raw []byte) bool {
	odd, valid := 0, utf8.Valid(raw)
	for _, c := range raw {
		if c < ' ' || c >= utf8.RuneSelf && !valid {
			odd++
		}
	}
	return odd > len(raw)/4
}

// members drops the last comma.
func members(text []byte) string { return msgp.UnsafeString(text[:max(len(text)-1, 0)]) }

// appendMember, like all that follows, takes data that has been measured, so reading it cannot fail.
func (x *extras) appendMember(dst []byte, key string, data []byte, depth int) (out, rest []byte) {
	dst, rest = x.appendValue(append(document.AppendString(dst, key), ':'), data, depth)
	return append(dst, ','), rest
}

func (x *extras) appendValue(dst, data []byte, depth int) (out, rest []byte) {
	if text, rest, ok := readText(data); ok {
		return document.AppendString(dst, text), rest
	}
	switch kind := msgp.NextType(data); {
	case kind == msgp.MapType && depth < maxDepth && !isWide(data):
		return x.appendMap(dst, data, depth)
	case kind == msgp.ArrayType && depth < maxDepth:
		return x.appendArray(dst, data, depth)
	}
	value, rest, _ := cut(data)
	if out, ok := appendLiteral(dst, value); ok {
		return out, rest
	}
	return appendBase64(dst, value), rest
}

// isWide reports whether a map has more keys than any store would map, so that it too is kept as base64.
func isWide(object []byte) bool {
	count, _, _ := msgp.ReadMapHeaderBytes(object)
	return count > limits.Fields
}

func (x *extras) appendMap(dst, data []byte, depth int) (out, rest []byte) {
	count, rest, _ := msgp.ReadMapHeaderBytes(data)
	taken := &x.nestedNames[depth]
	taken.reset()
	dst = append(dst, '{')
	for range count {
		key, value, _ := readKey(rest)
		dst, rest = x.appendMember(dst, taken.addLike(key), value, depth+1)
	}
	return closeWith(dst, '}'), rest
}

func (x *extras) appendArray(dst, data []byte, depth int) (out, rest []byte) {
	count, rest, _ := msgp.ReadArrayHeaderBytes(data)
	dst = append(dst, '[')
	for range count {
		dst, rest = x.appendValue(dst, rest, depth+1)
		dst = append(dst, ',')
	}
	return closeWith(dst, ']'), rest
}

func closeWith(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// appendLiteral writes a null, a boolean or a number. A number that JSON or a store cannot hold becomes a string.
func appendLiteral(dst, value []byte) (out []byte, ok bool) {
	switch msgp.NextType(value) {
	case msgp.NilType:
		return append(dst, "null"...), true
	case msgp.BoolType:
		truth, _, _ := msgp.ReadBoolBytes(value)
		return strconv.AppendBool(dst, truth), true
	case msgp.IntType, msgp.UintType:
		if number, _, err := msgp.ReadInt64Bytes(value); err == nil {
			return strconv.AppendInt(dst, number, 10), true
		}
		number, _, _ := msgp.ReadUint64Bytes(value)
		return document.AppendString(dst, strconv.FormatUint(number, 10)), true
	case msgp.Float32Type:
		return appendFloat(dst, value, 32), true
	case msgp.Float64Type:
		return appendFloat(dst, value, 64), true
	}
	return dst, false
}

func appendFloat(dst, value []byte, bits int) []byte {
	number, _, _ := msgp.ReadFloat64Bytes(value)
	switch size := math.Abs(number); {
	case !(size <= math.MaxFloat32): // a store maps a fraction as 32 bits
		return document.AppendString(dst, strconv.FormatFloat(number, 'g', -1, bits))
	case size == math.Trunc(size): // without the point, a store would map the field as an integer
		return strconv.AppendFloat(dst, number, 'f', 1, bits)
	}
	return strconv.AppendFloat(dst, number, 'g', -1, bits)
}

func appendBase64(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}
