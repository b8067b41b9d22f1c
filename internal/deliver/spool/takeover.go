package spool

import (
	"maps"
	"slices"
	"strings"
)

// takeover is a change of sinks. Its cursors are by path.
type takeover struct {
	gone      map[string]cursorRecord
	newcomers []string
}

// planTakeover compares the cursors that were found with the consumers. The notifier takes no part.
func (s *Spool) planTakeover(found map[string]cursorRecord, consumers []string) takeover {
	t := takeover{gone: maps.Clone(found)}
	delete(t.gone, s.cursorPath(Notifier))
	for _, name := range consumers {
		if _, known := found[s.cursorPath(name)]; !known && name != Notifier {
			t.newcomers = append(t.newcomers, name)
		}
		delete(t.gone, s.cursorPath(name))
	}
	return t
}

// replacedBy returns the gone sinks of a newcomer's own kind, or else those that no newcomer of their kind replaces.
func (t takeover) replacedBy(newcomer string) map[string]cursorRecord {
	if !slices.Contains(t.newcomers, newcomer) {
		return nil
	}
	alike, unclaimed := map[string]cursorRecord{}, map[string]cursorRecord{}
	for path, record := range t.gone {
		if isAlike := func(name string) bool { return kindOf(name) == kindOf(record.name()) }; isAlike(newcomer) {
			alike[path] = record
		} else if !slices.ContainsFunc(t.newcomers, isAlike) {
			unclaimed[path] = record
		}
	}
	if len(alike) > 0 {
		return alike
	}
	return unclaimed
}

// hasHeir reports whether a newcomer takes over a gone sink's backlog.
func (t takeover) hasHeir(path string) bool {
	return slices.ContainsFunc(t.newcomers, func(name string) bool { _, replaced := t.replacedBy(name)[path]; return replaced })
}

// kindOf relies on a sink's name beginning with its kind, as in "file /var/log/events".
func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, " ")
	return kind
}
