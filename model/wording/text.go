package wording

import (
	"slices"
	"strings"

	"forewarn/parser/catalog"
)

// maxTerms bounds the work that one phrase causes.
const maxTerms = 40

// part is what a word does in its line.
type part uint8

const (
	prose part = iota
	field      // it names a value, as in "rc=<*>"
	tag        // it names the driver, function or file that speaks
)

// term is a word, reduced to what its inflections and synonyms share.
type term struct {
	stem   string
	joined string // the stem of it and the next word, written as one
	part   part
	weight float32
}

// text is what a template says.
type text struct {
	terms     []term
	negatives []negative
	senses
	code    string // a number that is part of the meaning, such as an Xid
	anchor  string // the word before it
	program string // the stem of the name that it begins with, as in "nscd: ..."
}

// negative is a term that may be another with a prefix that denies it.
type negative struct{ stem, plain string }

type spelled struct {
	word string
	part part
}

func readText(template string) (t text) {
	words := make([]spelled, 0, 32)
	t.program = programOf(template)
	for chunk := range strings.FieldsSeq(strings.ReplaceAll(template, "n't", " not")) {
		words = t.split(words, chunk)
	}
	t.terms = make([]term, 0, min(len(words), maxTerms))
	lexicon := lexicon()
	negated := 0 // how many more words a "not" reaches
	for i := 0; i < len(words) && len(t.terms) < maxTerms; i++ {
		w, joined := words[i], ""
		root := stem(w.word)
		if i+1 < len(words) {
			joined = stem(w.word + words[i+1].word)
			if meaning, ok := lexicon.pair(root, words[i+1].word); ok {
				root, joined = meaning, ""
				i++
			}
		}
		if meaning, ok := lexicon.synonyms[root]; ok {
			root = meaning
		}
		if len(root) < 2 || lexicon.fillers[root] {
			continue
		}
		for root := range strings.SplitSeq(root, " ") {
			if strings.HasSuffix(w.word, "ing") && lexicon.senses[root].says(goodEnd) {
				t.sense |= underway // "reconnecting" is not yet "reconnected"
			} else {
				t.add(root, w.part, negated > 0)
			}
			if negated--; root == "not" {
				negated = 2
			}
			if j := t.find(root); j >= 0 {
				t.terms[j].part = min(t.terms[j].part, w.part)
			} else {
				t.terms = append(t.terms, term{stem: root, joined: joined, part: w.part})
				t.noteNegative(root)
			}
		}
	}
	if t.says(denial) {
		t.sense |= badEnd
	}
	return t
}

func (t *text) noteNegative(stem string) {
	for _, prefix := range [...]string{"un", "dis", "non"} {
		if plain, ok := strings.CutPrefix(stem, prefix); ok {
			t.negatives = append(t.negatives, negative{stem, plain})
		}
	}
}

// programOf returns the stem of a line's leading "name: " or "name[pid]: ". The name of a function or a severity is none.
func programOf(line string) string {
	first, _, _ := strings.Cut(line, " ")
	name, _, _ := strings.Cut(strings.TrimSuffix(first, ":"), "[")
	if !strings.HasSuffix(first, ":") || strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) ||
		slices.Contains([]string{"fatal", "error", "warning", "warn", "notice", "info", "debug", "kernel"}, name) {
		return ""
	}
	return stem(name)
}

// mentions reports whether the text has a name, or a longer or shorter form of it.
func (t *text) mentions(name string) bool {
	return t.find(name) >= 0 || strings.HasPrefix(t.program, name) || strings.HasPrefix(name, t.program)
}

func (t *text) find(stem string) int {
	for i := range t.terms {
		if t.terms[i].stem == stem {
			return i
		}
	}
	return -1
}

// split appends the words of one run of text between spaces, and notes a code among them.
func (t *text) split(words []spelled, chunk string) []spelled {
	leading, labels := len(words) == 0 || words[len(words)-1].part == tag, strings.HasSuffix(chunk, ":")
	speaks := leading && (labels || chunk[0] == '[') || labels && strings.Contains(chunk, "_") ||
		strings.Contains(chunk, "()") || strings.Contains(chunk, ".c:")
	for start, end := 0, 0; start < len(chunk); start = max(end, start+1) {
		for end = start; end < len(chunk) && isAlnum(chunk[end]); end++ {
			if end > start && isLower(chunk[end-1]) && isUpper(chunk[end]) {
				break
			}
		}
		w, rest := spelled{word: strings.ToLower(chunk[start:end])}, chunk[end:]
		switch {
		case w.word == "":
			continue
		case isDigit(w.word[0]):
			if t.code == "" && len(words) > 0 {
				t.code, t.anchor = w.word, words[len(words)-1].word
			}
			continue
		case speaks:
			w.part = tag
		case strings.HasPrefix(rest, "=") || strings.Contains(rest, ":"+catalog.Variable) || strings.Contains(rest, "="+catalog.Variable):
			w.part = field
		}
		words = append(words, w)
	}
	return words
}

// endings are cut off in three rounds, at most one in each.
var endings = [...][]string{{"ly", "ies", "ied", "s"}, {"ation", "ing", "ion", "able", "ure", "ful", "ed"}, {"e", "y"}}

// stem cuts off an English word's ending. It need not leave a word, only the same letters for each form.
func stem(word string) string {
	const shortestRoot = 3
	for round := 0; round < len(endings) && len(word) > shortestRoot; round++ {
		last := word[len(word)-1]
		for _, ending := range endings[round] {
			if ending[len(ending)-1] != last {
				continue
			}
			if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= shortestRoot && !strings.HasSuffix(word, "eed") && root != "dis" {
				word = root
				break
			}
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

// codeIn reports whether a line carries the text's code. A decimal one must be the first number that stands alone
// after its anchor, since an address or a PID may have the same digits.
func (t *text) codeIn(line string) bool {
	hex, anchored := strings.HasPrefix(t.code, "0x"), false
	for start, end := 0, 0; start < len(line); start = max(end, start+1) {
		for end = start; end < len(line) && (isAlnum(line[end]) || !hex && joinsNumber(line, start, end)); {
			end++
		}
		switch word := line[start:end]; {
		case hex && strings.EqualFold(word, t.code):
			return true
		case hex || word == "":
		case !anchored:
			anchored = strings.EqualFold(word, t.anchor)
		case strings.Trim(word, "0123456789") == "":
			return word == t.code
		}
	}
	return false
}

// joinsNumber reports whether line[at] is a mark within an address such as 0000:48:00.0.
func joinsNumber(line string, start, at int) bool {
	return (line[at] == ':' || line[at] == '.') && at+1 < len(line) && isAlnum(line[at+1]) && strings.ContainsAny(line[start:at], "0123456789")
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isLower(c byte) bool { return c-'a' < 26 }
func isAlnum(c byte) bool { return isDigit(c) || isLower(c|0x20) }
