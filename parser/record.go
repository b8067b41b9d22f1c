package parser

import (
	"strings"

	"forewarn/parser/nodename"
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
	Broken   bool // set by internal/chunk: the record had no text field
	stateful bool

	Host, App, PID, Session string

	Message  string         // the clean body; the whole line when Format is Unparsed
	Phrase   *phrase.Phrase // nil only when Format is Unparsed
	Subjects []string       // the hosts that a notice is about, as spelled, with host lists expanded

	Extra    string // set by internal/chunk: the record's other fields, as JSON members for the top level
	Original string // likewise, the members that go under forewarn.original
}

// Stateful reports whether the record depends on the lines before it in its Source: its time
// lacks a zone, a year or a date, or it is part of a multi-line record. If not, a fresh Source of
// the same name gives the same Record and is left the same, so a file can be cut before such a
// line and the pieces parsed in parallel.
func (r *Record) Stateful() bool { return r.stateful }

// NID returns the pair of a nid and a cname or xname that the line reveals.
func (r *Record) NID() (nid int, host string, ok bool) {
	if r.Phrase == nil || !r.Phrase.Rule.GivesNID {
		return 0, "", false
	}
	return r.findNID()
}

func (r *Record) findNID() (nid int, host string, ok bool) {
	for _, name := range nodename.Mentions(r.Message) {
		if nid, ok := nodename.ParseNID(name); ok && r.Host != "" && !r.Phrase.Rule.NamesOthers() {
			return nid, r.Host, true
		}
		// The health checker writes "Node c4-3c1s7n3 (5471)".
		_, after, _ := strings.Cut(r.Message, name+" (")
		number, _, closed := strings.Cut(after, ")")
		if nid, ok := nodename.ParseNID("nid" + number); ok && closed && nodename.IsNode(name) {
			return nid, name, true
		}
	}
	return 0, "", false
}
