package document

import (
	"encoding/binary"
	"unicode/utf8"

	"forewarn/parser/wide"
)

const hexDigits = "0123456789abcdef"

// ones has a 1 in each byte, for work on eight bytes at once.
const ones = 0x0101010101010101

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	start, end := len(dst), len(dst)+len(s)+1
	if end >= cap(dst) {
		return appendEscaped(dst, s)
	}
	quoted := dst[:end+1]
	quoted[start], quoted[end] = '"', '"'
	if wide.Supported && copyIfPlainWide(&quoted[start+1], s) || !wide.Supported && copyIfPlain(quoted[start+1:], s) {
		return quoted
	}
	return appendEscaped(dst, s)
}

// copyIfPlain copies and tests s in one pass. It reports whether s needs no escape.
func copyIfPlain(dst []byte, s string) bool {
	if len(s) < 8 {
		for i := range len(s) {
			if dst[i] = s[i]; !isPlain(s[i]) {
				return false
			}
		}
		return true
	}
	var found uint64
	last := len(s) - 8
	for i := 0; i < last; i += 8 {
		word := wordAt(s, i)
		binary.LittleEndian.PutUint64(dst[i:i+8], word)
		found |= escapesIn(word)
	}
	word := wordAt(s, last)
	binary.LittleEndian.PutUint64(dst[last:], word)
	return found|escapesIn(word) == 0
}

func wordAt(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+8])) }

// isPlain reports whether c is printable ASCII that needs no escape.
func isPlain(c byte) bool { return c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' }

// escapesIn is 0 if each of eight bytes is plain.
func escapesIn(word uint64) uint64 {
	return (word | (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) & (0x80 * ones)
}

func appendEscaped(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for {
		plain := plainPrefix(s)
		dst, s = append(dst, s[:plain]...), s[plain:]
		if s == "" {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[r>>4], hexDigits[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
		s = s[size:]
	}
}

// plainPrefix returns how many leading bytes of s are plain.
func plainPrefix(s string) int {
	i := 0
	for i+8 <= len(s) && escapesIn(wordAt(s, i)) == 0 {
		i += 8
	}
	for i < len(s) && isPlain(s[i]) {
		i++
	}
	return i
}
