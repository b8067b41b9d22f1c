package life

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	"forewarn/parser/stamp"
)

// slot numbers a stretch of time. Whether anything was logged in a slot does not depend on the order of arrival.
type slot int32

const noSlot, lastSlot slot = -1, math.MaxInt32 - 1

func slotOf(at stamp.Time, width time.Duration) slot {
	return slot(min(max(int64(at)/width.Microseconds(), 0), int64(lastSlot)))
}

func (s slot) start(width time.Duration) stamp.Time {
	return stamp.Time(int64(s) * width.Microseconds())
}

// slots is a sparse set, in pages that are sorted by their first slot.
type slots []page

type page struct {
	first slot
	bits  uint32
}

const pageSlots = 32

func pageOf(s slot) page { return page{s &^ (pageSlots - 1), 1 << (s % pageSlots)} }

// find returns the index of the page that begins at first, or where it belongs.
func (set slots) find(first slot) (int, bool) {
	const recent = 16 // nearly every line is dated among the last pages, and the others are not in cache
	for i := len(set) - 1; i >= max(len(set)-recent, 0); i-- {
		if set[i].first == first {
			return i, true
		} else if set[i].first < first {
			return i + 1, false
		}
	}
	return slices.BinarySearchFunc(set, first, func(p page, first slot) int { return int(p.first) - int(first) })
}

// add reports whether any slot was new, and whether the page was. Past the limit, the page that is furthest from this one goes.
func (set *slots) add(p page, limit int) (fresh, newPage bool) {
	i, found := set.find(p.first)
	if found {
		fresh = p.bits&^(*set)[i].bits != 0
		(*set)[i].bits |= p.bits
		return fresh, false
	}
	*set = slices.Insert(*set, i, p)
	set.bound(i, limit)
	return true, true
}

func (set *slots) bound(added, limit int) {
	switch {
	case len(*set) <= limit:
	case added > limit/2:
		*set = (*set)[1:]
	default:
		*set = (*set)[:limit]
	}
}

// signs are the slots in which one node logged. With a copy of the last page at hand, a line that is in order
// reads none of the pages, which are seldom in cache.
type signs struct {
	slots
	last page
}

func (s *signs) add(p page) (fresh, newPage bool) {
	switch count := len(s.slots); {
	case count == 0 || p.first > s.last.first:
		s.slots, s.last = append(s.slots, p), p
		s.bound(count, maxPages)
		return true, true
	case p.first == s.last.first:
		fresh = p.bits&^s.last.bits != 0
		s.last.bits |= p.bits
		s.slots[count-1] = s.last
		return fresh, false
	default:
		fresh, newPage = s.slots.add(p, maxPages)
		s.last = s.slots[len(s.slots)-1]
		return fresh, newPage
	}
}

// before yields the slots that are earlier than end, latest first.
func (set slots) before(end slot) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		last := pageOf(end)
		i, found := set.find(last.first)
		if !found {
			i--
		}
		for ; i >= 0; i-- {
			rest := set[i].bits
			if set[i].first == last.first {
				rest &= last.bits - 1
			}
			for rest != 0 {
				top := bits.Len32(rest) - 1
				if rest &^= 1 << top; !yield(set[i].first + slot(top)) {
					return
				}
			}
		}
	}
}

// count returns how many slots lie from first up to end.
func (set slots) count(first, end slot) (n int) {
	for s := range set.before(end) {
		if s < first {
			break
		}
		n++
	}
	return n
}
