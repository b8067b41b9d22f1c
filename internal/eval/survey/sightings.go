package survey

import (
	"bytes"
	"time"

	"forewarn/internal/eval"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

const maxNodePhrases = 64

// sighting is a phrase's latest appearance on a node.
type sighting struct {
	id            phrase.ID
	count         *eval.PhraseCount
	before, first stamp.Time // before is the end of the appearance before
}

// sightings are those of one life. What each line searches is kept apart from the rest, in little memory.
type sightings struct {
	seen []sighting
	last []stamp.Time         // of each
	tags [maxNodePhrases]byte // the low byte of each id
}

// find returns -1 for a phrase that is not there.
func (s *sightings) find(id phrase.ID) int {
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(s.tags[i:len(s.seen)], byte(id))
		if skipped < 0 {
			return -1
		}
		if i += skipped; s.seen[i].id == id {
			return i
		}
	}
}

// admit takes the place of the stalest sighting if that has expired or there is no room, else a new place.
func (s *sightings) admit(newcomer sighting, now stamp.Time, horizon time.Duration) (place int) {
	var stalest stamp.Time
	for i, last := range s.last {
		if i == 0 || last < stalest {
			place, stalest = i, last
		}
	}
	if n := len(s.seen); n == 0 || n < maxNodePhrases && now.Sub(stalest) <= horizon {
		place, s.seen, s.last = n, append(s.seen, sighting{}), append(s.last, 0)
	}
	s.seen[place], s.last[place], s.tags[place] = newcomer, 0, byte(newcomer.id)
	return place
}

type recentPhrases struct {
	name string
	sightings
	// The life before is kept, since the word that it ended in a crash may come after the boot.
	former sightings
	ended  stamp.Time
}

func (r *recentPhrases) end(at stamp.Time) {
	if len(r.seen) > 0 {
		r.sightings, r.former, r.ended = sightings{seen: r.former.seen[:0], last: r.former.last[:0]}, r.sightings, at
	}
}
