package catalog

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"forewarn/parser/wide"
)

// AppendSkeleton appends message with each number reduced to "0". A number runs from a digit to
// the end of its word, and takes in the start of the word too if that is hexadecimal:
// "nid00012 at ffff88a0" becomes "nid0 at 0". Messages that differ only in numbers share a skeleton.
func AppendSkeleton(dst []byte, message string) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	start := len(dst)
	out := slices.Grow(dst, len(message)+wide.Block)[:start+len(message)+wide.Block]
	n, i := wide.Skeleton(out[start:], message)
	for n += start; i < len(message); {
		if len(message)-i >= 8 {
			// Copy eight bytes, then keep those that come before the first digit.
			w := load64(message[i:])
			binary.LittleEndian.PutUint64(out[n:], w)
			x := w ^ ones*'0'
			digits := ^((x | highs) - ones*10 | x) & highs
			if digits == 0 {
				i, n = i+8, n+8
				continue
			}
			plain := bits.TrailingZeros64(digits) / 8
			i, n = i+plain, n+plain
		} else if c := message[i]; !isDigit(c) {
			out[n] = c
			i, n = i+1, n+1
			continue
		}
		word := n
		for word > start && byteKinds[out[word-1]] == 'x' {
			word--
		}
		if word == start || !isAlnum(out[word-1]) {
			n = word
		}
		out[n] = '0'
		n++
		for i++; i < len(message) && isAlnum(message[i]); {
			i++
		}
	}
	return out[:n]
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// byteKinds marks digits (d), hexadecimal letters (x), other letters (l) and gaps (space).
// An underscore is a gap because published Cray logs often have one for the other.
const byteKinds = "" +
	"......... ...................... ...............dddddddddd......" +
	".xxxxxxllllllllllllllllllll.... .xxxxxxllllllllllllllllllll....." +
	"................................................................" +
	"................................................................"

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return byteKinds[c] > '.' }
func isGap(c byte) bool    { return byteKinds[c] == ' ' }

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}
