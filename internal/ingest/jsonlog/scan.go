// Package jsonlog streams the log documents out of JSON text: one to a line, in an array, or among the hits of saved searches.
//
// It holds one document, or one batch of them, at a time. Damage costs the document that it is in, and nothing after it.
package jsonlog

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"forewarn/internal/ingest/limits"
)

const (
	readSize = 64 << 10
	// maxDocument has room for the longest line as the journal's list of bytes.
	maxDocument = 8 * limits.LineBytes
)

// Begins returns the first line of JSON in the start of a text, or nil if the text is not of JSON objects.
// A title, a code fence or a shell's prompt may come first, and before a saved search any text, such as the request.
func Begins(head []byte) []byte {
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	if bytes.IndexByte(head, '{') < 0 {
		return nil
	}
	found := start.FindSubmatch(head)
	if found == nil && bytes.Contains(head, []byte(`"hits"`)) {
		found = searchStart.FindSubmatch(head)
	}
	if found == nil {
		return nil
	}
	return found[1]
}

var (
	start       = regexp.MustCompile(`^(?:\s*(?:[#$\x60]|//|-- ).*\n)*[\s\x1e]*((?:data: |\[\s*)?\{\s*".*)`)
	searchStart = regexp.MustCompile(`(?m)^(\{\s*"(?:took|_scroll_id|pit_id|hits)".*)`)
)

// rawQuote is around a string with quotes, backslashes or newlines in what Kibana's console shows. No JSON has it.
const rawQuote = `"""`

type kind uint8

const (
	object   kind = iota
	envelope      // what comes before a list of hits
	cutShort
	plainText
)

// scanner finds where documents begin and end, and leaves their inside to a JSON parser.
type scanner struct {
	text      io.Reader
	err       error
	buf, rest []byte // rest is the unread end of buf
	around    int    // the brackets of an envelope that are open
	inList    bool   // between the documents of an envelope
}

// fill reads more, and reports whether there was any.
func (s *scanner) fill() bool {
	if len(s.rest)+readSize > cap(s.rest) {
		if need := len(s.rest) + readSize; need > cap(s.buf)/2 {
			s.buf = make([]byte, 0, 2*need)
		}
		s.rest = append(s.buf[:0], s.rest...)
	}
	for n := 0; s.err == nil; {
		if n, s.err = s.text.Read(s.rest[len(s.rest):cap(s.rest)]); n > 0 {
			s.rest = s.rest[:len(s.rest)+n]
			return true
		}
	}
	return false
}

func (s *scanner) has(count int) bool {
	for len(s.rest) < count {
		if !s.fill() {
			return false
		}
	}
	return true
}

func (s *scanner) take(count int) []byte {
	taken := s.rest[:count]
	s.rest = s.rest[count:]
	return taken
}

// next returns text that is valid until the next call.
func (s *scanner) next() ([]byte, kind, error) {
	for s.has(1) {
		switch c := s.rest[0]; {
		case c <= ' ' || c == ',':
			s.take(1)
		case s.around > 0 && !s.inList:
			if text, found := s.scan(s.around); found == envelope {
				return text, found, nil
			}
		case c == '{':
			text, found := s.scan(0)
			if found == cutShort {
				s.skipRemains(text)
				text = nil
			}
			return text, found, nil
		case c == ']':
			if s.take(1); s.inList {
				s.inList = false
				s.around--
			}
		case c == '[' && s.opensList():
			s.take(1)
		case s.skip("\ufeff") || s.skip("data: "):
		case s.inList: // such as the dots where somebody took hits out
			s.line()
			return nil, cutShort, nil
		default:
			return s.line(), plainText, nil
		}
	}
	if s.around > 0 && errors.Is(s.err, io.EOF) {
		s.around = 0
		return nil, cutShort, nil
	}
	return nil, 0, s.err
}

func (s *scanner) skip(prefix string) bool {
	found := s.rest[0] == prefix[0] && s.has(len(prefix)) && bytes.HasPrefix(s.rest, []byte(prefix))
	if found {
		s.take(len(prefix))
	}
	return found
}

func (s *scanner) opensList() bool {
	next := s.after(0)
	return next == '{' || next == ']'
}

// after returns the first byte past i that is no blank. The end of the text closes a list.
func (s *scanner) after(i int) byte {
	for end := i + readSize; i < end && s.has(i+2); i++ {
		if c := s.rest[i+1]; c > ' ' {
			return c
		}
	}
	return ']'
}

// skipRemains passes what is left of a damaged document: the lines that are indented as far as its members.
func (s *scanner) skipRemains(damaged []byte) {
	_, members, _ := bytes.Cut(damaged, []byte("\n"))
	indent := "\n" + string(members[:len(members)-len(bytes.TrimLeft(members, " \t"))])
	if indent != "\n" {
		for s.has(1) && s.skip(indent) {
			s.line()
		}
		if s.has(1) && s.after(0) == '}' {
			s.take(bytes.IndexByte(s.rest, '}') + 1)
		}
	}
	if !s.has(1) || indent != "\n" && s.skip("\n") && s.has(1) && s.rest[0] == '{' { // the search was cut short there too
		s.around, s.inList = 0, false
	}
}

func (s *scanner) line() []byte {
	for seen := 0; ; {
		if end := bytes.IndexByte(s.rest[seen:], '\n'); end >= 0 {
			return s.take(seen + end)
		}
		if seen = len(s.rest); seen > limits.LineBytes || !s.fill() {
			return s.take(seen)
		}
	}
}

// marks is set for the bytes that scan must look at.
var marks = [256]bool{'"': true, '\\': true, '\n': true, '{': true, '}': true, '[': true, ']': true}

// scan reads on until no bracket is open, or a list of documents begins. depth is how many are open at first.
func (s *scanner) scan(depth int) ([]byte, kind) {
	inText, oneLine, tail, indented := false, depth == 0, depth > 0, false
	if tail {
		s.around = 0
	}
	for i := 0; i < maxDocument && s.has(i+1); {
		data := s.rest
		for ; i < len(data); i++ {
			c := data[i]
			if !marks[c] {
				continue
			}
			switch {
			case c == '"':
				if inText = !inText; inText && i > 1 && data[i-1] == '"' && data[i-2] == '"' {
					i, inText = s.endOfRaw(i+1), false
					data = s.rest
				}
			case c == '\n':
				if inText || oneLine && s.endsUnfinished(i) || (tail || indented) && s.has(i+2) && s.rest[i+1] == '{' {
					return s.take(i), cutShort
				}
				data, oneLine = s.rest, false
				indented = indented || i+1 < len(data) && (data[i+1] == ' ' || data[i+1] == '\t')
			case inText:
				if c == '\\' && s.has(i+2) && s.rest[i+1] != '\n' {
					i++
				}
				data = s.rest
			case c == '}' || c == ']':
				if depth--; depth == 0 {
					return s.take(i + 1), object
				}
			case c == '[' && s.around == 0 && s.listsDocuments(i, depth):
				s.around, s.inList = depth+1, true
				return s.take(i + 1), envelope
			case c != '\\':
				data = s.rest
				depth++
			}
		}
	}
	return s.take(len(s.rest)), cutShort
}

// endsUnfinished reports whether the first line of an object, which ends at i, is followed by another object.
func (s *scanner) endsUnfinished(i int) bool {
	return s.has(i+2) && s.rest[i+1] == '{' && !bytes.HasSuffix(bytes.TrimSpace(s.rest[:i]), []byte("["))
}

// endOfRaw returns the place of the last quote of the raw string whose text begins at i. With none, it stays at the first.
func (s *scanner) endOfRaw(i int) int {
	for end := i; end < i+limits.LineBytes && s.has(end+len(rawQuote)); end++ {
		if bytes.HasPrefix(s.rest[end:], []byte(rawQuote)) {
			return end + len(rawQuote) - 1
		}
	}
	return i - 1
}

// listsDocuments reports whether the bracket at i begins a search's hits, or a Redfish collection's members.
func (s *scanner) listsDocuments(i, depth int) bool {
	key := bytes.TrimRight(s.rest[:i], ": \t\r\n")
	before, ofHits := bytes.CutSuffix(key, []byte(`"hits"`))
	if !ofHits {
		return depth == 1 && bytes.HasSuffix(key, []byte(`"Members"`))
	}
	// A document may have a field of that name.
	inSearch := bytes.Contains(before, []byte(`"hits"`)) || bytes.Contains(before, []byte(`"max_score"`))
	return inSearch || s.after(i) == '{'
}
