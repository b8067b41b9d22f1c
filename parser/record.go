package parser

import (
	"cmp"

	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// NoPriority is the Priority of a line without a syslog <PRI>.
const NoPriority = -1

// Record is one log line. Its strings are mostly substrings of that line.
type Record struct {
	Time   stamp.Time
	Offset int32 // of the line's own zone, in seconds east

	Priority int16
	Format   Format
	Undated  bool // Time was borrowed
	Broken   bool // set by package chunk: the record had no text field
	Origin   Origin
	Vouched  bool // a console, the scheduler's own file, the journal or (for a notice or a nid) the site's list vouches for the speaker
	LongList bool // a notice names more hosts than can be afforded, so it has no Subjects

	// The pipeline reads these of every line, so they stay near the time.
	Phrase    *phrase.Phrase // nil only when Format is Unparsed
	Host, App string
	Subjects  []string // the hosts that a notice is about, as spelled, with host lists expanded

	Message      string // the clean body; the whole line when Format is Unparsed
	PID, Session string

	Extra    string // set by package chunk: the record's other fields, as JSON members for the top level
	Original string // likewise, the members that go under forewarn.original
}

// NID returns the pair of a nid and a cname or xname that the line reveals.
// A false pair would turn one node's lines into another's, so a line that a user could have written reveals none.
func (r *Record) NID() (nid int, host string, ok bool) {
	if r.Phrase == nil || !r.Phrase.Rule.GivesNID || r.viaSyslog() && !r.Vouched && r.Subjects == nil {
		return 0, "", false
	}
	nid, host, ok = r.Phrase.Rule.NID(r.Message)
	if host = cmp.Or(host, r.Host); !ok || host == "" {
		return 0, "", false
	}
	return nid, host, true
}
