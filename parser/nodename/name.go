// Package nodename knows how Cray systems name their nodes: cnames (c3-0c1s6n2) on XT to XC,
// xnames (x1000c0s0b0n0) on EX, nids (nid00743) and Slurm host lists. A Map turns every name of
// a node into one. Letter case never matters.
package nodename

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// MaxLength bounds a host name, as in DNS.
const MaxLength = 255

const maxNID = 99_999_999

// Location is where a node sits in the machine.
type Location struct {
	Cabinet             string // c3-0 or x1000
	Chassis, Slot, Node int
	Board               int // the b of an xname; 0 for a cname
}

// physical is a cname or an xname: a cabinet, then pairs of a letter and a number.
type physical struct {
	xname       bool
	column, row int // of the cabinet; an xname has only the column
	letters     [8]byte
	numbers     [8]int
	pairs       int
}

// scanPhysical reads the cname or xname that s starts with.
func scanPhysical(s string) (p physical, rest string, ok bool) {
	if s == "" {
		return p, s, false
	}
	p.xname = lower(s[0]) == 'x'
	if !p.xname && lower(s[0]) != 'c' {
		return p, s, false
	}
	if p.column, rest, ok = scanNumber(s[1:], 5); !ok {
		return p, s, false
	}
	if !p.xname {
		if rest, ok = strings.CutPrefix(rest, "-"); ok {
			p.row, rest, ok = scanNumber(rest, 5)
		}
	}
	for ok && p.pairs < len(p.letters) && rest != "" && isLetter(rest[0]) {
		number, after, found := scanNumber(rest[1:], 5)
		if !found {
			break
		}
		p.letters[p.pairs], p.numbers[p.pairs] = lower(rest[0]), number
		p.pairs++
		rest = after
	}
	return p, rest, ok
}

// isNode is also true of a node's part, such as the processor x1000c0s0b0n0p1.
func (p *physical) isNode() bool {
	if p.xname {
		return string(p.letters[:4]) == "csbn"
	}
	return p.pairs == 3 && string(p.letters[:3]) == "csn"
}

// appendNormal writes the name in lower case without leading zeros, and a node's part as the node.
func (p *physical) appendNormal(dst []byte) []byte {
	dst = p.appendCabinet(dst)
	pairs := p.pairs
	if p.xname && p.isNode() {
		pairs = 4
	}
	for i := range pairs {
		dst = strconv.AppendInt(append(dst, p.letters[i]), int64(p.numbers[i]), 10)
	}
	return dst
}

func (p *physical) appendCabinet(dst []byte) []byte {
	if p.xname {
		return strconv.AppendInt(append(dst, 'x'), int64(p.column), 10)
	}
	dst = strconv.AppendInt(append(dst, 'c'), int64(p.column), 10)
	return strconv.AppendInt(append(dst, '-'), int64(p.row), 10)
}

// Locate returns the place of a node that is named by its cname or xname.
func Locate(name string) (Location, bool) {
	p, rest, ok := scanPhysical(name)
	if !ok || rest != "" || !p.isNode() {
		return Location{}, false
	}
	var buf [16]byte
	at := Location{Cabinet: reuse(p.appendCabinet(buf[:0]), name), Chassis: p.numbers[0], Slot: p.numbers[1], Node: p.numbers[2]}
	if p.xname {
		at.Board, at.Node = p.numbers[2], p.numbers[3]
	}
	return at, true
}

// reuse returns text as a string, without allocating when name starts with it.
func reuse(text []byte, name string) string {
	if len(text) <= len(name) && name[:len(text)] == string(text) {
		return name[:len(text)]
	}
	return string(text)
}

// IsNode reports whether name is the cname or xname of a node, or of a part of one.
func IsNode(name string) bool {
	p, rest, ok := scanPhysical(name)
	return ok && rest == "" && p.isNode()
}

// IsComponent reports whether name is a cname or xname of something other than a node:
// a cabinet, blade, router, BMC or switch, or s0, the whole system.
func IsComponent(name string) bool {
	p, rest, ok := scanPhysical(name)
	return ok && rest == "" && !p.isNode() || strings.EqualFold(name, "s0")
}

// IsCname reports whether name starts like the cname of a chassis or of anything in one.
// It is cheap enough for every line.
func IsCname(name string) bool {
	if name == "" || lower(name[0]) != 'c' {
		return false
	}
	_, rest, ok := scanNumber(name[1:], 5)
	if !ok || rest == "" || rest[0] != '-' {
		return false
	}
	_, rest, ok = scanNumber(rest[1:], 5)
	return ok && len(rest) > 1 && lower(rest[0]) == 'c' && isDigit(rest[1])
}

// ParseNID returns the number in a name such as nid00743.
func ParseNID(name string) (int, bool) {
	if len(name) < 4 || !strings.EqualFold(name[:3], "nid") {
		return 0, false
	}
	return parseNumber(name[3:])
}

// nidName spells a nid with at least the given number of digits.
func nidName(nid, digits int) string { return "nid" + zeroPad(nid, digits) }

// Typed takes a name from a person, to whom a bare number is a nid.
func Typed(name string) string {
	if name == "" || strings.Trim(name, "0123456789") != "" {
		return name
	}
	return "nid" + strings.Repeat("0", max(0, 5-len(name))) + name
}

// Normalize returns host in lower case without its domain or network suffix, and a cname or
// xname without leading zeros. A nid keeps its zeros, since Slurm knows it only as spelled.
func Normalize(host string) string {
	host = strings.ToLower(host[:min(len(host), MaxLength)])
	if short, _, qualified := strings.Cut(host, "."); qualified && short != "" && !isAddress(host) {
		host = short
	}
	if dash := strings.LastIndexByte(host, '-'); dash > 0 {
		switch strings.TrimRight(host[dash+1:], "0123456789") {
		case "nmn", "hsn", "cmn", "chn":
			host = host[:dash]
		}
	}
	if p, rest, ok := scanPhysical(host); ok && rest == "" && p.pairs > 0 {
		var buf [64]byte
		return reuse(p.appendNormal(buf[:0]), host)
	}
	return host
}

// Check refuses what a person cannot have meant as a host's name, such as a spreadsheet's #N/A.
func Check(name string) error {
	if strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("-_.:", r) }) {
		return fmt.Errorf("%.40q is not a host name; use only letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

func isAddress(s string) bool {
	if s == "" || !isDigit(s[0]) && !strings.Contains(s, ":") {
		return false // spares the error that ParseAddr allocates
	}
	_, err := netip.ParseAddr(s)
	return err == nil
}

// scanNumber reads the 1 to most digits that s starts with.
func scanNumber(s string, most int) (n int, rest string, ok bool) {
	i := 0
	for ; i < len(s) && isDigit(s[i]); i++ {
		n = n*10 + int(s[i]-'0')
	}
	return n, s[i:], i > 0 && i <= most
}

// parseNumber reads a string of nothing but digits, small enough to be a nid.
func parseNumber(s string) (int, bool) {
	n, rest, ok := scanNumber(s, 9)
	return n, ok && rest == "" && n <= maxNID
}

func lower(c byte) byte    { return c | 0x20 }
func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return lower(c)-'a' < 26 }
