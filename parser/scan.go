package parser

import (
	"strings"

	"forewarn/parser/nodename"
)

func isDigit(c byte) bool        { return c-'0' <= 9 }
func isAlphanumeric(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 }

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

// cutField cuts at the first space.
func cutField(s string) (field, rest string) {
	if i := strings.IndexByte(s, ' '); i >= 0 {
		return s[:i], s[i+1:]
	}
	return s, ""
}

// isHost reports whether s can be a host's name or address.
func isHost(s string) bool {
	if s == "" || len(s) > nodename.MaxLength || s[len(s)-1] == ':' {
		return false
	}
	for i := range len(s) {
		if c := s[i]; !isAlphanumeric(c) && c != ':' && (i == 0 || c != '-' && c != '.' && c != '_' && c != '/' && c != '@') {
			return false
		}
	}
	return true
}
