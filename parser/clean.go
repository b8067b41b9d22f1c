package parser

import (
	"strings"

	"forewarn/internal/base/textfile"
	"forewarn/parser/wide"
)

const (
	escape        = 0x1b
	del           = 0x7f
	byteOrderMark = "\ufeff"
)

// clean returns s as UTF-8 without trailing blanks, terminal escapes, or control bytes other than TAB.
// It allocates only when it has to change something before the end.
func clean(s string) string {
	if s = trimEnd(s); isPrintableASCII(s[wide.Printable(s):]) {
		return s
	}
	return scrub(s)
}

// isPrintableASCII tests eight bytes at a time.
func isPrintableASCII(s string) bool {
	if len(s) < 32 {
		for i := range len(s) {
			if s[i] < ' ' || s[i] >= del {
				return false
			}
		}
		return true
	}
	var flags uint64
	for last := len(s) - 32; ; {
		block := s[last:][:32]
		flags |= unprintable(word(block)) | unprintable(word(block[8:])) | unprintable(word(block[16:])) | unprintable(word(block[24:]))
		if last == 0 {
			return flags&topBits == 0
		}
		last = max(0, last-32)
	}
}

// unprintable sets a top bit if any byte lies outside ' ' to '~'.
func unprintable(w uint64) uint64 { return (w - ' '*everyByte) | (w + everyByte) }

func scrub(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' && r != '\t' || r == del }) {
		s = dropControls(s)
	}
	return trimEnd(strings.ReplaceAll(textfile.ToUTF8(s), byteOrderMark, ""))
}

func dropControls(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == escape:
			i += escapeLength(s[i+1:])
		case (c == '\r' || c == '\n') && out.Len() > 0:
			out.WriteByte(' ')
		case c >= ' ' && c != del || c == '\t':
			out.WriteByte(c)
		}
	}
	return out.String()
}

// escapeLength measures the ECMA-48 sequence that follows an escape byte.
func escapeLength(s string) int {
	i, lastParameter := 0, byte('/')
	switch {
	case strings.HasPrefix(s, "["):
		i, lastParameter = 1, '?'
	case strings.HasPrefix(s, "]"): // a window title, up to a bell or another escape
		if end := strings.IndexAny(s, "\a\x1b"); end >= 0 {
			return end
		}
	}
	// The standard allows spaces here too, but a torn sequence would then eat the next word's first letter.
	for i < len(s) && s[i] > ' ' && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && s[i] > lastParameter && s[i] < del {
		i++
	}
	return i
}

// decodeCarets cleans the control bytes that ConMan writes as ^[, ^I, ^@ and so on.
// Only those that consoles send are read so, which spares most carets that are text.
func decodeCarets(s string) string {
	if !strings.Contains(s, "^") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '^' && i+1 < len(s) && strings.IndexByte("[@GHIMNO", s[i+1]) >= 0 {
			i++
			out = append(out, s[i]-'@')
		} else {
			out = append(out, s[i])
		}
	}
	return clean(string(out))
}

// trimPrintk drops leading blanks and the kernel's prefixes: <4>, [ 3893.359185] and [ T5428].
func trimPrintk(s string) string {
	for {
		s = trimStart(s)
		switch {
		case len(s) < 3:
			return s
		case s[0] == '<' && s[1]-'0' <= 7 && s[2] == '>':
			s = s[3:]
		case s[0] == '[':
			rest, ok := cutPrintkField(trimStart(s[1:]))
			if !ok {
				return s
			}
			s = rest
		default:
			return s
		}
	}
}

// cutPrintkField cuts "3893.359185]", "T5428]" or "C12]".
func cutPrintkField(s string) (rest string, ok bool) {
	least := 1
	if seconds := countDigits(s); seconds > 0 && strings.HasPrefix(s[seconds:], ".") {
		s, least = s[seconds+1:], 6
	} else if strings.HasPrefix(s, "T") || strings.HasPrefix(s, "C") {
		s = s[1:]
	} else {
		return "", false
	}
	digits := countDigits(s)
	rest, ok = strings.CutPrefix(s[digits:], "]")
	return rest, ok && digits >= least
}

func trimStart(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}

func trimEnd(s string) string {
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}
