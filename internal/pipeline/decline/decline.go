// Package decline keeps what a node's troubles have done over the last days, in a small state of bounded size.
//
// A trouble is a phrase that a model has found to come days before failures. The state holds phrase ids and
// fading counts, and nothing of the model, so it outlives one. Serving and training share it.
package decline

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"forewarn/parser/catalog"
	"forewarn/parser/clock"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const (
	// A declining node fails between LeastLead and Horizon from now. A pause of a Horizon ends a spell.
	LeastLead = time.Hour
	Horizon   = 5 * 24 * time.Hour
	// MaxSpells is how many spells a node's state holds.
	MaxSpells = 12
	// Echo is the time within which a line that names nothing new only adds to the errors, so that a flood is one line a minute.
	Echo = time.Minute
)

// Sighting is one line of a trouble.
type Sighting struct {
	Time    stamp.Time
	Address uint16 // a hash
	Errors  uint16
	Part    uint8 // a hash
}

// Sight reads a line, and returns its part's name too. Where it has no address its whole text stands for one,
// since lines that keep changing may be errors that spread.
func Sight(locator *catalog.Locator, message string, at stamp.Time) (Sighting, string) {
	part, address, errors := locator.Read(message)
	if address == "" {
		address = message
	}
	return Sighting{Time: at, Address: uint16(xxh3.HashString(address)), Errors: errors, Part: uint8(xxh3.HashString(part))}, part
}

// State is a node's troubles. The zero value has none.
type State struct {
	spells []Spell
	failed stamp.Time // the node's latest failure
}

// Spell is one trouble of one node, from its first line to a long pause.
type Spell struct {
	Phrase phrase.ID
	First  stamp.Time

	// The newest line stays out of the counts until a later one comes, so that one wrong date cannot make them fade.
	newest  line
	counts  counts
	counted stamp.Time // the time at which counts stand
	asked   stamp.Time

	Errors  uint32
	lines   uint32
	repeats uint32 // lines since one named a new address, or another number of errors
	perLine uint32 // the errors in each of them

	// Only a line that is read touches the rest.
	Part      string  // the one that most lines named, if one has a majority
	addresses float32 // an estimate of how many were different
	votes     uint32  // Part's lead over all others
	parts     uint64  // a bit for each hash
	seen      [addressBits / 64]uint64
}

const addressBits = 512

type line struct {
	at     stamp.Time
	errors float32
	fresh  float32 // how many new addresses it stands for
}

// A spell that has repeated itself for so many lines, as a stuck cell does for months, has only one line in so many read.
// The others count as more of the same.
const monotonous, readOneIn = 32, 16

// Add counts a line, and reports whether the network should look at the node again.
func (s *State) Add(id phrase.ID, seen Sighting, part string) (ask bool) {
	spell := s.spellOf(id, seen.Time)
	return spell != nil && spell.add(seen, part)
}

// AddMessage is Add for a line that has not been read, and that need not always be.
func (s *State) AddMessage(id phrase.ID, locator *catalog.Locator, message string, at stamp.Time) (ask bool) {
	switch spell := s.spellOf(id, at); {
	case spell == nil:
		return false
	case spell.skims():
		return spell.add(Sighting{Time: at}, "")
	default:
		return spell.add(Sight(locator, message, at))
	}
}

func (s *Spell) skims() bool { return s.repeats >= monotonous && s.repeats%readOneIn != 0 }

func (s *Spell) add(seen Sighting, part string) (ask bool) {
	next, read := line{at: seen.Time}, !s.skims()
	if s.repeats++; read {
		next.fresh = s.meet(seen.Address)
		s.parts |= 1 << (seen.Part % 64)
		if next.fresh != 0 || uint32(seen.Errors) != s.perLine {
			s.repeats, s.perLine = 0, uint32(seen.Errors)
		}
	}
	next.errors, s.Errors = float32(s.perLine), uint32(min(uint64(s.Errors)+uint64(s.perLine), math.MaxUint32))
	if next.fresh == 0 && seen.Time.Sub(s.newest.at).Abs() < Echo {
		s.newest.errors += next.errors
		return false
	}
	if read {
		s.vote(part)
	}
	s.lines++
	s.First = min(s.First, seen.Time)
	if next.at >= s.newest.at {
		next, s.newest = s.newest, next
	}
	if s.lines > 1 {
		s.count(next)
	}
	return s.due(seen.Time)
}

// spellOf finds or begins the spell that a line belongs to. A wild date begins one of its own, and harms no other.
// A late line from before a failure has none.
func (s *State) spellOf(id phrase.ID, at stamp.Time) *Spell {
	if at <= s.failed && s.failed.Sub(at) < clock.Wild {
		return nil
	}
	for i := range s.spells {
		if spell := &s.spells[i]; spell.Phrase == id && spell.reaches(at) {
			return spell
		}
	}
	if len(s.spells) == MaxSpells {
		faintest := 0
		for i := range s.spells {
			if s.spells[i].strength(at) < s.spells[faintest].strength(at) {
				faintest = i
			}
		}
		s.spells = slices.Delete(s.spells, faintest, faintest+1)
	}
	s.spells = append(s.spells, Spell{Phrase: id, First: at, newest: line{at: at}, counted: at})
	return &s.spells[len(s.spells)-1]
}

func (s *Spell) reaches(at stamp.Time) bool {
	return s.First.Sub(at) < Horizon && at.Sub(s.newest.at) < Horizon
}

func (s *Spell) strength(at stamp.Time) float32 {
	if !s.reaches(at) {
		return -1
	}
	return s.countsAt(at).lines[days]
}

// meet returns how many new addresses this one stands for. That is over one by the share that the filled bits hide.
func (s *Spell) meet(address uint16) float32 {
	word, bit := &s.seen[address%addressBits/64], uint64(1)<<(address%64)
	if *word&bit != 0 {
		return 0
	}
	free := addressBits - ones(s.seen[:]...)
	if free <= addressBits/8 {
		s.seen, free = [addressBits / 64]uint64{}, addressBits // so widely spread that few will be counted twice
	}
	*word |= bit
	fresh := addressBits / float32(free)
	s.addresses += fresh
	return fresh
}

// vote is Boyer and Moore's search for a majority.
func (s *Spell) vote(part string) {
	switch {
	case part == s.Part:
		s.votes++
	case s.votes > 0:
		s.votes--
	default:
		s.Part, s.votes = strings.Clone(part), 1
	}
}

// due spaces the looks at a spell by its age. A burst gets one at each fourfold growth.
func (s *Spell) due(at stamp.Time) bool {
	const soonest, latest, perAge = 2 * time.Hour, 8 * time.Hour, 4
	grown := s.lines&(s.lines-1) == 0 && s.lines&0x55555555 != 0
	if !grown && at.Sub(s.asked).Abs() < min(max(at.Sub(s.First)/perAge, soonest), latest) {
		return false
	}
	if !grown && at.Sub(s.asked).Abs() < chronicLook && s.chronic(at) {
		return false
	}
	s.asked = at
	return true
}

// chronicLook is the time between two looks at a chronic spell.
const chronicLook = 2 * 24 * time.Hour

// chronic reports whether a spell is old, and neither spreads nor grows. A steady rate leaves four times as much on each slower scale.
func (s *Spell) chronic(at stamp.Time) bool {
	const margin = 1.2
	lines := &s.counts.lines
	return s.repeats >= monotonous && at.Sub(s.First) > Horizon && 4*lines[halfDay] < margin*lines[days]
}

// Fail forgets the troubles that led up to a failure, since a repair follows. If none does, they are soon counted again.
func (s *State) Fail(at stamp.Time) {
	s.failed = at
	s.spells = slices.DeleteFunc(s.spells, func(spell Spell) bool { return spell.First <= at && spell.reaches(at) })
}

// Take moves here the spells that were counted under another name of the node. Of two for one trouble, the longer stays.
func (s *State) Take(other *State) {
	for _, spell := range other.spells {
		if own := s.spellOf(spell.Phrase, spell.First); own != nil && own.lines < spell.lines {
			*own = spell
		}
	}
	other.spells = nil
}

// FailedSince reports whether the node's latest failure came at or after a time.
func (s *State) FailedSince(at stamp.Time) bool { return s.failed >= at }

// Forget drops what no line from a time on can reach, and reports whether nothing is left.
func (s *State) Forget(before stamp.Time) (empty bool) {
	s.spells = slices.DeleteFunc(s.spells, func(spell Spell) bool { return before.Sub(spell.newest.at) >= Horizon })
	return len(s.spells) == 0 && s.failed < before
}

// Spells yields the spells that are going on at a time. They are valid until the state changes.
func (s *State) Spells(at stamp.Time) iter.Seq[*Spell] {
	return func(yield func(*Spell) bool) {
		for i := range s.spells {
			if spell := &s.spells[i]; spell.First <= at && spell.reaches(at) && !yield(spell) {
				return
			}
		}
	}
}
