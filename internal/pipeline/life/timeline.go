// Package life follows each node through failure, shutdown and boot, by the lines' own times.
//
// A node's life is a timeline. Each line that tells of it is filed under its time, and the failures are read off the
// whole, so they do not depend on the order of arrival. A failure is reported as soon as the lines so far show it,
// and corrected if a later arrival changes the story.
package life

import (
	"slices"
	"strings"
	"time"

	"forewarn/internal/base/prefetch"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// Verdict is what a line means for the node that it concerns.
type Verdict uint8

// The verdicts.
const (
	Precursor Verdict = iota // an ordinary line of a running node
	Ignored                  // boot noise, a dying node's trace, a repeated or stale notice
	Failed                   // the node's life ends here, unasked
	Stopping                 // a planned shutdown begins
	Booting                  // a boot begins
)

func (v Verdict) String() string {
	return [...]string{"precursor", "ignored", "failed", "stopping", "booting"}[v]
}

const (
	// lifeSlot is the grain at which a node's ordinary lines are remembered.
	lifeSlot = 2 * time.Minute
	// maxPages is eleven days of a node that never pauses.
	maxPages = 256
	maxMarks = 128
	// maxLine bounds the line that a failure quotes.
	maxLine = 2 << 10
)

// Timeline is one node's life. The zero value is a running node.
type Timeline struct {
	// A running node's ordinary line needs only these, which come first so that they share a cache line.

	runsFrom stamp.Time // no mark is later, and a line from then on is a running node's
	// The line that arrived last, and the last before a pause, make a sign of life exact where lines come in order.
	latest, earlier stamp.Time
	heard           signs
	unsaved         span // of heard

	clues                  clues
	marks                  []mark    // by time
	failures               []Failure // as last reported, by time
	doubted                bool      // the machine may hold doubts about it
	marksSaved, cluesSaved bool
}

// Effect is what a line did to a timeline.
type Effect struct {
	Verdict Verdict
	Changed bool // the timeline should be stored again
	// Unexplained marks a boot with no end before it. It may yet prove to follow a crash.
	Unexplained bool
}

// Spoke takes a line that a node logged about itself. What it does to the node's failures is left in the machine.
func (m *Machine) Spoke(node string, t *Timeline, record *parser.Record) Effect {
	at, rule := record.Time, record.Phrase.Rule
	effect := Effect{Verdict: Ignored}
	if k := kindOf(rule); k != ordinary {
		if effect = m.file(node, t, k, record); k.ends() && k != stuck {
			return effect
		}
	}
	effect.Changed = t.hear(at) || effect.Changed
	runs := at >= t.runsFrom
	if !runs && t.tellMarks(at) {
		m.review(node, t)
		effect.Changed = true
	}
	if effect.Verdict == Ignored && (runs || t.runsAt(at)) {
		if effect.Verdict = Precursor; t.clues.add(at, rule) {
			effect.Changed, t.cluesSaved = true, false
		}
	}
	return effect
}

// Named takes another's notice that names a node.
func (m *Machine) Named(node string, t *Timeline, record *parser.Record) Effect {
	if k := kindOf(record.Phrase.Rule); k != ordinary {
		return m.file(node, t, k, record)
	}
	return Effect{Verdict: Ignored}
}

func (m *Machine) file(node string, t *Timeline, k kind, record *parser.Record) Effect {
	filed := mark{at: record.Time, until: record.Time, kind: k, format: record.Format, tagged: record.App != ""}
	filed.hearsay = k.boots() && !record.Phrase.Rule.NamesSpeaker()
	filed.behind = len(t.marks) > 0 && t.marks[len(t.marks)-1].at > filed.at && filed.at.Sub(t.latest) < boot.blind()
	filed.sign, filed.heard = t.signBefore(filed.at.Add(-k.blind()))
	isFirst := t.insert(filed)
	if isFirst {
		m.note(k, filed.at)
	}
	find := func() *mark {
		i, _ := slices.BinarySearchFunc(t.marks, filed, compareMarks)
		return &t.marks[i]
	}
	if isFirst && (k.ends() && !k.excuses() || k.boots() || k == crashed || k == rebooted || k == recovered) {
		find().evidence = t.evidenceOf(&filed, record, m.quote(record))
	}
	effect := Effect{Verdict: Ignored, Changed: true}
	if unexplained := m.review(node, t); isFirst {
		own := find()
		if effect.Unexplained = slices.Contains(unexplained, own.at); k.boots() && !effect.Unexplained {
			own.evidence = nil // most boots are planned, and a large machine has many
		}
		effect.Verdict = own.verdict
	}
	if effect.Verdict != Ignored {
		t.clues.forget(record.Time)
		t.cluesSaved = false
	}
	if t.trim() {
		m.reviewQuietly(node, t) // what is left may tell of a failure that has been reported
	}
	t.noteRunning()
	return effect
}

// quote copies the line that shows a failure. The nodes of one notice share the copy, and since each
// is stored with it, that of a notice about many loses its middle.
func (m *Machine) quote(record *parser.Record) string {
	const many, kept = 64, 100
	line := record.Message
	if len(record.Subjects) > many && len(line) > 3*kept {
		line = strings.ToValidUTF8(line[:kept]+"..."+line[len(line)-kept:], "")
	}
	if line = line[:min(len(line), maxLine)]; line != m.quoted {
		m.quoted = strings.Clone(line)
	}
	return m.quoted
}

func (t *Timeline) evidenceOf(m *mark, record *parser.Record, line string) *evidence {
	rule := record.Phrase.Rule
	e := &evidence{
		line: line, phrase: record.Phrase.ID, offset: record.Offset,
		class: rule.Class, delay: rule.Delay,
	}
	if m.kind.boots() {
		e.delay = bootDelay
	}
	// A part's class stays its rule's, by which its recovery is known.
	if m.kind != crashed && m.kind != recovered && (m.kind != broken || rule.Class != catalog.Hardware) {
		e.class = t.clues.classify(max(m.sign, m.at.Add(-e.delay)), rule)
	}
	return e
}

// hear takes a sign of life, and reports whether it begins a page.
func (t *Timeline) hear(at stamp.Time) (newPage bool) {
	if at >= t.latest.Add(boot.blind()) {
		t.earlier = t.latest
	}
	t.latest = at
	own := pageOf(slotOf(at, lifeSlot))
	fresh, newPage := t.heard.add(own)
	if fresh {
		t.unsaved.include(own.first)
	}
	return newPage
}

// tellMarks reports whether a sign of life is news to any mark, as a late line can be.
func (t *Timeline) tellMarks(at stamp.Time) (news bool) {
	for i := len(t.marks) - 1; i >= 0 && t.marks[i].at > at; i-- {
		m := &t.marks[i]
		end := m.at.Add(-m.kind.blind())
		if at >= end {
			continue
		}
		before := *m
		m.sign = max(m.sign, at)
		if s := slotOf(at, lifeSlot); s < slotOf(end, lifeSlot) && s != m.heard[0] {
			m.heard = [2]slot{max(m.heard[0], s), max(m.heard[1], min(m.heard[0], s))}
		}
		news = news || *m != before
	}
	return news
}

// signBefore returns the last time before another at which the node is known to have run, and its last two slots.
func (t *Timeline) signBefore(end stamp.Time) (sign stamp.Time, heard [2]slot) {
	heard = [2]slot{noSlot, noSlot}
	for s := range t.heard.before(slotOf(end, lifeSlot)) {
		if heard[0] != noSlot {
			heard[1] = s
			break
		}
		heard[0], sign = s, s.start(lifeSlot)
	}
	known := func(at stamp.Time) {
		if at < end {
			sign = max(sign, at)
		}
	}
	known(t.latest)
	known(t.earlier)
	if before := t.standing(end); before != nil {
		known(before.sign)
	}
	return sign, heard
}

// trim bounds the marks. Those that changed nothing go first, since a service may restart all day.
// It reports whether the beginning of the story had to go.
func (t *Timeline) trim() (cut bool) {
	const mostIdle = 4
	idle := func(m mark) bool { return m.idle }
	count := 0
	for _, m := range t.marks {
		if idle(m) {
			count++
		}
	}
	if count > mostIdle {
		i := slices.IndexFunc(t.marks, idle)
		t.marks = slices.Delete(t.marks, i, i+1)
	}
	if len(t.marks) <= maxMarks {
		return false
	}
	// A dead node may be reported every hour for a month. The repeats become one, and the first stays.
	for i := 2; i < len(t.marks); i++ {
		if a, b := &t.marks[i-1], t.marks[i]; a.kind == b.kind && a.kind != stuck && a.verdict == Ignored && b.verdict == Ignored {
			a.until = b.until
			t.marks = slices.Delete(t.marks, i, i+1)
			return false
		}
	}
	t.drop(maxMarks / 4)
	return true
}

// drop forgets the first marks, and their failures.
func (t *Timeline) drop(count int) {
	t.marks = slices.Clone(t.marks[count:])
	t.marks[0].sign, t.marks[0].heard = 0, [2]slot{noSlot, noSlot}
	from := t.marks[0].at
	t.failures = slices.Clip(slices.DeleteFunc(t.failures, func(f Failure) bool { return f.Time < from }))
}

// Size is roughly the bytes that Forget could free.
func (t *Timeline) Size() int { return 8*cap(t.heard.slots) + 64*cap(t.marks) + 256*len(t.failures) }

// Forget drops what is older than a time, but for the life that the node was then in.
func (t *Timeline) Forget(before stamp.Time) {
	const kept = 2 // pages that a later mark takes its sign of life from
	if i, _ := t.heard.find(pageOf(slotOf(before, lifeSlot)).first); i > kept {
		t.heard.slots = slices.Clone(t.heard.slots[i-kept:])
	}
	for i := len(t.marks) - 1; i > 1 || i == 1 && t.marks[0].kind != planned; i-- {
		shown := slices.ContainsFunc(t.failures, func(f Failure) bool { return f.Time == t.marks[i].at })
		// Whether a repair worked shows only in the boot after it.
		if boot := t.marks[i]; boot.at < before && boot.verdict == Booting && !shown && t.marks[i-1].phase != unusable {
			if boot.evidence == nil || t.marks[i-1].phase >= stopped {
				// This stands for the end that is dropped, lest word of a reboot make a new failure of it.
				i--
				t.marks[i] = mark{at: boot.at, until: boot.at, since: boot.at, kind: planned, phase: stopped, verdict: Stopping}
			}
			t.drop(i)
			return
		}
	}
}

// Excuse says that a failure is already on record under another name of the same node.
func (m *Machine) Excuse(t *Timeline, f Failure) {
	t.insert(mark{at: f.Time, until: f.Time, kind: twin, heard: [2]slot{noSlot, noSlot}})
	m.reviewQuietly(f.Node, t)
}

// Merge makes one timeline of two that have turned out to be one node's. It reports nothing anew.
func (m *Machine) Merge(node string, t, other *Timeline) {
	for _, p := range other.heard.slots {
		t.heard.add(p)
		t.unsaved.include(p.first)
	}
	for _, filed := range other.marks {
		t.insert(filed)
	}
	t.marks = slices.DeleteFunc(t.marks, func(filed mark) bool { return filed.kind == twin })
	*other = Timeline{}
	m.reviewQuietly(node, t)
}

// PrefetchLatest asks for the memory that a line in time order is filed in.
func (t *Timeline) PrefetchLatest() { prefetch.Last(t.heard.slots) }

// Failures returns those that the timeline still holds, in time order. They are valid until it takes another line.
func (t *Timeline) Failures() []Failure { return t.failures }

// Convict takes another's word that the boot at a time followed a crash.
func (m *Machine) Convict(node string, t *Timeline, record *parser.Record) {
	if record.Phrase != nil && kindOf(record.Phrase.Rule) >= firmware {
		m.file(node, t, rebooted, record)
	}
}
