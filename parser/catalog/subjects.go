package catalog

import (
	"strconv"
	"strings"

	"forewarn/parser/nodename"
)

// Subjects returns the hosts that a message of this rule is about. A list that is torn or too long names nobody for certain.
func (r *Rule) Subjects(message string) (nodename.HostList, error) {
	var got captures
	if !r.NamesOthers() || r.pattern == nil || !r.pattern.exact.match(message, &got) {
		return nodename.HostList{}, nil
	}
	switch {
	case got[opNode] != "":
		return nodename.ParseHostList(strings.Trim(got[opNode], ".,"))
	case got[opNodes] != "":
		return nodename.ListOf(nodename.Mentions(got[opNodes])), nil
	}
	return nodename.ListOf(nodename.Mentions("nid " + got[opNID])), nil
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
