package parser

import (
	"math/bits"

	"forewarn/parser/nodename"
)

// Constants for working on the eight bytes of a word at once.
const (
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

// word returns the first eight bytes of s, the first lowest. It compiles to one load.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// digitPairs reads a word against a shape such as "00:00:00". Where the shape has 0 the word must
// have a digit; elsewhere, the shape's own byte. Byte i of pairs is the two-digit number that starts there.
func digitPairs(w, shape, digitMask uint64) (pairs uint64, ok bool) {
	w ^= shape
	overNine := (w + (0x80-10)*everyByte) | w
	return w*10 + w>>8, overNine&topBits|w&^digitMask == 0
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// number reads a short string of nothing but digits.
func number(s string) (n int, ok bool) {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return 0, false
		}
		n = n*10 + int(s[i]-'0')
	}
	return n, s != ""
}

// twoDigits returns a number over 99 for anything but two digits.
func twoDigits(tens, units byte) int {
	if !isDigit(tens) || !isDigit(units) {
		return 100
	}
	return int(tens-'0')*10 + int(units-'0')
}

// cutField cuts at the first space. Fields are too short for strings.Cut to pay.
func cutField(s string) (field, rest string) {
	i := 0
	for ; i+16 <= len(s); i += 16 {
		// Two words at once spare the CPU a guess at the length of nearly every field.
		low, high := beforeSpace(word(s[i:i+8])), beforeSpace(word(s[i+8:i+16]))
		if length := low + high&-(low>>3); length < 16 {
			return s[:i+length], s[i+length+1:]
		}
	}
	for ; i < len(s); i++ {
		if s[i] == ' ' {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

// beforeSpace counts a word's bytes up to its first space.
func beforeSpace(w uint64) int {
	w ^= ' ' * everyByte
	return bits.TrailingZeros64((w-everyByte)&^w&topBits) >> 3
}

// isHost reports whether s can be a host's name or address.
func isHost(s string) bool {
	if s == "" || len(s) > nodename.MaxLength || s[len(s)-1] == ':' || s[0] < '0' {
		return false
	}
	for i := range len(s) {
		if !hostBytes[s[i]] {
			return false
		}
	}
	return true
}

var hostBytes = func() (allowed [256]bool) {
	for _, c := range "-./:@_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" {
		allowed[c] = true
	}
	return allowed
}()
