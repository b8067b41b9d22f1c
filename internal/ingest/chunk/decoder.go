// Package chunk turns the msgpack entries that Fluent Bit and Forward clients send into parsed records.
//
// It takes every form of entry and of time. Nothing is dropped in silence: a record without text, and bytes that
// cannot be decoded, come out as Broken records. Values are read in place, with no map and no allocation per line.
package chunk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"forewarn/internal/ingest/fields"
	"forewarn/internal/ingest/limits"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// These bound the files and tags whose last time is remembered, and their names. A machine has one console file a node.
const maxSources, maxSourceBytes = 1 << 17, 32 << 20

// Past straysApart values that are no entry, a run of them makes one record, or each byte could make a document.
const straysApart, strayRunBytes = 64, 32 << 10

// The sizes of what tail sends.
const usualChunkBytes, usualEntryBytes = 2 << 20, 128

// LineParser is what a Decoder needs of parser.Parser.
type LineParser = fields.LineParser

// Chunk is what one call decoded.
type Chunk struct {
	Records []parser.Record
	Origins []Origin // one for each record
	// Precise is set if any entry's time has a fraction of a second. Without one, two chunks can be equal by chance.
	Precise bool

	Undecodable int // Broken records that stand for bytes that are no entry
	Truncated   int // lines cut to limits.LineBytes
	Untimed     int // entries with no usable time, which got that of their arrival
	NotLogs     int // metrics and traces, which are left out
}

// Origin says where tail read a record. It is zero unless Path_Key and Offset_Key are both set.
type Origin struct {
	File   string
	Offset uint64
	Record string // the record's msgpack, which holds both and the line
}

// Decoder serves one goroutine.
type Decoder struct {
	parser      LineParser
	sources     map[sourceName]*parser.Source
	sourceBytes int
	entries     []byte // the chunk's copy, which its records point into
	chunk       Chunk
	located     bool // some of its Origins are set. Otherwise all are zero, and the next chunk need not write them.
	entry       entry
	known       known
	found       fields.Found
	line        fields.Line
	extras      extras

	lastTag, lastFile string
	lastSource        *parser.Source
}

type sourceName struct{ tag, file string }

// NewDecoder returns a decoder that parses lines with p.
func NewDecoder(p LineParser) *Decoder {
	return (&Decoder{parser: p, sources: map[sourceName]*parser.Source{}}).WithNames(fields.Names{})
}

// WithNames makes d know a site's own names for fields, and returns it.
func (d *Decoder) WithNames(own fields.Names) *Decoder {
	d.known.table = fields.NewTable(own)
	return d
}

// Decode reads concatenated entries, which it copies. The result, its strings included, is valid until the next call.
// Give it one of Pieces: what passes limits.ChunkBytes or limits.ChunkRecords becomes a single Broken record.
func (d *Decoder) Decode(tag string, entries []byte, now stamp.Time) *Chunk {
	entries = entries[:min(len(entries), limits.ChunkBytes)]
	d.reset()
	d.entries = append(emptied(d.entries), entries...)
	d.reserve(min(len(entries), usualChunkBytes) / usualEntryBytes)
	for data := d.entries; len(data) > 0; {
		if len(d.chunk.Records) == limits.ChunkRecords {
			d.addUndecodable(data, errors.New("it has too many records"), now)
			break
		}
		rest, err := d.entry.read(data)
		if err != nil {
			data = d.addStray(data, err, now)
			continue
		}
		if data = rest; !d.entry.sameKeys {
			d.known.find(d.entry.fields)
			d.extras.forgetKeys()
		}
		if !d.entry.marker {
			d.addEntry(tag, now)
		}
	}
	return &d.chunk
}

// Lines is Decode for raw syslog lines. sender is taken as the host of those that name none.
func (d *Decoder) Lines(source, sender string, lines []string, now stamp.Time) *Chunk {
	d.reset()
	for _, line := range lines {
		// A sender's clock says nothing about its next undated line, which is best dated by its arrival.
		src, rec := *d.source(source, ""), d.add()
		src.Sender = sender
		d.parser.Parse(&src, d.bounded(line), now, rec)
	}
	return &d.chunk
}

func (d *Decoder) reset() {
	if d.located {
		clear(d.chunk.Origins)
	}
	d.located = false
	d.chunk = Chunk{Records: d.chunk.Records[:0], Origins: d.chunk.Origins[:0]}
	d.extras.reset()
	d.known.numbers = d.known.numbers[:0]
	d.entry.fields, d.lastSource = d.entry.fields[:0], nil // their strings are about to be overwritten
}

// emptied returns a buffer to use again, unless a giant entry has stretched it.
func emptied(buffer []byte) []byte {
	if cap(buffer) > 4*limits.PieceBytes {
		return nil
	}
	return buffer[:0]
}

// reserve spares the first chunks the many copies of growing a record at a time.
func (d *Decoder) reserve(records int) {
	d.chunk.Records, d.chunk.Origins = slices.Grow(d.chunk.Records, records), slices.Grow(d.chunk.Origins, records)
}

// add returns a record that its caller must overwrite.
func (d *Decoder) add() *parser.Record {
	c, last := &d.chunk, len(d.chunk.Records)
	if last == cap(c.Records) || last == cap(c.Origins) {
		d.reserve(1)
	}
	c.Records, c.Origins = c.Records[:last+1], c.Origins[:last+1]
	return &c.Records[last]
}

func (d *Decoder) addEntry(tag string, now stamp.Time) {
	e, k, rec := &d.entry, &d.known, d.add()
	d.chunk.Precise = d.chunk.Precise || e.fraction
	if e.time == 0 {
		e.time = now
		d.chunk.Untimed++
	}
	if k.plain {
		var file string
		if k.text.consumed = true; k.file != nil {
			file = k.file.text
		}
		d.parser.Parse(d.source(tag, file), d.bounded(k.text.text), e.time, rec)
	} else {
		d.readFields(tag, rec)
	}
	if len(e.fields) > 1 || rec.Broken || e.metadata != nil {
		rec.Extra, rec.Original = d.extras.keep(e.fields, e.metadata, len(e.body)+len(e.metadata) > limits.PieceBytes)
	}
	if k.file != nil && k.offset != nil && !k.offset.isText {
		if offset, _, err := msgp.ReadUint64Bytes(k.offset.value); err == nil {
			d.located = true
			d.chunk.Origins[len(d.chunk.Origins)-1] = Origin{File: k.file.text, Offset: offset, Record: msgp.UnsafeString(e.body)}
		}
	}
}

// readFields makes a record of an entry that has more than a line.
func (d *Decoder) readFields(tag string, rec *parser.Record) {
	e, line, split := &d.entry, &d.line, true
	d.known.offer(e.fields, &d.found)
	if d.found.Line(line); line.Shape == fields.Textless {
		*rec = broken(e.time, "the record has no text under log or message")
		rec.Host = line.Host
	} else {
		line.Text = d.bounded(line.Text)
		split = line.Record(d.parser, d.source(tag, line.File), e.time, rec)
	}
	d.found.Consumed(split, func(place int) {
		if place != nested {
			e.fields[place].consumed = true
		}
	})
}

// addStray deals with a value that is no entry, and returns what follows it.
func (d *Decoder) addStray(data []byte, cause error, now stamp.Time) (rest []byte) {
	switch kind := msgp.NextType(data); kind {
	case msgp.MapType, msgp.ArrayType:
		if rest = skip(data); rest == nil && !errors.Is(cause, ErrCorrupt) {
			cause = ErrShort
		} else if rest != nil && kind == msgp.MapType {
			d.chunk.NotLogs++
			return rest
		}
	}
	if d.chunk.Undecodable >= straysApart {
		rest = d.passStrays(rest)
	}
	// After anything else there is no telling where the next entry starts, so all the rest goes into one record.
	d.addUndecodable(data[:len(data)-len(rest)], cause, now)
	return rest
}

func (d *Decoder) addUndecodable(stray []byte, cause error, now stamp.Time) {
	rec := d.add()
	*rec = broken(now, fmt.Sprintf("cannot decode %d bytes of a chunk: %v", len(stray), cause))
	rec.Original = string(appendBase64([]byte(`"undecodable_base64":`), stray))
	d.chunk.Undecodable++
}

// passStrays passes a run of arrays and maps that are no entries.
func (d *Decoder) passStrays(data []byte) (rest []byte) {
	for rest = data; len(data)-len(rest) < strayRunBytes; {
		after, whole := skipEntry(rest)
		if !whole {
			break
		}
		if _, err := new(entry).read(rest); err == nil {
			break
		}
		rest = after
	}
	return rest
}

func broken(at stamp.Time, why string) parser.Record {
	return parser.Record{Time: at, Undated: true, Broken: true, Priority: parser.NoPriority, Message: why}
}

func (d *Decoder) bounded(line string) string {
	if len(line) <= limits.LineBytes {
		return line
	}
	d.chunk.Truncated++
	return line[:limits.LineBytes]
}

// source returns what a file, or without Path_Key a tag, carries from line to line.
func (d *Decoder) source(tag, file string) *parser.Source {
	if d.lastSource == nil || file != d.lastFile || tag != d.lastTag {
		d.lastTag, d.lastFile, d.lastSource = tag, file, d.findSource(tag, file)
	}
	return d.lastSource
}

func (d *Decoder) findSource(tag, file string) *parser.Source {
	const longestPath = 4096
	name := sourceName{tag[:min(len(tag), longestPath)], file[:min(len(file), longestPath)]}
	src := d.sources[name]
	if src == nil {
		if len(d.sources) == maxSources || d.sourceBytes > maxSourceBytes {
			clear(d.sources)
			d.sourceBytes = 0
		}
		d.sourceBytes += len(name.tag) + len(name.file)
		name = sourceName{strings.Clone(name.tag), strings.Clone(name.file)}
		src = new(parser.NewSource(cmp.Or(name.file, name.tag)))
		d.sources[name] = src
	}
	return src
}
