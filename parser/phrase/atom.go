package phrase

import "strings"

// An atom is the unit that is kept or masked whole: a word, number, path or address.

// atomLength returns the length of the atom that text starts with, or 0 at a mark between atoms.
// An underscore divides atoms as a space does, except within a path.
func atomLength(text string) int {
	path := false
	for i := range len(text) {
		switch text[i] {
		case '(', ')', '[', ']', '{', '}', '<', '>', '=', ',', ';', ':', '"', '\'', '`', '|', '!', '*', '\\':
			return i
		case '_':
			if path = path || isPath(text[:i]); !path {
				return i
			}
		}
	}
	return len(text)
}

// isPath leaves "I/O" and "read/write" alone.
func isPath(atom string) bool {
	first := strings.IndexByte(atom, '/')
	return first >= 0 && len(atom) > 1 && (strings.Trim(atom[:first], ".~") == "" || first != strings.LastIndexByte(atom, '/'))
}

// isAddress knows mail addresses and host names with a domain.
func isAddress(atom string) bool {
	if strings.IndexByte(atom, '.') < 0 && strings.IndexByte(atom, '@') < 0 {
		return false
	}
	inner := strings.Trim(atom, ".@")
	return strings.IndexByte(inner, '@') > 0 || strings.Count(inner, ".") >= 2 && !strings.Contains(inner, "..")
}

// isHex knows the hexadecimal numbers that happen to have no digit.
// Short ones in capitals are more often acronyms, such as ECC and CE.
func isHex(atom string) bool {
	switch atom {
	case "a", "add", "added", "bad", "be", "dead", "face", "fed", "feed":
		return false
	}
	return allWithin(atom, 'a', 'f') || len(atom) >= 7 && allWithin(atom, 'A', 'F')
}

func allWithin(text string, low, high rune) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < low || r > high })
}

func isCalendarWord(atom string) bool {
	switch atom {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"UTC", "GMT", "BST", "CET", "CEST", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT":
		return true
	}
	return false
}

// isProgram tells the "sshd" of "sshd[12]" from the "FATAL" of "FATAL[12]".
func isProgram(name string) bool {
	return strings.ContainsAny(name, "abcdefghijklmnopqrstuvwxyz")
}
