// Package hashed finds values by keys that are hashes already. A lookup is a few instructions and reads one cache line,
// which is a fraction of what a map costs.
package hashed

import "forewarn/internal/base/prefetch"

// Table is open-addressed, and at most half full. The zero value is empty.
type Table[V any] struct {
	slots []slot[V] // a power of two
	count int
}

type slot[V any] struct {
	key   uint64
	value *V // nil in an empty slot
}

// Len returns how many keys the table holds.
func (t *Table[V]) Len() int { return t.count }

// Get returns a key's value, or nil.
func (t *Table[V]) Get(key uint64) *V {
	if t.count == 0 {
		return nil
	}
	return t.slots[t.find(key)].value
}

// Prefetch makes a later Get of the key quick.
func (t *Table[V]) Prefetch(key uint64) {
	if t.count > 0 {
		prefetch.Start(&t.slots[key&uint64(len(t.slots)-1)])
	}
}

// find returns the index of a key's slot, or of the empty one where it belongs.
func (t *Table[V]) find(key uint64) uint64 {
	mask := uint64(len(t.slots) - 1)
	i := key & mask
	for t.slots[i].key != key && t.slots[i].value != nil {
		i = (i + 1) & mask
	}
	return i
}

// Put sets a key's value, which must not be nil.
func (t *Table[V]) Put(key uint64, value *V) {
	if 2*t.count >= len(t.slots) {
		t.refill(max(2*len(t.slots), 8), func(*V) bool { return false })
	}
	s := &t.slots[t.find(key)]
	if s.value == nil {
		t.count++
	}
	*s = slot[V]{key, value}
}

// Delete removes a key, if it is there.
func (t *Table[V]) Delete(key uint64) {
	if t.Get(key) == nil {
		return
	}
	i, mask := t.find(key), uint64(len(t.slots)-1)
	t.slots[i] = slot[V]{}
	t.count--
	// The keys that follow may have been pushed past the gap.
	for i = (i + 1) & mask; t.slots[i].value != nil; i = (i + 1) & mask {
		moved := t.slots[i]
		t.slots[i] = slot[V]{}
		t.slots[t.find(moved.key)] = moved
	}
}

// DeleteFunc removes the keys of the values for which goes is true.
func (t *Table[V]) DeleteFunc(goes func(*V) bool) { t.refill(len(t.slots), goes) }

func (t *Table[V]) refill(size int, goes func(*V) bool) {
	old := t.slots
	t.slots, t.count = make([]slot[V], size), 0
	for _, s := range old {
		if s.value != nil && !goes(s.value) {
			t.slots[t.find(s.key)] = s
			t.count++
		}
	}
}
