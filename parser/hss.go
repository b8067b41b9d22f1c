package parser

import (
	"strings"

	"forewarn/parser/nodename"
)

// isHSS reports whether the format renders an event of the Hardware Supervisory System,
// which no node speaks.
func (f Format) isHSS() bool { return f == ConsumerBlock || f == ConsumerBrief || f == EventHandler }

// splitPiped reads what follows the first time in "time|time|0x40008063 - ec_name|src=...|victims"
// or in "time|ec_name|src:::cname|...|svc:::victims".
func splitPiped(s string, rec *Record) bool {
	s, piped := strings.CutPrefix(s, "|")
	if strings.HasPrefix(s, "ec_") {
		rec.Format, rec.Message = EventHandler, s
		return piped
	}
	rec.Format = ConsumerBrief
	_, rec.Message, _ = strings.Cut(s, "|")
	return piped && strings.HasPrefix(rec.Message, "0x")
}

// splitHardwareError reads "HWERR[component][sequence]:...".
func splitHardwareError(s string, rec *Record) bool {
	rest, ok := strings.CutPrefix(s, "HWERR")
	rec.Format, rec.Message = HardwareError, s
	if component, _, named := cutBracketedName(rest); named {
		rec.Host = component
	}
	return ok
}

// openEvent reads the first line of a multi-line consumer record. rest follows its time.
func openEvent(src *Source, line, rest string, rec *Record) bool {
	if !strings.HasPrefix(rest, " - rs_event_t ") {
		return false
	}
	src.inEvent, src.event = true, ""
	rec.Format, rec.Message = ConsumerBlock, line
	return true
}

// continueEvent reads a later line of a consumer record. The event's name and its victims are on
// different lines, so a line with a victim gets the name in front, for the catalog to match.
func continueEvent(src *Source, line string, rec *Record) bool {
	line = trimStart(line)
	const dumpAddress = len("00000000")
	isDump := src.inEvent && len(line) > dumpAddress && line[dumpAddress] == ':' && isDigit(line[0])
	if !isDump && !strings.HasPrefix(line, "ev_") && !strings.HasPrefix(line, "svcid ") {
		return false
	}
	rec.Format, rec.Message = ConsumerBlock, line
	if strings.HasPrefix(line, "ev_id ") {
		_, name, _ := strings.Cut(line, "(")
		name, _, _ = strings.Cut(name, ")")
		src.event = strings.Clone(name[:min(len(name), maxTag)])
	}
	holdsVictim := strings.HasPrefix(line, "ev_src ") || strings.HasPrefix(line, "svcid ")
	if holdsVictim && src.event != "" && len(nodename.Mentions(line)) > 0 {
		rec.Message = src.event + ": " + line
	}
	return true
}

// eventVictims returns the nodes that an event is about, which its sender is not among.
func eventVictims(rec *Record) []string {
	var victims strings.Builder
	for field := range strings.SplitSeq(rec.Message, "|") {
		if !strings.HasPrefix(field, "src") {
			victims.WriteString(field)
			victims.WriteByte(' ')
		}
	}
	return nodename.Mentions(victims.String())
}
