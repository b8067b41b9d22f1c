package parser

import (
	"time"

	"forewarn/parser/stamp"
)

const (
	secondsPerDay = 24 * 60 * 60
	monthNames    = "janfebmaraprmayjunjulaugsepoctnovdec"
	dayNames      = "montuewedthufrisatsun"
)

// precision says how much of a time a line spells out.
type precision uint8

const (
	noTime precision = iota
	sinceBoot
	sinceLast
	noDate
	noYear
	noZone
	exact
)

// moment is a time as a line spells it.
type moment struct {
	precision   precision
	continues   bool       // with noTime: the line belongs to the dated line before it
	sameSpeaker bool       // the line leaves the source's speaker as it is
	flush       bool       // the later lines of its message are not indented
	gathered    bool       // with sinceBoot: the uptime is that of one host among many
	elapsed     stamp.Time // with sinceBoot and sinceLast
	date        int64      // seconds from 1970 to the day's midnight on the line's clock; unset without a year
	month       time.Month
	day         int
	second      int // of the day
	micros      int
	offset      int32
}

// midnight returns the seconds from 1970 to the start of a day, if there is such a day.
func midnight(year int, month time.Month, day int) (int64, bool) {
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	_, gotMonth, gotDay := t.Date()
	return t.Unix(), gotMonth == month && gotDay == day
}

// dateCache remembers the last date read, since nearly every line repeats it.
type dateCache struct {
	text  [len(time.DateOnly)]byte
	date  int64
	valid bool

	yearless moment // the last day that was given a year
}

func (c *dateCache) load(s string) {
	copy(c.text[:], s)
	year, ok := number(s[:4])
	c.date, c.valid = midnight(year, time.Month(twoDigits(s[5], s[6])), twoDigits(s[8], s[9]))
	c.valid = c.valid && ok
}

// scanISO reads "2006-01-02T15:04:05", with T or a space, then any fraction and offset.
// The date may have slashes, as in the logs of Go programs such as hbtd.
func (c *dateCache) scanISO(s string, at *moment) (rest string, ok bool) {
	if len(s) < len(time.DateTime) || s[4] != '-' && s[4] != '/' || s[7] != s[4] || s[10] != 'T' && s[10] != ' ' {
		return "", false
	}
	if s[:10] != string(c.text[:]) {
		c.load(s)
	}
	if rest, ok = scanClock(s[11:], at); !ok || !c.valid {
		return "", false
	}
	at.date, at.precision = c.date, noZone
	if len(rest) >= len("+hhmm") && (rest[0] == '+' || rest[0] == '-') {
		return scanOffset(rest, at)
	}
	if rest != "" && rest[0] == 'Z' {
		at.offset, at.precision, rest = 0, exact, rest[1:]
	}
	return rest, true
}

// scanLocalDate reads all of "01/02/2006", "01/02/06", "02.01.2006" or "2006-01-02".
func (c *dateCache) scanLocalDate(s string, at *moment) bool {
	iso := [len(time.DateOnly)]byte{'2', '0', 4: '-', 7: '-'}
	switch {
	case len(s) == len(iso) && s[4] == '-':
		copy(iso[:], s)
	case len(s) != len(iso) && len(s) != len("01/02/06") || s[2] != s[5] || s[2] != '/' && s[2] != '.':
		return false
	default:
		month, day, year := s[:2], s[3:5], s[6:]
		if s[2] == '.' {
			month, day = day, month
		}
		copy(iso[4-len(year):], year)
		copy(iso[5:], month)
		copy(iso[8:], day)
	}
	if iso != c.text {
		c.load(string(iso[:]))
	}
	*at = moment{precision: noZone, date: c.date}
	return c.valid
}

// scanOffset reads "+hh:mm", or journalctl's "+hhmm".
func scanOffset(s string, at *moment) (rest string, ok bool) {
	hours := twoDigits(s[1], s[2])
	if rest = s[3:]; rest[0] == ':' && len(rest) > 2 {
		rest = rest[1:]
	}
	minutes := twoDigits(rest[0], rest[1])
	at.offset, at.precision = int32(hours*3600+minutes*60), exact
	if s[0] == '-' {
		at.offset = -at.offset
	}
	return rest[2:], hours < 24 && minutes < 60
}

// scanClock reads "15:04:05" and any fraction. A leap second runs into the next minute.
func scanClock(s string, at *moment) (rest string, ok bool) {
	if len(s) < len(time.TimeOnly) {
		return "", false
	}
	pairs, ok := digitPairs(word(s), word("00:00:00"), 0xffff00ffff00ffff)
	hour, minute, second := int(byte(pairs)), int(byte(pairs>>24)), int(byte(pairs>>48))
	at.second = hour*3600 + minute*60 + second
	at.micros, rest = scanFraction(s[8:])
	return rest, ok && hour < 24 && minute < 60 && second <= 60
}

// scanFraction reads ".123456" of any length, if it is there.
func scanFraction(s string) (micros int, rest string) {
	if len(s) >= 8 && !isDigit(s[7]) { // nearly always six digits
		if pairs, ok := digitPairs(word(s)<<8>>8, word(".000000\x00"), 0x00ffffffffffff00); ok {
			return int(byte(pairs>>8))*10000 + int(byte(pairs>>24))*100 + int(byte(pairs>>40)), s[7:]
		}
	}
	if len(s) < 2 || s[0] != '.' && s[0] != ',' || !isDigit(s[1]) {
		return 0, s
	}
	const digits = 6
	i := 1
	for ; i < len(s) && i <= digits && isDigit(s[i]); i++ {
		micros = micros*10 + int(s[i]-'0')
	}
	for range digits + 1 - i {
		micros *= 10
	}
	return micros, s[i+countDigits(s[i:]):]
}

// scanBSD reads "Jan _2 15:04:05" and any fraction. The day may be padded or not.
func scanBSD(s string, at *moment) (rest string, ok bool) {
	if len(s) < len("Jan 2 15:04:05") || s[3] != ' ' {
		return "", false
	}
	at.month = time.Month(indexOfName(monthNames, s) + 1)
	day, rest := cutField(trimStart(s[4:]))
	if at.day, ok = number(day); !ok || len(day) > 2 || at.month == 0 {
		return "", false
	}
	const leapYear = 2000
	if at.day == 0 || at.day > 28 {
		if _, ok := midnight(leapYear, at.month, at.day); !ok {
			return "", false
		}
	}
	at.precision = noYear
	return scanClock(rest, at)
}

// scanCtime reads "Mon Jan _2 15:04:05 2006".
func scanCtime(s string, at *moment) (rest string, ok bool) {
	if len(s) < 4 || s[3] != ' ' || indexOfName(dayNames, s) < 0 {
		return "", false
	}
	if rest, ok = scanBSD(s[4:], at); !ok || len(rest) < len(" 2006") || rest[0] != ' ' {
		return "", false
	}
	year, isYear := number(rest[1:5])
	at.date, ok = midnight(year, at.month, at.day)
	at.precision = noZone
	return rest[5:], ok && isYear
}

// indexOfName finds the first three letters of s, in any case, among three-letter names.
func indexOfName(names, s string) int {
	first, second, third := s[0]|0x20, s[1]|0x20, s[2]|0x20
	for i := 0; i+2 < len(names); i += 3 {
		if names[i] == first && names[i+1] == second && names[i+2] == third {
			return i / 3
		}
	}
	return -1
}
