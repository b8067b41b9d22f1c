package nodename

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxHosts bounds a host list. The largest Cray had fewer than half as many nodes.
const MaxHosts = 1 << 16

var (
	errTooManyHosts = fmt.Errorf("it names over %d hosts", MaxHosts)
	errLongName     = fmt.Errorf("a name is over %d bytes", MaxLength)
	errBrackets     = errors.New("its brackets do not pair; write it like nid[00010-00012,00020]")
)

// ExpandHostList returns the names in a Slurm host list such as "nid[0010-0012,0020],login1".
func ExpandHostList(list string) ([]string, error) {
	var hosts []string
	for rest := list; rest != ""; {
		var pattern string
		pattern, rest = cutPattern(rest)
		names, err := expandPattern(pattern, MaxHosts-len(hosts))
		if err != nil {
			return nil, fmt.Errorf("cannot expand the host list %.80q: %w", list, err)
		}
		hosts = append(hosts, names...)
	}
	return hosts, nil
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

// expandPattern expands every bracket of one pattern, into at most room names.
func expandPattern(pattern string, room int) ([]string, error) {
	if pattern == "" {
		return nil, nil
	}
	if room == 0 {
		return nil, errTooManyHosts
	}
	// Count before building anything, so that a refusal is quick.
	var segments [][]string
	count, length := 1, 0
	for pattern != "" {
		choices, rest, err := cutSegment(pattern, room/count)
		if err != nil {
			return nil, err
		}
		longest := 0
		for _, choice := range choices {
			longest = max(longest, len(choice))
		}
		if length += longest; length > MaxLength {
			return nil, errLongName
		}
		segments, count, pattern = append(segments, choices), count*len(choices), rest
	}
	names := make([]string, count)
	name := make([]byte, 0, length)
	for i := range names {
		name = name[:0]
		stride := count
		for _, choices := range segments {
			stride /= len(choices)
			name = append(name, choices[i/stride%len(choices)]...)
		}
		names[i] = string(name)
	}
	return names, nil
}

// cutSegment takes the literal text, or the bracket of at most room numbers, that pattern starts with.
func cutSegment(pattern string, room int) (choices []string, rest string, err error) {
	switch i := strings.IndexAny(pattern, "[]"); {
	case i < 0:
		return []string{pattern}, "", nil
	case i > 0:
		return []string{pattern[:i]}, pattern[i:], nil
	}
	ranges, rest, closed := strings.Cut(pattern[1:], "]")
	if pattern[0] != '[' || !closed {
		return nil, "", errBrackets
	}
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstOK := parseNumber(from)
		last, lastOK := parseNumber(to)
		if !firstOK || !lastOK || last < first {
			return nil, "", fmt.Errorf("%.40q is neither a number nor a rising range", span)
		}
		if len(choices)+last-first >= room {
			return nil, "", errTooManyHosts
		}
		for n := first; n <= last; n++ {
			choices = append(choices, zeroPad(n, len(from)))
		}
	}
	return choices, rest, nil
}

func zeroPad(n, digits int) string {
	number := strconv.Itoa(n)
	return strings.Repeat("0", max(0, digits-len(number))) + number
}
