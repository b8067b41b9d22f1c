package chunk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/limits"
	"forewarn/parser/stamp"
)

var (
	errNotEntry      = errors.New("expected [time, record] or [[time, metadata], record]")
	errTooManyFields = fmt.Errorf("the record has more than %d fields", limits.Fields)
)

// entry is one [time, record] pair, taken apart without copying.
type entry struct {
	moment
	metadata []byte // nil when absent or empty
	body     []byte
	fields   []field
	// sameKeys is set when the entry before had the same keys, with text under the same ones. Nearly every entry
	// does, and then what was worked out from its keys still holds.
	sameKeys bool
}

// moment is an entry's time, which is zero where the sender gave none that can be used.
type moment struct {
	time     stamp.Time
	fraction bool // it is not a whole second
	marker   bool // it opens or closes a group, and is no record
}

// read overwrites e with the entry that starts data.
func (e *entry) read(data []byte) (rest []byte, err error) {
	body, err := e.readHeader(data)
	if err != nil {
		return nil, err
	}
	count, rest, err := msgp.ReadMapHeaderBytes(body)
	if err != nil {
		return nil, errNotEntry
	}
	if count > limits.Fields {
		return nil, errTooManyFields
	}
	if e.sameKeys = count > 0 && int(count) == len(e.fields); !e.sameKeys {
		e.fields = append(e.fields[:0], make([]field, count)...)
	}
	for i := range e.fields {
		var same bool
		if rest, same, err = e.fields[i].read(rest); err != nil {
			e.fields = e.fields[:0]
			return nil, err
		}
		e.sameKeys = e.sameKeys && same
	}
	e.body = body[:len(body)-len(rest)]
	return rest, nil
}

// readHeader reads all that comes before the record.
func (e *entry) readHeader(data []byte) (rest []byte, err error) {
	e.metadata = nil
	// A short cut for the commonest form: [[EventTime, {}], ... Fluent Bit's inputs write that map in five bytes.
	const start, emptyMap, emptyMap32 = "\x92\x92" + eventTimeFixext, 0x80, "\xdf\x00\x00\x00\x00"
	if end := len(start) + eventTimeSize; len(data) >= end+len(emptyMap32) && string(data[:len(start)]) == start {
		switch e.moment = eventTime(data[len(start):]); {
		case data[end] == emptyMap:
			return data[end+1:], nil
		case string(data[end:end+len(emptyMap32)]) == emptyMap32:
			return data[end+len(emptyMap32):], nil
		}
	}
	count, rest, err := msgp.ReadArrayHeaderBytes(data)
	if err != nil || count != 2 {
		return nil, errNotEntry
	}
	if msgp.NextType(rest) != msgp.ArrayType {
		e.moment, rest, err = readMoment(rest)
		return rest, err
	}
	if count, rest, err = msgp.ReadArrayHeaderBytes(rest); err != nil || count != 2 {
		return nil, errNotEntry
	}
	if e.moment, rest, err = readMoment(rest); err != nil {
		return nil, err
	}
	if count, after, err := msgp.ReadMapHeaderBytes(rest); err == nil && count == 0 {
		return after, nil
	}
	e.metadata, rest, err = cut(rest)
	return rest, err
}

// cut splits off the value that starts data.
func cut(data []byte) (value, rest []byte, err error) {
	if members, rest, err := step(data); members == 0 { // spares a scalar the Meter's memory
		return data[:len(data)-len(rest)], rest, err
	}
	size, err := new(Meter).Measure(data)
	return data[:size], data[size:], err
}

// The Forward protocol's EventTime is extension 0 with eight bytes, under any of msgpack's extension headers.
const (
	eventTimeSize   = 8
	eventTimeFixext = "\xd7\x00"
	eventTimeExt8   = "\xc7\x08\x00"
	eventTimeExt16  = "\xc8\x00\x08\x00"
	eventTimeExt32  = "\xc9\x00\x00\x00\x08\x00"
)

func readMoment(data []byte) (m moment, rest []byte, err error) {
	value, rest, err := cut(data)
	if err != nil {
		return moment{}, nil, err
	}
	switch msgp.NextType(value) {
	case msgp.IntType, msgp.UintType:
		seconds, _, _ := msgp.ReadInt64Bytes(value) // zero if it overflows
		m = momentAt(seconds, 0)
	case msgp.Float32Type, msgp.Float64Type:
		if number, _, _ := msgp.ReadFloat64Bytes(value); number > 0 && number <= math.MaxUint32 {
			seconds, fraction := math.Modf(number)
			m = momentAt(int64(seconds), int64(math.Round(fraction*1e6))*1e3)
		}
	case msgp.ExtensionType:
		header := max(len(value)-eventTimeSize, 0)
		switch string(value[:header]) {
		case eventTimeFixext, eventTimeExt8, eventTimeExt16, eventTimeExt32:
			m = eventTime(value[header:])
		}
	}
	return m, rest, nil
}

func eventTime(data []byte) moment {
	return momentAt(int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[4:])))
}

func momentAt(seconds, nanoseconds int64) moment {
	const groupStart, groupEnd = -1, -2 // as 32 bits, signed or not
	switch {
	case seconds < groupEnd || seconds > math.MaxUint32:
		return moment{}
	case int32(seconds) == groupStart || int32(seconds) == groupEnd:
		return moment{marker: true}
	}
	return moment{time: stamp.Time(seconds*1e6 + nanoseconds/1e3), fraction: nanoseconds != 0}
}

// skipEntry passes an array or a map, after which an entry may start.
func skipEntry(data []byte) (rest []byte, whole bool) {
	if kind := msgp.NextType(data); kind == msgp.ArrayType || kind == msgp.MapType {
		rest = skip(data)
	}
	return rest, rest != nil
}

// skip passes one value however deep it is nested. It returns nothing if the value is damaged.
func skip(data []byte) (rest []byte) {
	for left := uint64(1); left > 0; left-- {
		members, after, err := step(data)
		if err != nil {
			return nil
		}
		left, data = left+members, after
	}
	return data
}
