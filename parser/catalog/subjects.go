package catalog

import (
	"strconv"
	"strings"

	"forewarn/parser/nodename"
)

// Subjects returns the hosts that a message of this rule is about, with host lists expanded.
func (r *Rule) Subjects(message string) []string {
	var got captures
	if !r.NamesOthers() || r.pattern == nil || !r.pattern.exact.match(message, &got) {
		return nil
	}
	switch {
	case got[opNode] != "":
		hosts, err := nodename.ExpandHostList(strings.Trim(got[opNode], ".,"))
		if err != nil {
			return nil // a torn list names nobody for certain
		}
		return hosts
	case got[opNodes] != "":
		return nodename.Mentions(got[opNodes])
	}
	return nodename.Mentions("nid " + got[opNID])
}

// NID returns the nid that a message of a GivesNID rule reveals, and the host that has it.
// The host is empty when it is the speaker.
func (r *Rule) NID(message string) (nid int, host string, ok bool) {
	var got captures
	if !r.GivesNID || r.pattern == nil || !r.pattern.exact.match(message, &got) {
		return 0, "", false
	}
	nid, err := strconv.Atoi(got[opNID])
	return nid, got[opNode], err == nil
}
