package simulate

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

type blank uint8

const (
	noBlank blank = iota
	numberBlank
	hexBlank
	wordBlank
	nodeBlank
	nidBlank
	peerBlank
	unixBlank
)

// part is fixed text followed by a blank to fill.
type part struct {
	text      string
	blank     blank
	low, span uint64 // of a number; span is also the length of a hex string
	words     []string
	sticky    uint64 // not zero for a blank that keeps its value through an episode
}

// template is a message with blanks, in the notation that tables/words.yaml explains.
type template []part

func parseTemplate(line string, words map[string][]string) (template, error) {
	var t template
	for rest := line; ; {
		text, after, found := strings.Cut(rest, "{")
		if !found {
			return append(t, part{text: text}), nil
		}
		if strings.HasPrefix(after, "{") {
			t, rest = append(t, part{text: text + "{"}), after[1:]
			continue
		}
		var name string
		name, rest, _ = strings.Cut(after, "}")
		p, ok := parseBlank(name, words)
		if !ok {
			return nil, fmt.Errorf("unknown blank {%s} in %q", name, line)
		}
		p.text = text
		t = append(t, p)
	}
}

func parseBlank(name string, words map[string][]string) (p part, ok bool) {
	name, sticky := strings.CutPrefix(name, "=")
	if sticky {
		p.sticky = xxh3.HashString(name) | 1
	}
	p.blank = map[string]blank{"node": nodeBlank, "nid": nidBlank, "peer": peerBlank, "unix": unixBlank}[name]
	if p.words = words[name]; p.words != nil {
		p.blank = wordBlank
	} else if _, err := fmt.Sscanf(name, "x%d", &p.span); err == nil && p.span <= 16 {
		p.blank = hexBlank
	} else if _, err := fmt.Sscanf(name, "%d-%d", &p.low, &p.span); err == nil && p.span >= p.low {
		p.blank, p.span = numberBlank, p.span-p.low+1
	}
	return p, p.blank != noBlank
}

// fill appends the message that e says.
func (t template) fill(dst []byte, e *event, names []string, random *rand.PCG) []byte {
	for i := range t {
		p := &t[i]
		dst = append(dst, p.text...)
		if p.blank == noBlank {
			continue
		}
		value := random.Uint64()
		if p.sticky != 0 {
			value = p.sticky * e.salt
		}
		switch p.blank {
		case numberBlank:
			dst = strconv.AppendUint(dst, p.low+below(p.span, value), 10)
		case hexBlank:
			for range p.span {
				dst, value = append(dst, "0123456789abcdef"[value&15]), value>>4
			}
		case wordBlank:
			dst = append(dst, p.words[below(uint64(len(p.words)), value)]...)
		case nodeBlank:
			dst = append(dst, names[e.node]...)
		case nidBlank:
			dst = strconv.AppendInt(dst, int64(e.node), 10)
		case peerBlank:
			dst = append(dst, names[below(serviceNodes, value)]...)
		case unixBlank:
			dst = strconv.AppendInt(dst, int64(e.at/second), 10)
		case noBlank:
		}
	}
	return dst
}

// below scales a random value to [0, n).
func below(n, value uint64) uint64 {
	high, _ := bits.Mul64(n, value)
	return high
}
