package life

import (
	"slices"
	"time"

	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Machine is what all nodes' lines together say about any one node's: whether a shutdown would have been seen.
// It also collects the changes to every node's failures. The zero value is ready.
type Machine struct {
	// sets holds the minutes in which each format had lines, and then the sets named below.
	sets [maintenanceMinutes + 1]tracked

	stoppingAt slot // the minute of the latest shutdown
	stopping   int  // and how many nodes began theirs in it

	doubts  []doubt
	changes []Change
	quoted  string // the last line that was kept as evidence

	// Every mark has its whole timeline reviewed, so a review allocates only for what has changed.
	told   []told
	before []Failure
}

const (
	shutdownHours = 256 + iota
	bootHours
	maintenanceMinutes // in which many nodes were shut down
)

// maxMachinePages is two years of a feed that never pauses.
const maxMachinePages = 1 << 15

// tracked is a set that knows which part of it is new.
type tracked struct {
	slots
	latest              slot // the last to be added
	unsaved, unreviewed span
}

// span is a range of slots. The zero value is empty.
type span struct{ first, end slot }

func (r *span) include(s slot) {
	if r.end == 0 {
		r.first = s
	}
	r.first, r.end = min(r.first, s), max(r.end, s+1)
}

func (t *tracked) note(s slot) {
	if s != t.latest {
		t.move(s)
	}
}

func (t *tracked) move(s slot) {
	if fresh, _ := t.add(pageOf(s), maxMachinePages); fresh {
		t.unsaved.include(s)
		t.unreviewed.include(s)
	}
	t.latest = s
}

// doubt is a boot that would show a crash, if more were known of the time before it.
type doubt struct {
	node     string
	timeline *Timeline
	format   parser.Format
	from, to stamp.Time
}

const maxDoubts = 1 << 12

// Change is a failure that is new, or a correction of one that was reported.
type Change struct {
	Was *Failure // nil for a new one
	Now *Failure // nil if it was no failure after all
}

// Hear takes every dated line.
func (m *Machine) Hear(record *parser.Record) {
	m.sets[record.Format].note(slotOf(record.Time, time.Minute))
}

func (m *Machine) note(k kind, at stamp.Time) {
	switch {
	case k == shutdown:
		m.sets[shutdownHours].note(slotOf(at, time.Hour))
		if minute := slotOf(at, time.Minute); minute != m.stoppingAt {
			m.stoppingAt, m.stopping = minute, 0
		}
		if m.stopping++; m.stopping >= maintenanceNodes {
			m.sets[maintenanceMinutes].note(m.stoppingAt)
		}
	case k.boots():
		m.sets[bootHours].note(slotOf(at, time.Hour))
	}
}

const (
	// A site logs its shutdowns if in so many hours there was one for every so many boots.
	// Counting hours makes one event of a whole machine's reboot.
	habitHours, bootsPerShutdown = 90 * 24, 16
	// foresightHours lets the first shutdown in the logs speak for the boots just before it.
	foresightHours = 24
	// So many shutdowns in a minute are a maintenance, which may last so long.
	maintenanceNodes, longestMaintenance = 10, 24 * time.Hour
)

func (m *Machine) logsShutdowns(at stamp.Time) bool {
	hour := slotOf(at, time.Hour)
	shutdowns := m.sets[shutdownHours].count(hour-habitHours, hour+min(foresightHours, lastSlot-hour)+1)
	return shutdowns > 0 && shutdowns*bootsPerShutdown >= m.sets[bootHours].count(hour-habitHours, hour)
}

// hadMaintenance reports whether many nodes were shut down between two times. Some of their lines are then often lost.
func (m *Machine) hadMaintenance(from, to stamp.Time) bool {
	return m.sets[maintenanceMinutes].count(slotOf(max(from, to.Add(-longestMaintenance)), time.Minute), slotOf(to, time.Minute)) > 0
}

// hadGap reports whether a feed was silent for much longer than is its habit, at some time between two others.
func (m *Machine) hadGap(format parser.Format, from, to stamp.Time) bool {
	first, later := slotOf(from, time.Minute), slotOf(to, time.Minute)
	allowed := m.longestPause(format, first)
	for minute := range m.sets[format].before(later) {
		if minute < first || later-minute > allowed {
			break
		}
		later = minute
	}
	return later-first > allowed
}

// longestPause returns the minutes for which a feed may be silent, by its pauses up to a minute.
func (m *Machine) longestPause(format parser.Format, last slot) slot {
	const (
		sampled, enough   = 256, 64
		least, whileYoung = 5, 30
		ignored           = 7 // the longest pauses may themselves be gaps
	)
	var longest [ignored + 1]slot
	count := 0
	for minute := range m.sets[format].before(last) {
		if pause := last - minute; pause > longest[0] {
			longest[0] = min(pause, lastSlot/3)
			slices.Sort(longest[:])
		}
		if last, count = minute, count+1; count == sampled {
			break
		}
	}
	if count < enough {
		return max(3*longest[0], whileYoung)
	}
	return max(3*longest[0], least)
}

// Reconsider looks again at the boots that lines from other nodes may have shed light on.
func (m *Machine) Reconsider() {
	var due []doubt
	for _, d := range m.doubts {
		if m.sheds(shutdownHours, slotOf(d.to, time.Hour)-habitHours, slotOf(d.to, time.Hour), foresightHours) ||
			m.sheds(int(d.format), slotOf(d.from, time.Minute), slotOf(d.to, time.Minute), 0) {
			due = append(due, d)
		}
	}
	for i := range m.sets {
		m.sets[i].unreviewed = span{}
	}
	for _, d := range due {
		m.review(d.node, d.timeline)
	}
}

func (m *Machine) sheds(set int, first, last, beyond slot) bool {
	fresh := m.sets[set].unreviewed
	return fresh.end > max(first, 0) && fresh.first-beyond <= last
}

// review reads a timeline from its start, and records how its failures differ from those reported.
// It returns the times of the boots that no end came before.
func (m *Machine) review(node string, t *Timeline) (unexplained []stamp.Time) {
	t.marksSaved = false // whatever changes a mark has it reviewed
	s := story{machine: m, timeline: t, failures: m.told[:0]}
	for i := range t.marks {
		filed := &t.marks[i]
		filed.idle = false
		filed.verdict = s.read(filed)
		filed.phase, filed.since = s.phase, s.since
	}
	t.noteRunning()
	m.keepDoubts(node, t, s.doubts)

	m.told, m.before = s.failures, append(m.before[:0], t.failures...)
	before := m.before
	t.failures = t.failures[:0]
	for _, now := range s.failures {
		now.Node = node
		var was *Failure
		for ; len(before) > 0 && before[0].Time <= now.until; before = before[1:] {
			if was == nil && before[0].Time >= now.Time {
				was = &before[0]
			} else {
				m.changes = append(m.changes, Change{Was: new(before[0])})
			}
		}
		if t.failures = append(t.failures, now.Failure); was == nil {
			m.changes = append(m.changes, Change{Now: new(now.Failure)})
		} else if !was.sameAs(&now.Failure) {
			m.changes = append(m.changes, Change{new(*was), new(now.Failure)})
		}
	}
	for i := range before {
		m.changes = append(m.changes, Change{Was: new(before[i])})
	}
	return s.boots
}

func (m *Machine) reviewQuietly(node string, t *Timeline) {
	count := len(m.changes)
	m.review(node, t)
	m.changes = m.changes[:count]
}

func (m *Machine) keepDoubts(node string, t *Timeline, doubts []doubt) {
	if t.doubted {
		m.doubts = slices.DeleteFunc(m.doubts, func(d doubt) bool { return d.timeline == t })
	}
	if t.doubted = len(doubts) > 0; len(m.doubts) >= maxDoubts {
		m.doubts = slices.Delete(m.doubts, 0, maxDoubts/2)
	}
	for _, d := range doubts {
		d.node, d.timeline = node, t
		m.doubts = append(m.doubts, d)
	}
}

// HasChanges reports whether TakeChanges would return any.
func (m *Machine) HasChanges() bool { return len(m.changes) > 0 }

// TakeChanges returns what has changed since its last call. That is valid until the machine takes another line.
func (m *Machine) TakeChanges() []Change {
	changes := m.changes
	m.changes = m.changes[:0]
	return changes
}
