package phrase

import (
	"bytes"
	"strings"

	"forewarn/parser/catalog"
)

// maxTemplate bounds a template's length in bytes.
const maxTemplate = 400

// hole stands for variable text while a template is built. A skeleton has no digit but 0.
const hole = '1'

// masker makes the template of a skeleton that the catalog does not name.
// When in doubt it keeps a word: splitting a phrase costs less than merging two.
type masker struct {
	out []byte
	// The last two static words tell where a name follows.
	last, beforeLast string
}

func (m *masker) template(skeleton string) string {
	*m = masker{out: m.out[:0]}
	for field := range strings.FieldsSeq(withoutTag(skeleton)) {
		if len(m.out) >= maxTemplate {
			break
		}
		m.appendField(field)
	}
	text := strings.TrimRight(string(m.out[:min(len(m.out), maxTemplate)]), " .")
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), string(hole), catalog.Variable)
}

// withoutTag drops a leading "name[pid]: ", which a console keeps and a syslog parser splits off.
func withoutTag(skeleton string) string {
	first, rest, _ := strings.Cut(skeleton, " ")
	if strings.HasSuffix(first, "[0]:") && isProgram(first) && rest != "" {
		return rest
	}
	return skeleton
}

// appendField masks one run of text between spaces. Neighbours with nothing static become one
// hole, so that lists of any length, dates and optional parts in brackets do not split a phrase.
func (m *masker) appendField(field string) {
	start := len(m.out)
	afterHole := bytes.HasSuffix(m.out, []byte{hole, ' '})
	static := false
	for field != "" {
		n := atomLength(field)
		switch {
		case n == 0:
			n = 1
			m.out = append(m.out, field[0])
		case m.isVariable(field[:n], field[n:]):
			m.appendHole()
		default:
			m.out = append(m.out, field[:n]...)
			m.last, m.beforeLast, static = field[:n], m.last, true
		}
		field = field[n:]
	}
	masked := m.out[start:]
	if !static && balanced(masked) {
		if afterHole {
			m.out = m.out[:start]
			return
		}
		if bytes.IndexByte(masked, hole) >= 0 {
			m.out = append(m.out[:start], hole)
		}
	}
	m.out = append(m.out, ' ')
}

// appendHole joins holes that one mark divides, as in an address or a list.
func (m *masker) appendHole() {
	if n := len(m.out); n >= 2 && m.out[n-2] == hole && strings.IndexByte(":,_", m.out[n-1]) >= 0 {
		m.out = m.out[:n-1]
		return
	}
	m.out = append(m.out, hole)
}

func balanced(text []byte) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
	}
	return depth == 0
}

// isVariable judges an atom by its own shape, then by what stands on either side of it.
func (m *masker) isVariable(atom, after string) bool {
	if strings.IndexByte(atom, '0') >= 0 || isPath(atom) || isAddress(atom) || isCalendarWord(atom) {
		return true
	}
	if isHex(atom) {
		return len(atom) >= 7 || m.endsWith("=") || m.endsWith("1:") || strings.HasPrefix(after, ":0") ||
			len(atom) == 2 && m.endsWith("1 ")
	}
	if strings.HasPrefix(after, "[0]") {
		return isProgram(atom)
	}
	return m.expectsName()
}

// expectsName reports whether the text so far announces a program, host or user.
func (m *masker) expectsName() bool {
	switch m.last {
	case "comm", "Comm", "cmdname", "name", "exe", "host", "hostname", "rhost":
		return m.follows("=") || m.follows(`="`) || m.last != "name" && m.last != "host" && m.follows(": ")
	case "process", "Process", "pid", "PID", "task", "thread":
		return m.follows(" 1 (")
	case "user":
		return m.follows(" ") && (m.beforeLast == "for" || m.beforeLast == "of" || m.beforeLast == "invalid")
	}
	return false
}

func (m *masker) endsWith(text string) bool {
	return len(m.out) >= len(text) && string(m.out[len(m.out)-len(text):]) == text
}

// follows reports whether just marks stands between the last static word and here.
func (m *masker) follows(marks string) bool {
	return m.endsWith(marks) && bytes.HasSuffix(m.out[:len(m.out)-len(marks)], []byte(m.last))
}
