package savedmodel

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// field is one field of a protocol buffer message. Numbers of every width arrive in value.
type field struct {
	number protowire.Number
	kind   protowire.Type
	value  uint64
	bytes  []byte
}

// reader walks messages and remembers the first fault, so that its callers check once.
type reader struct {
	err error
}

func (r *reader) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && r.err == nil {
			number, kind, n := protowire.ConsumeTag(message)
			if r.err = protowire.ParseError(n); r.err != nil {
				return
			}
			f := field{number: number, kind: kind}
			if message = r.consume(&f, message[n:]); r.err != nil || !yield(f) {
				return
			}
		}
	}
}

// consume fills in the value of f and returns what follows it.
func (r *reader) consume(f *field, data []byte) []byte {
	n := -1
	switch f.kind {
	case protowire.VarintType:
		f.value, n = protowire.ConsumeVarint(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(data)
		f.value = uint64(bits)
	case protowire.Fixed64Type:
		f.value, n = protowire.ConsumeFixed64(data)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(data)
	}
	if n < 0 {
		r.err = protowire.ParseError(n)
		return nil
	}
	return data[n:]
}

// numbers yields the values of a repeated field, which a writer may have packed.
func (r *reader) numbers(f field, kind protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.kind != protowire.BytesType {
			yield(f.value)
			return
		}
		for packed := f.bytes; len(packed) > 0; {
			one := field{kind: kind}
			if packed = r.consume(&one, packed); r.err != nil || !yield(one.value) {
				return
			}
		}
	}
}

// last returns the contents of a string or message field that is not repeated.
func (r *reader) last(message []byte, number protowire.Number) (contents []byte) {
	for f := range r.fields(message) {
		if f.number == number {
			contents = f.bytes
		}
	}
	return contents
}

func (r *reader) mapEntry(entry []byte) (key string, value []byte) {
	return string(r.last(entry, entryKey)), r.last(entry, entryValue)
}

func appendBytes(dst []byte, number protowire.Number, contents []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), contents)
}

func appendInt(dst []byte, number protowire.Number, value int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), uint64(value))
}

func appendMapEntry(dst []byte, number protowire.Number, key string, value []byte) []byte {
	return appendBytes(dst, number, appendBytes(appendBytes(nil, entryKey, []byte(key)), entryValue, value))
}
