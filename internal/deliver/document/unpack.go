package document

import (
	"encoding/binary"
	"slices"

	"forewarn/parser/stamp"
	"forewarn/parser/wide"
)

// Unpacker turns packed documents into JSON. It serves one goroutine, and its zero value is ready.
type Unpacker struct {
	clock     Clock
	fragments [][]byte
}

// Unpack appends the documents of p.
func (u *Unpacker) Unpack(dst *Batch, p *Packed) {
	p.next(0)
	u.unpack(dst, p.steps, p.Text)
}

// UnpackStored appends the documents of what Packed.AppendTo wrote. If it is anything else, it appends none and returns false.
func (u *Unpacker) UnpackStored(dst *Batch, stored []byte) bool {
	if len(stored) < stepSize || int(binary.LittleEndian.Uint32(stored)) > len(stored)-stepSize {
		return false
	}
	end := stepSize + int(binary.LittleEndian.Uint32(stored))
	return u.unpack(dst, stored[stepSize:end], stored[end:])
}

func (u *Unpacker) unpack(dst *Batch, steps, text []byte) bool {
	const usualGrowth = 3
	before := *dst
	dst.JSON = slices.Grow(dst.JSON, usualGrowth*(len(steps)+len(text)))
	u.fragments = append(u.fragments[:0], text[:0])
	for id := (serial{}); len(steps) >= stepSize; id = id.next() {
		first := step(binary.LittleEndian.Uint32(steps))
		if first&names != 0 && len(text) >= idSize {
			id, text = serialOf(text), text[idSize:]
		}
		if first&begins == 0 || len(text) < timeSize {
			break
		}
		dst.Entries = append(dst.Entries, Entry{})
		entry := &dst.Entries[len(dst.Entries)-1]
		id.put(&entry.ID)
		entry.Time = stamp.Time(binary.LittleEndian.Uint64(text))
		dst.JSON = u.clock.Append(append(dst.JSON, `{"@timestamp":`...), entry.Time)
		dst.JSON, steps, text = u.appendRest(dst.JSON, steps, text[timeSize:])
		entry.End = len(dst.JSON)
	}
	if len(steps)+len(text) > 0 {
		*dst = before
		return false
	}
	return true
}

// appendRest takes the steps of one document. At a wrong one it leaves no text.
func (u *Unpacker) appendRest(json, steps, text []byte) (_, stepsLeft, textLeft []byte) {
	var begun bool
	if wide.Supported {
		written, stepBytes, read := takeStepsWide(json[len(json):cap(json)], steps, text, u.fragments)
		json, steps, text = json[:len(json)+written], steps[stepBytes:], text[read:]
		begun = stepBytes > 0
	}
	for ; len(steps) >= stepSize; begun = true {
		s := step(binary.LittleEndian.Uint32(steps))
		if begun && s&begins != 0 {
			break
		}
		number, length := int(s>>fragmentShift&maxFragments), int(s&maxLength)
		if length > len(text) || number >= len(u.fragments) {
			return json, steps, nil
		}
		json = append(append(json, u.fragments[number]...), text[:length]...)
		if s&defines != 0 {
			u.fragments = append(u.fragments, text[:length])
		}
		steps, text = steps[stepSize:], text[length:]
	}
	return json, steps, text
}
