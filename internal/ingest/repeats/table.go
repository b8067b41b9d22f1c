package repeats

import (
	"encoding/binary"
	"maps"

	"forewarn/internal/base/varint"
)

// entryBytes is about what an entry of a table costs in memory beside its value.
const entryBytes = 48

// table holds the latest values within a size, in a young and an old generation. No value is empty.
type table struct {
	generationBytes int
	young, old      map[uint64]string
	youngBytes      int
	unsaved         map[uint64]struct{}
	forgotten       int64
}

func (t *table) len() int { return len(t.young) + len(t.old) }

func (t *table) get(key uint64) string {
	if value, found := t.young[key]; found {
		return value
	}
	return t.old[key]
}

// set removes a key if the value is empty.
func (t *table) set(key uint64, value string) {
	if t.unsaved == nil {
		t.unsaved = map[uint64]struct{}{}
	}
	t.unsaved[key] = struct{}{}
	t.put(key, value)
}

func (t *table) put(key uint64, value string) {
	if before, found := t.young[key]; found {
		t.youngBytes -= entryBytes + len(before)
		delete(t.young, key)
	}
	if delete(t.old, key); value == "" {
		if t.len() == 0 { // a map never shrinks
			t.young, t.old = nil, nil
		}
		return
	}
	if t.youngBytes >= t.generationBytes {
		t.forgotten += int64(len(t.old))
		maps.DeleteFunc(t.unsaved, func(key uint64, _ struct{}) bool { return t.old[key] != "" })
		t.old, t.young, t.youngBytes = t.young, nil, 0
	}
	if t.young == nil {
		t.young = map[uint64]string{}
	}
	t.young[key] = value
	t.youngBytes += entryBytes + len(value)
}

func (t *table) appendChanges(buf []byte) []byte {
	buf = binary.AppendUvarint(buf, uint64(len(t.unsaved)))
	for key := range t.unsaved {
		buf = appendEntry(buf, key, t.get(key))
	}
	t.unsaved = nil
	return buf
}

func (t *table) appendAll(buf []byte) []byte {
	buf = binary.AppendUvarint(buf, uint64(t.len()))
	for _, generation := range []map[uint64]string{t.old, t.young} {
		for key, value := range generation {
			buf = appendEntry(buf, key, value)
		}
	}
	t.unsaved = nil
	return buf
}

func appendEntry(buf []byte, key uint64, value string) []byte {
	return varint.AppendText(binary.AppendUvarint(buf, key), value)
}

func (t *table) restore(in *varint.Reader) {
	for count := in.Unsigned(); count > 0 && !in.Short; count-- {
		t.put(in.Unsigned(), string(in.Text()))
	}
}
