package nodename

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxHosts bounds a host list. Fugaku has 158,976 nodes.
const MaxHosts = 1 << 18

// ErrTooManyHosts means that a list is past MaxHosts.
var ErrTooManyHosts = fmt.Errorf("it names over %d hosts", MaxHosts)

var (
	errLongName = fmt.Errorf("a name is over %d bytes", MaxLength)
	errBrackets = errors.New("its brackets do not pair; write it like nid[00010-00012,00020]")
)

// HostList is a Slurm host list such as "nid[0010-0012,0020],login1". Until it is expanded, it costs no more than its text.
type HostList struct {
	patterns []pattern
	count    int
}

// pattern is what lies between two commas, a run of text or a bracket at a time.
type pattern []segment

type segment struct {
	text  string
	spans []span // nil for text
}

type span struct{ first, last, digits int }

// ParseHostList reads a list without expanding it.
func ParseHostList(text string) (HostList, error) {
	var list HostList
	for rest := text; rest != ""; {
		var part string
		if part, rest = cutPattern(rest); part == "" {
			continue
		}
		p, count, err := parsePattern(part, MaxHosts-list.count)
		if err != nil {
			return HostList{}, fmt.Errorf("cannot expand the host list %.80q: %w", text, err)
		}
		list.patterns, list.count = append(list.patterns, p), list.count+count
	}
	return list, nil
}

// ListOf returns a list of these names.
func ListOf(names []string) HostList {
	list := HostList{count: len(names)}
	for _, name := range names {
		list.patterns = append(list.patterns, pattern{{text: name}})
	}
	return list
}

// ExpandHostList returns the names in a host list.
func ExpandHostList(text string) ([]string, error) {
	list, err := ParseHostList(text)
	return list.Names(), err
}

// Len returns how many names the list has.
func (l HostList) Len() int { return l.count }

// Weight is Len, with a long name counted once for every 32 bytes that it may have.
func (l HostList) Weight() (weight int) {
	for _, p := range l.patterns {
		count, length := 1, 0
		for _, s := range p {
			choices, longest := s.size()
			count, length = count*choices, length+longest
		}
		weight += count * (1 + length/32)
	}
	return weight
}

// Names expands the list.
func (l HostList) Names() []string {
	names := slices.Grow([]string(nil), l.count)
	for _, p := range l.patterns {
		p.expand(make([]byte, 0, 32), func(name string) bool {
			names = append(names, name)
			return true
		})
	}
	return names
}

// Samples returns the first name of each pattern. The others differ from it only in their digits.
func (l HostList) Samples() (names []string) {
	for _, p := range l.patterns {
		p.expand(nil, func(name string) bool {
			names = append(names, name)
			return false
		})
	}
	return names
}

// expand yields each name that start and the pattern make, until yield returns false.
func (p pattern) expand(start []byte, yield func(string) bool) bool {
	switch {
	case len(p) == 0:
		return yield(string(start))
	case p[0].spans == nil:
		return p[1:].expand(append(start, p[0].text...), yield)
	}
	for _, s := range p[0].spans {
		for n := s.first; n <= s.last; n++ {
			if !p[1:].expand(append(start, zeroPad(n, s.digits)...), yield) {
				return false
			}
		}
	}
	return true
}

// size returns how many spellings a segment has, and the length of the longest.
func (s segment) size() (choices, longest int) {
	if s.spans == nil {
		return 1, len(s.text)
	}
	for _, r := range s.spans {
		choices, longest = choices+r.last-r.first+1, max(longest, r.digits, len(strconv.Itoa(r.last)))
	}
	return choices, longest
}

// cutPattern cuts at the first comma outside brackets.
func cutPattern(list string) (pattern, rest string) {
	inside := false
	for i := range len(list) {
		switch c := list[i]; {
		case c == '[' || c == ']':
			inside = c == '['
		case c == ',' && !inside:
			return strings.TrimSpace(list[:i]), list[i+1:]
		}
	}
	return strings.TrimSpace(list), ""
}

// parsePattern reads a pattern of at most room names.
func parsePattern(text string, room int) (p pattern, count int, err error) {
	count = 1
	for length := 0; text != ""; {
		var s segment
		if s, text, err = cutSegment(text); err != nil {
			return nil, 0, err
		}
		choices, longest := s.size()
		if choices > room/count {
			return nil, 0, ErrTooManyHosts
		}
		if length += longest; length > MaxLength {
			return nil, 0, errLongName
		}
		p, count = append(p, s), count*choices
	}
	return p, count, nil
}

// cutSegment takes the literal text, or the bracket, that text starts with.
func cutSegment(text string) (s segment, rest string, err error) {
	switch i := strings.IndexAny(text, "[]"); {
	case i < 0:
		return segment{text: text}, "", nil
	case i > 0:
		return segment{text: text[:i]}, text[i:], nil
	}
	ranges, rest, closed := strings.Cut(text[1:], "]")
	if text[0] != '[' || !closed {
		return s, "", errBrackets
	}
	for numbers := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(numbers, "-")
		if !isRange {
			to = from
		}
		first, firstOK := parseNumber(from)
		last, lastOK := parseNumber(to)
		if !firstOK || !lastOK || last < first {
			return s, "", fmt.Errorf("%.40q is neither a number nor a rising range", numbers)
		}
		s.spans = append(s.spans, span{first, last, len(from)})
	}
	return s, rest, nil
}

func zeroPad(n, digits int) string {
	number := strconv.Itoa(n)
	return strings.Repeat("0", max(0, digits-len(number))) + number
}
