package nodename

import "strings"

// Mentions returns the nodes that text names, each once and as spelled: whole-token cnames,
// xnames and nids. "nid 12" and "12@gni" become nid00012.
func Mentions(text string) []string {
	var names []string
	seen := map[string]bool{}
	for text != "" {
		if !isWordByte(text[0]) {
			text = text[1:]
			continue
		}
		var name string
		if name, text = scanMention(text); name != "" && !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// scanMention consumes the word that text starts with, and returns the node that it names, if any.
func scanMention(text string) (name, rest string) {
	if p, rest, ok := scanPhysical(text); ok && p.isNode() && (rest == "" || !isWordByte(rest[0])) {
		return text[:len(text)-len(rest)], rest
	}
	word, rest := cutWord(text)
	if _, ok := ParseNID(word); ok {
		return word, rest
	}
	if nid, ok := parseNumber(word); ok && strings.HasPrefix(rest, "@gni") {
		return nidName(nid, 5), rest
	}
	if strings.EqualFold(word, "nid") && strings.HasPrefix(rest, " ") {
		number, after := cutWord(rest[1:])
		// An LNet address such as "nid 10.1.0.7@tcp" is no nid.
		address := len(after) > 1 && after[0] == '.' && isDigit(after[1])
		if nid, ok := parseNumber(number); ok && !address {
			return nidName(nid, 5), after
		}
	}
	return "", rest
}

func cutWord(text string) (word, rest string) {
	i := 0
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) }
