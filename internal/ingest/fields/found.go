package fields

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"forewarn/parser"
)

// set is a set of meanings.
type set uint64

func (s set) has(m meaning) bool { return s>>m&1 != 0 }

type value struct {
	text     string
	place    int32
	rank     uint8
	repeated bool
}

// Found holds the best field of each meaning in one record. It serves one goroutine.
type Found struct {
	// Zone is that of times that name none. Without it such times are not read.
	Zone *time.Location

	values   [meanings]value
	present  set
	headless bool
	// The fields that become part of the record: in any case, and when the text has no header.
	used, usedIfSplit set
	minute            lastMinute
	layout            int // of the last time that was not RFC 3339
}

// Reset begins a record.
func (f *Found) Reset() { f.present, f.headless = 0, false }

// Offer gives a field's value as text. place is the caller's own number for the field.
// repeated says that the field has more values than this one.
func (f *Found) Offer(key Key, text string, place int, repeated bool) {
	switch m := key.meaning; {
	case text == "" || text == "-" && m != message:
		if set(1<<message | 1<<host | 1<<app | 1<<ownTime).has(m) {
			key.rank = blankRank
		}
	case m == host && strings.IndexByte(text, '/') >= 0: // an older Filebeat's source is a path
		key = Key{meaning: file, rank: key.rank}
	}
	f.headless = f.headless || key.headless
	switch v := &f.values[key.meaning]; {
	case !f.present.has(key.meaning) || key.rank < v.rank:
		*v = value{text, int32(place), key.rank, repeated}
		f.present |= 1 << key.meaning
	case key.rank == v.rank:
		v.repeated = true
	}
}

func (f *Found) text(m meaning) string {
	if !f.present.has(m) {
		return ""
	}
	return f.values[m].text
}

// Consumed yields the places of the fields that the record stands for. split is what Line.Record returned.
func (f *Found) Consumed(split bool, each func(place int)) {
	used := f.used
	if split {
		used |= f.usedIfSplit
	}
	for used &= f.present; used != 0; used &= used - 1 {
		each(int(f.values[bits.TrailingZeros64(uint64(used))].place))
	}
}

// Line overwrites l with what the fields say.
func (f *Found) Line(l *Line) {
	*l = Line{Priority: parser.NoPriority, File: f.text(file), Host: parser.UnlessNil(f.text(host))}
	journal := f.readJournal(l)
	if f.headless || journal {
		l.Shape = Split
	}
	text := wholeLine
	if f.present.has(message) && (l.Shape == Split || !f.present.has(wholeLine) || f.values[message].rank == siteRank) {
		text = message
	} else {
		l.Shape = MaybeWhole
	}
	l.Text, f.used, f.usedIfSplit = f.text(text), 1<<text, 1<<host|1<<app|1<<pid
	f.readTime(l)
	f.readSpeaker(l)
	switch {
	case f.present.has(unverified) && f.present.has(text):
		l.Shape = Unparsed
	case f.isRedfish(l):
		f.readRedfish(l)
	case !f.present.has(text):
		l.Shape, f.usedIfSplit = Textless, 1<<host
	case f.present.has(ownSign) && f.present.has(eventKind):
		f.readOwn(l)
	case f.present.has(kmsgSign) && f.present.has(severity) && !journal && l.App == "":
		// Fluent Bit drops the facility, and leaves a device's properties on the later lines.
		l.Text, _, _ = strings.Cut(l.Text, "\n")
		l.Shape, l.App, l.Origin = Split, "kernel", parser.Kernel
	}
	for _, m := range [...]meaning{nilable, structuredData} {
		if f.text(m) == "-" {
			f.usedIfSplit |= 1 << m
		}
	}
}

func (f *Found) readSpeaker(l *Line) {
	l.App, l.PID = parser.UnlessNil(f.text(app)), parser.UnlessNil(f.text(pid))
	if tag := f.text(bareTag); !f.present.has(app) && (f.present&(1<<facility|1<<facilityLabel|1<<priority|1<<severity|1<<pid) != 0 && !strings.Contains(tag, ".") ||
		tag == "kernel" || strings.HasSuffix(tag, ":") || strings.HasSuffix(tag, "]")) {
		l.App, f.usedIfSplit = parser.UnlessNil(tag), f.usedIfSplit|1<<bareTag
	}
	if last := len(l.App) - 1; last > 0 && (l.App[last] == ':' || l.App[last] == ']') {
		var inTag string
		l.App, inTag = splitTag(l.App)
		l.PID = cmp.Or(l.PID, inTag)
	}
	if number, ok := small(f.text(priority), maxPriority); ok {
		l.Priority, f.usedIfSplit = number, f.usedIfSplit|1<<priority
		if number <= maxSeverity && f.present.has(facility) { // Filebeat puts the journal's severity there
			l.Priority = max(number, priorityOf(f.text(facility), f.text(priority)))
		}
	} else if l.Origin == parser.Unproven && f.present&(1<<facility|1<<facilityLabel|1<<severity) != 0 {
		l.Priority = priorityOf(cmp.Or(f.text(facility), f.text(facilityLabel)), f.text(severity))
		// Logstash's syslog_pri filter gives user.notice to every line that has no <PRI>.
		if l.Priority == userNotice && f.text(facilityLabel) == "user-level" && (!f.present.has(facility) || f.values[facility].rank != siteRank) {
			l.Priority = parser.NoPriority
		}
	}
}

// splitTag takes "slurmd[7]:" apart.
func splitTag(tag string) (name, pid string) {
	name, pid, _ = strings.Cut(strings.TrimSuffix(tag, ":"), "[")
	return name, strings.TrimSuffix(pid, "]")
}

// readOwn takes back a document that Forewarn wrote.
func (f *Found) readOwn(l *Line) {
	switch f.text(eventKind) {
	case "alert":
		l.Shape = Alert
	case "pipeline_error":
		l.Shape = Unparsed
	default:
		l.Shape = Own
	}
	l.Session, l.Subjects = f.text(session), f.text(subjects)
	var known bool
	if l.Format, known = FormatNamed(f.text(routeFormat)); !known && l.Host != "" && l.App == "" && l.Priority == parser.NoPriority && l.Origin == parser.Unproven {
		l.Format = parser.Console // a feed of its own, whose gaps are not syslog's
	}
	l.Dated = l.Dated && f.text(routeUndated) != "true"
	if f.text(routeUser) == "true" {
		l.Origin = parser.User
	}
}

// FormatNamed returns the format that has the given name.
func FormatNamed(name string) (parser.Format, bool) {
	for format := parser.Unparsed + 1; name != "" && format < parser.Formats; format++ {
		if format.String() == name {
			return format, true
		}
	}
	return parser.Unparsed, false
}

func small(text string, most uint64) (int16, bool) {
	if text == "" || text[0] > '9' { // spares strconv's error
		return 0, false
	}
	number, err := strconv.ParseUint(text, 10, 8)
	return int16(number), err == nil && number <= most
}
