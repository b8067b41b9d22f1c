package document

import (
	"time"

	"forewarn/parser/stamp"
)

// Clock prints times as JSON strings. Lines come in order, so it keeps the text of the date. The zero value is ready.
type Clock struct {
	day  stamp.Time
	text [len(`"2006-01-02T15:04:05.000000Z"`)]byte
}

// The times that RFC 3339 can spell.
const (
	microsPerDay            = 86400e6
	earliestTime stamp.Time = -719162 * microsPerDay
	latestTime   stamp.Time = 2932897*microsPerDay - 1
)

// Append prints t in UTC, to the microsecond.
func (c *Clock) Append(dst []byte, t stamp.Time) []byte {
	t = min(max(t, earliestTime), latestTime)
	if c.text[0] == 0 || t < c.day || t >= c.day+microsPerDay {
		midnight := t.UTC().Truncate(24 * time.Hour)
		c.day = stamp.Of(midnight)
		copy(c.text[:], midnight.Format(`"2006-01-02T15:04:05.000000Z07:00"`))
	}
	seconds, micros := uint32((t-c.day)/1e6), uint32((t-c.day)%1e6)
	dst = append(dst, c.text[:]...)
	text := dst[len(dst)-len(`15:04:05.000000Z"`):]
	putPair(text[0:], seconds/3600)
	putPair(text[3:], seconds/60%60)
	putPair(text[6:], seconds%60)
	putPair(text[9:], micros/1e4)
	putPair(text[11:], micros/100%100)
	putPair(text[13:], micros%100)
	return dst
}

func putPair(text []byte, n uint32) { text[0], text[1] = '0'+byte(n/10), '0'+byte(n%10) }
