package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/stamp"
)

// telling is a story, once it is known which moment it is about.
type telling struct {
	*Story
	failures, others []life.Failure // the node's and the other nodes', in time order
	outages          []life.Outage
	fired            []alert.Alert

	failure *life.Failure // nil if the node was up
	chosen  *alert.Alert  // the model's word, if it had one
	// The node's life began at born, and is proven until onset. Lines are shown between from and until.
	born, from, onset, moment, until stamp.Time

	text []string
}

// Tell returns the account line by line, once all logs are read. The lines hold log text as it came.
func (s *Story) Tell() ([]string, error) {
	if s.At != 0 && !s.passed {
		s.pass()
	}
	s.ask(s.end)
	t := &telling{Story: s}
	t.sortOut()
	if len(s.own.runs) == 0 && len(t.failures) == 0 {
		return nil, fmt.Errorf("no line is from or about the node %q: check its spelling, and give --node-map if the logs call it otherwise", s.Node)
	}
	t.focus()
	if t.failure != nil {
		t.headline()
	}
	t.opinion()
	t.daysAhead()
	t.jobsThen()
	t.history()
	t.neighbours()
	t.rawLines()
	return t.text, nil
}

func (t *telling) sortOut() {
	all := t.findings.Failures()
	_, t.outages = life.SplitOutages(all, t.machine.Nodes)
	slices.SortStableFunc(all, func(a, b life.Failure) int { return cmp.Compare(a.Time, b.Time) })
	var turns []turn // a failure comes before the boot and the alert's end of the same time
	for _, f := range all {
		if t.who.is(f.Node) {
			t.failures, turns = append(t.failures, f), append(turns, turn{f.Time, t.failed(f), true})
		} else {
			t.others = append(t.others, f)
		}
	}
	t.turns = append(turns, t.turns...)
	strange := func(a alert.Alert) bool { return !t.who.is(a.Node) }
	t.declines = slices.DeleteFunc(t.declines, strange)
	for _, a := range slices.DeleteFunc(t.alerts, strange) {
		if a.State == alert.Firing {
			t.fired, t.turns = append(t.fired, a), append(t.turns, turn{a.Raised, "An alert fired. " + a.Sentence(), false})
		} else {
			t.turns = append(t.turns, turn{a.Changed, fmt.Sprintf("The alert ended as %s. %s", a.State, a.Sentence()), false})
		}
	}
	slices.SortStableFunc(t.turns, func(a, b turn) int { return cmp.Compare(a.at, b.at) })
}

// focus settles the moment, and the model's word on it.
func (t *telling) focus() {
	for i := range t.failures {
		if t.At == 0 || t.downFrom(&t.failures[i]) {
			t.failure = &t.failures[i]
		}
	}
	if f := t.failure; f != nil {
		t.moment, t.onset = f.Time, min(cmp.Or(f.LastSign, f.Time), f.Time)
	} else {
		t.chosen, t.moment = t.wordAt(t.At), t.At
		if t.At == 0 && t.chosen != nil {
			t.moment = t.chosen.Raised
		} else if t.At == 0 {
			t.moment = slices.MaxFunc(t.own.runs, func(a, b *run) int { return cmp.Compare(a.last.at, b.last.at) }).last.at
		}
		t.onset = t.moment
	}
	for _, turn := range t.turns {
		if turn.endsLife && turn.at < t.onset {
			t.born = turn.at
		}
	}
	t.from, t.until = t.onset.Add(-t.Back), t.moment.Add(t.Model.Horizon())
	if t.failure != nil {
		t.chosen = t.wordBeforeFailure()
	}
}

// downFrom reports whether the node was still down, at the time asked for, from this failure.
func (t *telling) downFrom(f *life.Failure) bool {
	switch {
	case t.At < min(cmp.Or(f.Died, f.Time), f.Time):
		return false
	case t.At.Sub(f.Time) < time.Minute: // a boot may be the very line that shows the failure
		return true
	case slices.ContainsFunc(t.turns, func(u turn) bool { return u.endsLife && u.at > f.Time && u.at <= t.At }):
		return false
	case f.Unusable:
		return t.unusable
	}
	return !slices.ContainsFunc(t.own.between(f.Time+1, t.At), func(r *run) bool { return r.last.running })
}

func (t *telling) headline() {
	f := *t.failure
	f.Node, f.Warning = t.who.name, life.NotKnown // the model's part follows in full
	t.line("%s", alert.FailureSentence(f))
	t.line("")
	t.line("When    %s", t.time(f.Time))
	t.line("Line    %s", f.Line)
	if silence := f.Time.Sub(t.onset); silence >= time.Second {
		t.line("Alive   until %s at least; it died at some time in the next %s", t.time(t.onset), span(silence))
	} else if f.LastSign == 0 {
		t.line("Alive   no line shows it running, so it may have died long before")
	}
	if len(t.who.aliases) > 0 {
		t.line("Names   %s, %s", t.who.name, strings.Join(t.who.aliases, ", "))
	}
	for _, o := range t.outages {
		if o.Start <= f.Time && f.Time <= o.End {
			t.line("Outage  %d nodes went down together, so the cause is probably not in this one", o.Nodes())
		}
	}
	t.line("Later   %s", t.comeback())
	t.line("")
}

func (t *telling) comeback() string {
	for _, u := range t.turns {
		if u.what == booted && u.at >= t.onset && u.at > t.born {
			return "it began to boot at " + t.time(u.at)
		}
	}
	if !t.failure.Unusable {
		for _, r := range t.own.between(t.moment+1, t.end) {
			if l := r.first[0]; l.running && l.at > t.moment {
				return "it logged again at " + t.time(l.at)
			}
		}
	}
	return "no boot is logged up to the end of the logs, at " + t.time(t.end)
}

func (t *telling) history() {
	earlier := 0
	for earlier < len(t.failures) && t.failures[earlier].Time < t.moment {
		earlier++
	}
	t.section("Its earlier failures, in logs that begin at %s:", t.time(t.start))
	if earlier == 0 {
		t.line("  None.")
	} else if earlier > 2*mostListed {
		t.line("  There were %d. These are the last:", earlier)
	}
	for _, f := range t.failures[max(0, earlier-2*mostListed):earlier] {
		t.line("  %s  It %s (%s): %s", t.time(f.Time), fate(f), f.Class, f.Line)
	}
	if n := len(t.failures); n > 0 && t.failures[n-1].Time > t.moment {
		t.line("  Its last failure came later, at %s.", t.time(t.failures[n-1].Time))
	}
}

func (t *telling) failed(f life.Failure) string {
	if !f.Unusable && f.LastSign != 0 && f.LastSign < f.Time {
		return fmt.Sprintf("It failed, after a last sign of life at %s: %s", t.time(f.LastSign), f.Line)
	}
	return "It " + fate(f) + ": " + f.Line
}

func fate(f life.Failure) string {
	if f.Unusable {
		return "became unusable"
	}
	return "failed"
}

func (t *telling) line(format string, args ...any) {
	t.text = append(t.text, fmt.Sprintf(format, args...))
}

func (t *telling) section(format string, args ...any) {
	t.line("")
	t.line(format, args...)
}

func (t *telling) local(at stamp.Time) time.Time { return at.UTC().In(t.Zone) }

func (t *telling) time(at stamp.Time) string { return t.local(at).Format(time.DateTime + " MST") }

func span(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f hours", d.Hours())
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
