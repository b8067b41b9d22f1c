package control

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"forewarn/internal/base/dates"
	"forewarn/internal/orders"
	"forewarn/parser/nodename"
	"forewarn/parser/nodeset"
)

const (
	day           = 24 * time.Hour
	longestWindow = 90 * day
	yearsAhead    = 2
	maxPatterns   = 100
	maxNames      = 20_000 // once the host lists are expanded
)

// Window is some nodes for some time, as an administrator writes it.
type Window struct {
	Nodes []string `json:"nodes,omitempty"`
	From  string   `json:"from,omitempty"`
	Until string   `json:"until,omitempty"`
	For   string   `json:"for,omitempty"`
}

// SilenceOrder asks for a silence.
type SilenceOrder struct {
	Window
	Why
}

func (o order) silence(body SilenceOrder) (r Receipt, err error) {
	window, err := o.window(body.Window)
	if err != nil {
		return r, err
	}
	if window.Over(o.signed.At) {
		return r, refuse("the silence would be over already, at %s", orders.InWords(window.Until))
	}
	r.ID, r.Warning = orders.NewID(), unmatched(window.Nodes, o.source.Aliases())
	r.Done, err = o.Orders.Silence(orders.Silence{ID: r.ID, Window: window, Signature: o.signed})
	return r, err
}

func (o order) window(given Window) (w orders.Window, err error) {
	if err := checkPatterns(given.Nodes); err != nil {
		return w, err
	}
	if (given.For == "") == (given.Until == "") {
		return w, refuse(`say how long, with either "for" (such as 90m, 2h or 3d) or "until"`)
	}
	from, fromErr := o.time(given.From)
	until, untilErr := o.time(given.Until)
	if given.For != "" {
		var length time.Duration
		length, untilErr = lengthOf(given.For)
		until = from.Add(length)
	}
	switch err := cmp.Or(fromErr, untilErr); {
	case err != nil:
		return w, err
	case !until.After(from):
		return w, refuse("from %s until %s is no time; a date means the start of that day", orders.InWords(from), orders.InWords(until))
	case from.After(o.signed.At.AddDate(yearsAhead, 0, 0)):
		return w, refuse("it may begin %d years ahead at most", yearsAhead)
	case until.Sub(from) > longestWindow:
		return w, refuse("it may last %d days at most", longestWindow/day)
	}
	if w, err = orders.NewWindow(given.Nodes, from, until); err != nil {
		return w, refuse("%w", err)
	}
	return w, nil
}

func checkPatterns(patterns []string) error {
	if len(patterns) == 0 {
		return refuse("give nodes, as patterns such as c3-0 or 'nid[00010-00020]', or '*' for the whole machine")
	}
	names := 0
	for _, pattern := range patterns {
		list, err := nodename.ParseHostList(pattern)
		if err != nil {
			return refuse("%w", err)
		}
		names += list.Weight()
	}
	if len(patterns) > maxPatterns || names > maxNames {
		return refuse("it may have %d patterns and %d names at most: name cabinets, or use *", maxPatterns, maxNames)
	}
	return nil
}

// time is now for no text.
func (o order) time(text string) (time.Time, error) {
	if text == "" || text == "now" {
		return o.signed.At, nil
	}
	at, err := dates.Parse(text, o.Zone)
	if err != nil {
		return at, refuse("%w", err)
	}
	return at, nil
}

func lengthOf(text string) (time.Duration, error) {
	length, err := dates.ParseLength(text)
	if err != nil {
		return 0, refuse("%w", err)
	}
	return length, nil
}

// unmatched warns of what may be a slip of the pen. It is no error, since a healthy node may never have logged.
func unmatched(patterns []string, aliases map[string][]string) string {
	var all []string
	for node, others := range aliases {
		all = append(append(all, node), others...)
	}
	idle := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		set, _ := nodeset.Parse(pattern) // the window has been read
		return set.Everything() || set.Holds(all)
	})
	if len(idle) == 0 {
		return ""
	}
	return "no node that has been heard of matches " + strings.Join(idle, " or ") + ": check the spelling"
}
