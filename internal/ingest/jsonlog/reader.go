package jsonlog

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"

	"github.com/valyala/fastjson"
)

// Document is one piece of a JSON text. It is valid until the next is read.
type Document struct {
	Text   []byte          // as written
	Object *fastjson.Value // nil for text that is no JSON object
	Around *fastjson.Value // for one of a Redfish event's records, the event
	Hit    bool            // a search found it, so its place in the text says little
}

// Reader serves one goroutine.
type Reader struct {
	Damaged int  // documents that are cut short or are no JSON
	Partial bool // a saved search says that it timed out, or that shards failed

	scanner scanner
	source  interface{ next() ([]byte, kind, error) } // the scanner, or a Batch
	json    fastjson.Parser
	event   *fastjson.Value
	records []*fastjson.Value // of event, still to come
}

// NewReader returns a reader of text.
func NewReader(text io.Reader) *Reader {
	r := &Reader{scanner: scanner{text: text}}
	r.source = &r.scanner
	return r
}

// Waits reports whether Next may have to wait for more text.
func (r *Reader) Waits() bool {
	rest := r.scanner.rest
	return len(r.records) == 0 && (len(rest) <= len(",\r\n") || rest[len(rest)-1] != '\n')
}

var partialSearch = regexp.MustCompile(`"timed_out"\s*:\s*true|"failed"\s*:\s*[1-9]`)

var rawString = regexp.MustCompile(`(?s)` + rawQuote + `.*?` + rawQuote)

func quoteRaw(raw []byte) []byte {
	quoted, _ := json.Marshal(string(raw[len(rawQuote) : len(raw)-len(rawQuote)])) // a string cannot fail
	return quoted
}

// Next returns io.EOF, or the text's own error, after the last document.
func (r *Reader) Next() (Document, error) {
	for len(r.records) == 0 {
		text, found, err := r.source.next()
		switch {
		case err != nil || found == plainText:
			return Document{Text: text}, err
		case found == envelope:
			r.Partial = r.Partial || partialSearch.Match(text)
			continue
		}
		object, err := r.json.ParseBytes(text)
		if err != nil && bytes.Contains(text, []byte(rawQuote)) {
			object, err = r.json.ParseBytes(rawString.ReplaceAllFunc(text, quoteRaw))
		}
		if found == cutShort || err != nil {
			r.Damaged++
			continue
		}
		doc := OfHit(object)
		if doc.Text = text; isBulkAction(object) {
			continue
		}
		if r.event, r.records = doc.Object, doc.Object.GetArray("Events"); len(r.records) == 0 {
			return doc, nil
		}
	}
	record := r.records[0]
	r.records = r.records[1:]
	return Document{Object: record, Around: r.event}, nil
}

// OfHit returns the document in a search's hit. Any other object is its own document.
func OfHit(object *fastjson.Value) Document {
	if source := object.Get("_source"); source.GetObject() != nil {
		return Document{Object: source, Hit: true}
	}
	if object.Exists("_index") || object.Exists("_id") {
		if listed := object.Get("fields"); listed.GetObject() != nil {
			return Document{Object: listed, Hit: true}
		}
	}
	return Document{Object: object}
}

// isBulkAction recognizes the line that comes before each document in the body of a bulk request.
func isBulkAction(object *fastjson.Value) bool {
	return object.GetObject().Len() == 1 && (object.Get("index").GetObject() != nil || object.Get("create").GetObject() != nil)
}
