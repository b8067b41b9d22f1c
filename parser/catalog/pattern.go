package catalog

import (
	"errors"
	"fmt"
	"strings"
)

// Variable stands for variable text in a phrase's template.
const Variable = "<*>"

// In a compiled pattern, control bytes stand for the placeholders.
const (
	opNumber = iota + 1
	opWord
	opCode
	opNID
	opNode
	opNodes
	opCount
)

func placeholder(op byte) string {
	return [...]string{opNumber: "#", opWord: "{word}", opCode: "{code}", opNID: "{nid}", opNode: "{node}", opNodes: "{nodes}"}[op]
}

// maxWord bounds what a placeholder for one word takes, which keeps matching linear in the length of a line.
const maxWord = 128

// captures holds the text that each placeholder took.
type captures [opCount]string

// glob is a compiled pattern: runs of folded text and placeholders, with any text between them.
type glob struct {
	runs       []string
	head, tail bool     // anchored by ^ and $
	tags       []string // of the speakers, which may stand before the ^
}

// pattern is one way to recognise a rule's messages.
type pattern struct {
	source   string
	exact    glob   // for messages
	shape    glob   // for skeletons
	numeric  bool   // a match depends on the message's digits, which its skeleton has lost
	template string // of the phrase that it names; empty if it names none
	rule     Rule
	from     speakers
	codes    []string // if any, the only values of {code} that match
	quotes   bool     // the message holds text that anyone may have chosen, so no later rule is tried
}

func compile(text string) (*pattern, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' }) {
		return nil, errors.New("it holds a line break or control character: write it on one line")
	}
	if strings.Contains(text, ".*") || strings.Contains(text, `\`) {
		return nil, errors.New("it looks like a regular expression: write plain text, with * for any text and # for a number")
	}
	if strings.IndexAny(text, "“„‘") == 0 {
		return nil, errors.New(`it starts with a curly quote, which YAML takes for text: use straight quotes, or put * before it`)
	}
	p := &pattern{
		source:  text,
		exact:   newGlob(text),
		shape:   newGlob(string(AppendSkeleton(nil, strings.ReplaceAll(strings.ReplaceAll(text, "#", "0"), "{nid}", "0")))),
		numeric: strings.ContainsAny(text, "0123456789") || strings.Contains(text, "{code}"),
	}
	_, braced, _ := strings.Cut(strings.Join(p.exact.runs, " "), "{")
	if name, _, closed := strings.Cut(braced, "}"); closed && skip(name, 0, len(name), isLetter) == len(name) {
		return nil, fmt.Errorf("there is no placeholder {%s}: use {word}, {code}, {nid}, {node} or {nodes}, or * for any text", name)
	}
	if len(p.shape.grams()) == 0 {
		return nil, fmt.Errorf("it would match too much: give at least %d fixed characters in a row", gramLength)
	}
	return p, nil
}

func newGlob(text string) glob {
	var g glob
	text, g.head = strings.CutPrefix(text, "^")
	text, g.tail = strings.CutSuffix(text, "$")
	g.head = g.head && !strings.HasPrefix(text, "*")
	g.tail = g.tail && !strings.HasSuffix(text, "*")
	for op := byte(opNumber); op < opCount; op++ {
		text = strings.ReplaceAll(text, placeholder(op), string(op))
	}
	for run := range strings.SplitSeq(string(AppendFolded(nil, text)), "*") {
		if run != "" {
			g.runs = append(g.runs, run)
		}
	}
	return g
}

// AppendFolded appends text in lower case, with one space for each run of spaces and underscores.
func AppendFolded(dst []byte, text string) []byte {
	for i := range len(text) {
		switch c := text[i]; {
		case !isGap(c):
			dst = append(dst, lower(c))
		case i == 0 || !isGap(text[i-1]):
			dst = append(dst, ' ')
		}
	}
	return dst
}

// templateOf spells a pattern as the template of the phrase that it names.
func templateOf(source string) string {
	text := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(source, "^"), "$"))
	for op := byte(opNumber); op < opCount; op++ {
		if op != opCode {
			text = strings.ReplaceAll(text, placeholder(op), "*")
		}
	}
	return strings.ReplaceAll(text, "*", Variable)
}

func (p *pattern) has(op byte) bool {
	return strings.IndexByte(strings.Join(p.exact.runs, ""), op) >= 0
}

// match places each run as far left as it fits.
func (g *glob) match(text string, got *captures) bool {
	if g.head && g.tags != nil {
		text = trimOwnHeader(text, g.tags)
	}
	from := 0
	for r, run := range g.runs {
		last := len(text) - 1
		if r == 0 && g.head {
			for from < len(text) && isGap(text[from]) {
				from++
			}
			last = min(last, from)
		}
		end := -1
		for at := from; at <= last && end < 0; at++ {
			if c := run[0]; c > ' ' && c != lower(text[at]) || !beginsWord(text, at, run[0]) {
				continue
			}
			end = matchRun(run, text, at, got)
			if end >= 0 && g.tail && r == len(g.runs)-1 && strings.TrimLeft(text[end:], " \t_.") != "" {
				end = -1
			}
		}
		if end < 0 {
			return false
		}
		// The gaps on either side of a * may be the same one.
		from = end
		if run[len(run)-1] == ' ' {
			from--
		}
	}
	return true
}

// beginsWord keeps "Oops" out of "loops", but finds "LNet" in the torn console line "pid 7, ttLNet".
func beginsWord(text string, at int, first byte) bool {
	if at == 0 {
		return true
	}
	before := text[at-1]
	switch {
	case first == opNode:
		return !isHostByte(before)
	case first == opWord:
		return !isWordByte(before)
	case first == ' ':
		return !isGap(before) || at+1 == len(text) || !isGap(text[at+1])
	case isDigit(first) || first < ' ':
		return !isDigit(before)
	case isLetter(first) && isLetter(before):
		return isUpper(text[at]) && (isLower(before) || at+1 < len(text) && isLower(text[at+1]))
	}
	return true
}

// matchRun returns where run ends if it stands at text[at:], else -1.
func matchRun(run, text string, at int, got *captures) int {
	for i := range len(run) {
		if at == len(text) {
			return -1
		}
		start := at
		switch c := run[i]; c {
		case ' ':
			at = skip(text, at, len(text), isGap)
		case opNumber, opCode:
			at = skip(text, at, maxWord, isAlnum)
			got[c] = text[start:at]
		case opWord:
			at = skip(text, at, maxWord, isWordByte)
		case opNID:
			at = skip(text, at, maxWord, isDigit)
			got[c] = text[start:at]
		case opNode:
			at = skip(text, at, len(text), isHostByte)
			got[c] = text[start:at]
		case opNodes:
			at = len(text)
			got[c] = text[start:]
		default:
			if c == lower(text[at]) {
				at++
			}
		}
		if at == start {
			return -1
		}
	}
	if isDigit(run[len(run)-1]) && at < len(text) && isAlnum(text[at]) {
		return -1 // "Xid 7" is not "Xid 79"
	}
	return at
}

func skip(text string, at, limit int, in func(byte) bool) int {
	for end := min(len(text), at+limit); at < end && in(text[at]); {
		at++
	}
	return at
}

func isWordByte(c byte) bool { return isAlnum(c) || c == '_' || c == '.' || c == '-' }

func isHostByte(c byte) bool {
	return isAlnum(c) || c == '-' || c == '.' || c == ',' || c == '[' || c == ']'
}
