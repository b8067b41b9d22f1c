package orders

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
)

const maxSilences = 200

// Silence keeps some nodes from paging anyone or being acted on.
type Silence struct {
	ID string `json:"id,omitempty"`
	Window
	Signature
}

// NewID returns an id that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Silence adds one. Those that are over stay until their room is needed, since lines from their time may come late.
func (b *Book) Silence(silence Silence) (string, error) {
	return b.change(silence.Signature, func(s *State) (string, error) {
		if len(s.Silences) >= maxSilences {
			over := slices.IndexFunc(s.Silences, func(old Silence) bool { return old.Over(silence.At) })
			if over < 0 {
				return "", fmt.Errorf("%w for more than %d silences: end some, or cover several with one pattern", ErrFull, maxSilences)
			}
			s.Silences = slices.Delete(s.Silences, over, over+1)
		}
		s.Silences = append(s.Silences, silence)
		return fmt.Sprintf("silenced %s, as %s", silence.inWords(), silence.ID), nil
	})
}

// EndSilence ends one now.
func (b *Book) EndSilence(id string, signed Signature) (string, error) {
	return b.change(signed, func(s *State) (string, error) {
		i := slices.IndexFunc(s.Silences, func(silence Silence) bool { return silence.ID == id && !silence.Over(signed.At) })
		if i < 0 {
			return "", fmt.Errorf("%w: no silence has the id %.40q, or it is over; a configured one ends when you remove it and reload", ErrUnknown, id)
		}
		s.Silences[i].Until = signed.At
		return fmt.Sprintf("ended the silence %s of %s", id, s.Silences[i].Patterns()), nil
	})
}

// SilenceOf returns the silence, if any, of what a node did at a time. One that is in force now counts too, so that
// a line which was on its way when it was given pages nobody.
func (s *State) SilenceOf(names []string, at, now time.Time) *Silence {
	for i := range s.Silences {
		if silence := &s.Silences[i]; silence.Covers(names, at) || silence.Covers(names, now) {
			return silence
		}
	}
	return nil
}
