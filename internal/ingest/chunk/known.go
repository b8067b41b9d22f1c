package chunk

import (
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/fields"
)

// known is what a record's keys tell. It holds for as long as the records have the same keys.
type known struct {
	table fields.Table
	named []namedField
	// The first fields that hold text under such a name, or nil.
	text, file, offset *field
	plain              bool // no other key is known, as in all that tail sends

	path, numbers []byte
}

type namedField struct {
	key   fields.Key
	index int
}

func (k *known) find(all []field) {
	k.named, k.text, k.file, k.offset, k.plain = k.named[:0], nil, nil, nil, true
	for i := range all {
		f := &all[i]
		key := k.table[f.key]
		switch {
		case fields.IsOffset(f.key):
			k.offset = f
			continue
		case key == fields.Key{}:
			continue
		case key.IsText() && f.isText && k.text == nil:
			k.text = f
		case key.IsFile() && f.isText && k.file == nil:
			k.file = f
		default:
			k.plain = false
		}
		k.named = append(k.named, namedField{key, i})
	}
	k.plain = k.plain && k.text != nil
}

// nested is the place of a value inside a field, which is kept whole.
const nested = -1

// offer passes a record's known fields to found. Their texts are valid until numbers is emptied.
func (k *known) offer(all []field, found *fields.Found) {
	found.Reset()
	for _, named := range k.named {
		if f := &all[named.index]; !f.isText {
			k.path = append(k.path[:0], f.key...)
			k.offerValue(named.key, f.value, named.index, found)
		} else if named.key.Known() {
			found.Offer(named.key, f.text, named.index, false)
		}
	}
}

// offerValue takes the measured value whose name is in path.
func (k *known) offerValue(key fields.Key, value []byte, place int, found *fields.Found) {
	kind, start := msgp.NextType(value), len(k.numbers)
	if kind == msgp.MapType && key.Parent {
		k.offerMembers(value, found)
	}
	if !key.Known() {
		return
	}
	// Fluent Bit makes an array of a journal's field that is repeated.
	var count uint32
	if kind == msgp.ArrayType {
		if count, value, _ = msgp.ReadArrayHeaderBytes(value); count == 0 {
			return
		}
		for ; key.LastWins && count > 1; count-- {
			value = skip(value)
		}
		place, kind = nested, msgp.NextType(value)
	}
	text, _, ok := readText(value)
	switch {
	case ok:
	case key.IsText():
		return
	case kind == msgp.IntType || kind == msgp.UintType:
		number, _, _ := msgp.ReadInt64Bytes(value)
		k.numbers = strconv.AppendInt(k.numbers, number, 10)
		text = msgp.UnsafeString(k.numbers[start:])
	case kind == msgp.BoolType:
		if yes, _, _ := msgp.ReadBoolBytes(value); !yes {
			return
		}
		text = "true"
	case kind == msgp.Float64Type:
		number, _, _ := msgp.ReadFloat64Bytes(value)
		k.numbers = strconv.AppendFloat(k.numbers, number, 'f', -1, 64)
		text = msgp.UnsafeString(k.numbers[start:])
	default:
		return
	}
	found.Offer(key, text, place, count > 1)
}

func (k *known) offerMembers(object []byte, found *fields.Found) {
	count, rest, _ := msgp.ReadMapHeaderBytes(object)
	for end := len(k.path); count > 0; count-- {
		name, after, _ := readKey(rest)
		k.path = append(append(k.path[:end], '.'), name...)
		var value []byte
		value, rest, _ = cut(after)
		k.offerValue(k.table[string(k.path)], value, nested, found)
	}
}
