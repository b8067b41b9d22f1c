package parser

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"forewarn/parser/catalog"
	"forewarn/parser/nodename"
)

// A few bytes of a host list can name a whole machine, so lists are expanded out of an allowance that lines earn.
// It goes by lines, not by time or by chunks, so that a replay gives what the live feed gave.
const (
	mostNames    = 5 << 16 // half of it is more than the largest machine
	namesPerLine = 8
)

// readNotice finds the nodes that a line is about, unless a user of its host could have made it up.
func (p *Parser) readNotice(rec *Record, who *catalog.Speaker) {
	rule := rec.Phrase.Rule
	var list nodename.HostList
	var err error
	if rec.Format.isHSS() {
		list = nodename.ListOf(eventVictims(rec))
	} else {
		list, err = rule.Subjects(rec.Message)
	}
	if rec.Vouched || !rec.viaSyslog() || p.managers == nil && isPlainlyManager(rec.Host, list) {
		if rec.LongList = errors.Is(err, nodename.ErrTooManyHosts) || !p.affords(list, rec); !rec.LongList {
			rec.Subjects = list.Names()
		}
		return
	}
	// Every client of a dead server mentions it. Such a line stays a notice, about nobody, lest it pass for the client's own fault.
	if rule.Role != catalog.Mention {
		who.Unbelieved = true
		rec.Phrase = p.phrases.LookupFrom(rec.Message, who)
	}
}

// affords takes a list's names out of the allowance. No list may take more than half of what is left, and mere mentions
// leave half of the whole, so that a flood of lists leaves enough for a real notice.
func (p *Parser) affords(list nodename.HostList, rec *Record) bool {
	weight, share := list.Weight(), (mostNames-p.namesSpent)/2
	switch {
	case weight <= max(namesPerLine, len(rec.Message)/16): // no more than the line could spell out
		return true
	case rec.Origin == User:
		return false
	case rec.Phrase.Rule.Role == catalog.Mention:
		share = mostNames/2 - p.namesSpent
	}
	if weight > share {
		return false
	}
	p.namesSpent += weight
	return true
}

// isPlainlyManager reports whether the host's name shows that it is neither a compute node nor a login node.
func isPlainlyManager(host string, subjects nodename.HostList) bool {
	host = nodename.Normalize(host)
	if _, err := netip.ParseAddr(host); err == nil || nodename.IsNode(host) {
		return false
	}
	family := familyOf(host)
	switch family {
	case "", "nid", "node", "cn", "compute", "gpu", "gpunode", "uan", "ln", "submit":
		return false
	}
	return !strings.Contains(family, "login") &&
		!slices.ContainsFunc(subjects.Samples(), func(subject string) bool { return familyOf(nodename.Normalize(subject)) == family })
}

// familyOf returns the letters of a name, which gpu-a-017 and gpu-a-2 share.
func familyOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, name)
}
