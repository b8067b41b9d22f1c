package logfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fastjson"

	"forewarn/internal/ingest/fields"
	"forewarn/internal/ingest/jsonlog"
	"forewarn/internal/ingest/limits"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// Index is a store of JSON documents.
type Index interface {
	Name() string
	// Hits passes on each hit once, in any order, with how many there are in all.
	// It may leave out those whose times, under any of the names, are outside [since, until).
	Hits(ctx context.Context, times []string, since, until stamp.Time, each func(hit *fastjson.Value, total int64) error) error
}

// isJSON leaves a text to the site's own format, if one fits its first line.
func isJSON(t text, p *parser.Parser) bool {
	first := jsonlog.Begins(t.head)
	if first == nil {
		return false
	}
	var rec parser.Record
	p.Parse(new(parser.Source), string(first), 0, &rec)
	return rec.Format != parser.Custom
}

// lineFinder finds the lines in documents.
type lineFinder struct {
	*fields.JSON
	line        fields.Line
	proof, text []byte
}

func (r *reading) newLineFinder() *lineFinder {
	return &lineFinder{JSON: fields.NewJSON(r.names, cmp.Or(r.Parser.Zone, time.UTC))}
}

// find sets line and proof, and reports whether the document is for the reader.
func (f *lineFinder) find(doc jsonlog.Document) bool {
	if f.proof = f.proof[:0]; doc.Object == nil {
		f.line = fields.Line{Priority: parser.NoPriority, Text: view(doc.Text)}
		return true
	}
	f.Read(&f.line, doc.Object, doc.Around)
	if f.proof = f.AppendProof(f.proof, &f.line); f.line.Shape == fields.Textless {
		f.text = doc.Object.MarshalTo(f.text[:0])
		f.line.Text = view(f.text)
	}
	f.line.Text = f.line.Text[:min(len(f.line.Text), limits.LineBytes)]
	return f.line.Shape != fields.Alert
}

// documentSorter packs the lines of one input's documents into sorted runs.
type documentSorter struct {
	sorter
	*lineFinder
	recorder
	parser *parser.Parser
	trial  parser.Record // a local one would be allocated for each line
	packed []byte
	shelf  shelf

	previous, clock stamp.Time
	// The steps in time from one document to the next.
	forward, backward int

	documents, textless, undated, hostless int
	firstFlawed                            string // the keys of such a document

	zone    zoneCheck
	headers headerCount
}

// sortDocuments stores the lines of an index, or of a file of JSON, as sorted runs.
func (r *reading) sortDocuments(ctx context.Context, in *input, p *parser.Parser, t text, stored *storedBytes) error {
	in.documents = true
	s := &documentSorter{sorter: sorter{scratch: &r.scratch}, lineFinder: r.newLineFinder(), recorder: recorder{in: in}, parser: p}
	var err error
	if in.index != nil {
		err = r.readIndex(ctx, s)
	} else {
		err = r.readJSON(ctx, s, t, stored)
	}
	if err = cmp.Or(err, s.flush()); err != nil {
		return err
	}
	if s.isNewestFirst() {
		slices.Reverse(s.runs)
	}
	s.replace(in)
	return s.explain()
}

func flawsOf(name string, docs *jsonlog.Reader) (warnings []string) {
	if docs.Damaged > 0 {
		warnings = append(warnings, fmt.Sprintf("the JSON in %s is cut short or malformed in %d places; the whole documents were read", name, docs.Damaged))
	}
	if docs.Partial {
		warnings = append(warnings, "the search saved in "+name+" timed out or missed some shards, so lines are missing; run it again")
	}
	return warnings
}

func (r *reading) readIndex(ctx context.Context, s *documentSorter) error {
	const hitWeight = 4 << 10 // a hit takes about as long to fetch as so many bytes of a file take to read
	first := true
	return s.in.index.Hits(ctx, r.names.Times(), r.Since, r.Until, func(hit *fastjson.Value, total int64) error {
		if first {
			first = false
			r.total.Add(total * hitWeight)
		}
		r.advance(hitWeight)
		return s.take(jsonlog.OfHit(hit))
	})
}

func (s *documentSorter) take(doc jsonlog.Document) error {
	if !s.find(doc) {
		return nil
	}
	err := s.takeLine(documentSource{object: doc.Object != nil, hit: doc.Hit})
	if s.awaitsKeys() {
		s.noteKeys(doc.Object)
	}
	return err
}

// takeLine takes line and proof.
func (s *documentSorter) takeLine(source documentSource) error {
	l := &s.line
	if l.App != "" {
		s.headers.tagged++
	}
	at, dated, named := l.Time, l.Dated, l.Host != "" || l.Shape != fields.MaybeWhole
	if l.MayHaveHeader() {
		rec := &s.trial
		if s.record(headersOnly{s.parser}, l, rec); s.headers.correctHost(s.parser, l, rec) {
			s.record(headersOnly{s.parser}, l, rec)
		}
		if isDated(rec) {
			at, dated, named = rec.Time, true, true
		}
		if rec.Format == parser.Presplit && rec.App == "" {
			l.Shape = fields.Split // spares a second search for a header
		}
	}
	if source.object {
		s.count(dated || l.Shape == fields.Own, named)
		if dated && s.zone.wantsMore() {
			s.zone.weigh(at, s.Shipped())
		}
	}
	switch {
	case !dated:
		at = cmp.Or(s.previous, at, s.in.near)
	case s.previous != 0 && at > s.previous:
		s.forward++
	case at < s.previous:
		s.backward++
	}
	if dated {
		s.previous = at
	}
	// Forewarn's own output keeps its small steps back, as the logs that it was made from did.
	if l.Shape == fields.Own && !source.hit && !s.isNewestFirst() && at < s.clock && at >= s.clock-clock.Jitter {
		at = s.clock
	}
	s.clock, s.packed = at, pack(s.packed[:0], l, s.proof)
	if s.add(at, s.shelf.keep(s.packed)); s.isFull() {
		return s.flush()
	}
	return nil
}

// headersOnly spares the sorter the search for the phrase of a message that has no header.
type headersOnly struct{ *parser.Parser }

func (headersOnly) Complete(rec *parser.Record) { rec.Format = parser.Presplit }

func (s *documentSorter) isNewestFirst() bool { return s.in.index == nil && s.backward > s.forward }

func (s *documentSorter) flush() error {
	if s.isNewestFirst() {
		s.reverse()
	}
	s.shelf.reset()
	return s.store()
}

func (s *documentSorter) count(dated, named bool) {
	switch s.documents++; {
	case s.line.Shape == fields.Textless:
		s.textless++
	case !named:
		s.hostless++
	case !dated:
		s.undated++
	}
}

// awaitsKeys reports whether the last document was the first that lacks something.
func (s *documentSorter) awaitsKeys() bool {
	return s.firstFlawed == "" && s.textless+s.hostless+s.undated > 0
}

func (s *documentSorter) noteKeys(doc *fastjson.Value) {
	s.firstFlawed = fmt.Sprintf("%.600s", fmt.Sprintf("%q", appendKeys(nil, "", doc)))
}

// appendKeys spells an object's keys as the fields setting takes them.
func appendKeys(keys []string, prefix string, object *fastjson.Value) []string {
	const mostKeys = 100
	object.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		switch {
		case len(keys) == mostKeys:
		case value.Type() == fastjson.TypeObject:
			keys = appendKeys(keys, prefix+string(key)+".", value)
		default:
			keys = append(keys, prefix+string(key))
		}
	})
	return keys
}

// explain says which fields were not found. Where no document could be read, that is an error.
func (s *documentSorter) explain() error {
	flawed := s.textless + s.undated + s.hostless
	s.in.parsed = s.documents > flawed
	s.in.notes = append(s.in.notes, s.zone.warnings(s.in.name)...)
	for _, flaw := range []struct {
		count         int
		what, setting string
	}{{s.textless, "message", "message"}, {s.hostless, "host, and no header in the message", "host"}, {s.undated, "time that can be read", "time"}} {
		if flaw.count == 0 {
			continue
		}
		note := strconv.Itoa(flaw.count) + " of " + strconv.Itoa(s.documents) + " JSON documents have no " + flaw.what +
			"; the first that lacks something has the keys " + s.firstFlawed + ": set fields." + flaw.setting + " in a file given with --config"
		if !s.in.parsed {
			return formError(note)
		}
		s.in.notes = append(s.in.notes, "in "+s.in.name+", "+note)
	}
	return nil
}
