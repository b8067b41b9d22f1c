// Package parser turns a log line into a Record: its time, host, clean message and phrase.
// It tells the formats apart line by line, so one stream may mix them. No line is refused:
// one that fits no format comes back whole, as Unparsed. docs/internals/reading.md shows each format.
package parser

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	syslog "github.com/influxdata/go-syslog/v3"
	"github.com/influxdata/go-syslog/v3/rfc5424"

	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
	"forewarn/parser/nodeset"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// MaxLineLength is the longest line that is parsed. A longer one is delivered as Unparsed.
const MaxLineLength = 64 << 10

// ISOHeader says what a line that starts "time host " is, since consoles and syslog both write
// that. When it is empty, a cname as the host means a console.
type ISOHeader string

// The settings that override the host's name.
const (
	ISOConsole ISOHeader = "console"
	ISOSyslog  ISOHeader = "syslog"
)

// Options are a site's settings.
type Options struct {
	Zone      *time.Location // of times that name none; nil is UTC
	ISOHeader ISOHeader
	Formats   []CustomFormat // tried in order, before the built-in formats
	Catalog   *catalog.Catalog
	// Files are the stored files that a reader has surveyed. Any other source is live.
	Files *StoredFiles
	// HostInPath is a regular expression whose group finds the node in a file's path or a tag.
	HostInPath string
	// ManagementHosts are patterns of the only hosts whose syslog is believed about other nodes.
	// With none, a host is judged by its name.
	ManagementHosts []string
}

// Parser is for one goroutine.
type Parser struct {
	isoHeader   ISOHeader
	custom      []customFormat
	phrases     *phrase.Table
	structured  syslog.Machine
	dates       dateCache
	zone        zone
	lastSpeaker string         // spares each later line of a message a copy of the names
	hostInPath  *regexp.Regexp // nil unless the site gives one
	files       *StoredFiles
	managers    *nodeset.Set // nil unless the site lists them
	namesSpent  int          // of the allowance for host lists
}

// New checks the options and returns a Parser.
func New(opts Options) (*Parser, error) {
	if opts.ISOHeader != "" && opts.ISOHeader != ISOConsole && opts.ISOHeader != ISOSyslog {
		return nil, fmt.Errorf("unknown ISO header %q; use %q or %q, or leave it out to decide by the host's name", opts.ISOHeader, ISOConsole, ISOSyslog)
	}
	if opts.Catalog == nil {
		return nil, errors.New("cannot parse without a catalog; set Options.Catalog from catalog.Load")
	}
	custom, err := compileFormats(opts.Formats)
	if err != nil {
		return nil, err
	}
	hostInPath, err := compileHostInPath(opts.HostInPath)
	if err != nil {
		return nil, err
	}
	var managers *nodeset.Set
	if len(opts.ManagementHosts) > 0 {
		listed, err := nodeset.Parse(opts.ManagementHosts...)
		if err != nil {
			return nil, fmt.Errorf("cannot use the management hosts: %w", err)
		}
		managers = &listed
	}
	return &Parser{
		managers:   managers,
		hostInPath: hostInPath,
		files:      opts.Files,
		isoHeader:  opts.ISOHeader,
		custom:     custom,
		phrases:    phrase.NewTable(opts.Catalog),
		structured: rfc5424.NewParser(),
		zone:       zone{location: cmp.Or(opts.Zone, time.UTC)},
	}, nil
}

// Parse overwrites rec with the next line of src. near is the line's arrival or its file's
// modification time: it gives a year to a line that has none, and a time when src has none to lend.
func (p *Parser) Parse(src *Source, line string, near stamp.Time, rec *Record) {
	p.split(src, line, near, rec, new(moment))
	if rec.Host == "" {
		rec.Host = src.Sender
	}
	if rec.Format != Unparsed {
		p.classify(rec)
	}
}

// Skim is Parse for a reader that wants only the format and the time. It leaves the Phrase nil, and takes half as long.
func (p *Parser) Skim(src *Source, line string, near stamp.Time, rec *Record) {
	p.split(src, line, near, rec, new(moment))
}

// Complete finishes a record that Fluent Bit has split, whose Time, Host, App and Message are set.
// It keeps Origin and Vouched where they are set, and takes a Format of Slurm or PBS into account.
func (p *Parser) Complete(rec *Record) {
	rec.Host, rec.App, rec.Message = clean(rec.Host), clean(rec.App), clean(rec.Message)
	written := rec.Format
	rec.Format, rec.Phrase, rec.Subjects, rec.LongList = Unparsed, nil, nil, false
	if len(rec.Host) > nodename.MaxLength {
		rec.Host, rec.Message = "", rec.Host+" "+rec.Message
	} else if len(rec.Message) <= MaxLineLength && !rec.Broken {
		rec.Format, rec.Message = Presplit, trimPrintk(rec.Message)
		if written == Slurm || written == PBS {
			rec.Format = written
		}
		p.classify(rec)
		rec.Format = Presplit
	}
}

// split is Parse without the phrase. It leaves in at, which must be zero, the time as the line spelled it.
func (p *Parser) split(src *Source, line string, near stamp.Time, rec *Record, at *moment) {
	if src.path != "" {
		p.start(src)
	}
	*rec = Record{Priority: NoPriority}
	line = clean(line)
	if line == "" || len(line) > MaxLineLength || !p.splitHeader(src, line, rec, at) {
		*rec, *at = Record{Priority: NoPriority, Host: src.node, Message: line}, moment{sameSpeaker: line == ""}
	} else {
		rec.Message = trimPrintk(rec.Message)
		if rec.Format == Slurm && src.bare == ConMan {
			rec.Format = BracketISO
		}
		if rec.Host == "" && !rec.Format.isHSS() {
			rec.Host = src.node
		}
	}
	p.date(src, at, near, rec)
	if rec.Format != ConsumerBlock && !rec.Undated {
		src.inEvent, src.event = false, ""
	}
	if !at.sameSpeaker {
		src.speaker.remember(rec, at)
	}
}

// splitHeader finds the line's format. Like every split function, it fills in rec and at, with
// the rest of the line as the Message, and reports whether the line fits.
func (p *Parser) splitHeader(src *Source, line string, rec *Record, at *moment) bool {
	for i := range p.custom {
		if p.splitCustom(&p.custom[i], line, rec, at) {
			return true
		}
	}
	if p.splitBuiltIn(src, line, rec, at) {
		return true
	}
	*rec, *at = Record{Priority: NoPriority}, moment{}
	return p.splitUndated(src, line, rec, at)
}

func (p *Parser) splitBuiltIn(src *Source, line string, rec *Record, at *moment) bool {
	switch line[0] {
	case '<':
		return p.splitPriority(src, line, rec, at)
	case '[':
		return p.splitBracketed(src, line, rec, at)
	case ' ', '\t':
		return p.splitSEL(line, rec, at)
	}
	if rest, ok := p.dates.scanISO(line, at); ok {
		return p.splitAfterISO(src, line, rest, rec, at)
	}
	if isDigit(line[0]) {
		return splitKmsg(src, line, rec, at) || p.splitPBS(line, rec, at) || p.splitSEL(line, rec, at) ||
			p.splitJournalUnix(line, rec, at) || p.splitHostPrefix(src, line, rec, at)
	}
	if rest, ok := scanBSD(line, at); ok {
		return splitSyslog(SyslogBSD, rest, rec)
	}
	if rest, ok := scanCtime(line, at); ok {
		return openEvent(src, line, rest, rec) || splitPiped(rest, rec)
	}
	return p.splitJournalFull(line, rec, at) || p.splitCSM(line, rec, at) || p.splitDecoded(src, line, rec, at) ||
		p.splitSEL(line, rec, at) || p.splitHostPrefix(src, line, rec, at)
}

// splitUndated takes the lines that have no header.
func (p *Parser) splitUndated(src *Source, line string, rec *Record, at *moment) bool {
	rec.Message = line
	switch {
	case line[0] <= ' ' && p.continueMessage(src, line, rec, at):
	case continueEvent(src, line, rec):
		at.continues = src.inEvent
	case isMarker(line):
		rec.Format = Marker
		p.readMarker(src, line, at)
	case len(trimPrintk(line)) < len(line) && line[0] == '[':
		rec.Format = Dmesg
	case src.bare == ConMan:
		rec.Format, rec.Message = ConMan, decodeCarets(line)
	case src.speaker.flush:
		p.continueMessage(src, line, rec, at)
	case src.bare == Dmesg && line[0] != '[' && line[0] != '{' && p.phrases.Lookup(line).Rule.Label != catalog.Unknown:
		rec.Format = Dmesg // of dmesg -t, whose lines only their words tell from any other text
	}
	return rec.Format != Unparsed
}

func (p *Parser) classify(rec *Record) {
	p.namesSpent = max(p.namesSpent-namesPerLine, 0)
	rec.judgeOrigin()
	var who catalog.Speaker
	rec.describe(&who)
	rec.Phrase = p.phrases.LookupFrom(rec.Message, &who)
	rule := rec.Phrase.Rule
	if rec.Origin == User && rule.NamesFacilities() {
		rec.Origin = Unproven
	}
	if rule.NamesOthers() || rule.GivesNID {
		rec.Vouched = rec.Vouched || rule.NamesHosts() || p.managers != nil && p.managers.Holds([]string{rec.Host})
	}
	if rule.NamesOthers() {
		p.readNotice(rec, &who)
	}
}
