package life

import "forewarn/parser/stamp"

// Condition is how a node stands, in a word for people.
type Condition string

// The conditions.
const (
	Up       Condition = "up"
	Starting Condition = "booting"
	Off      Condition = "stopped" // it was asked to
	Down     Condition = "failed"
)

// standing returns the last mark up to a time, or nil.
func (t *Timeline) standing(at stamp.Time) *mark {
	for i := len(t.marks) - 1; i >= 0; i-- {
		if t.marks[i].at <= at {
			return &t.marks[i]
		}
	}
	return nil
}

// runsAt reports whether a line of the node's at this time is that of a running node.
func (t *Timeline) runsAt(at stamp.Time) bool {
	switch m := t.standing(at); {
	case m == nil || at >= m.runsFrom():
		return true
	case m.phase == booted || m.phase == unusable:
		return false
	default:
		_, heard := t.signBefore(at)
		return showsReturn(m.since, at, heard[0])
	}
}

// runsFrom returns the time from which any one line shows that the node runs, if no other mark comes first.
func (m *mark) runsFrom() stamp.Time {
	switch m.phase {
	case running:
		return m.at
	case booted:
		return m.since.Add(bootQuiet)
	case unusable:
		return m.since.Add(presumedBack)
	default:
		return m.since.Add(longGone)
	}
}

// noteRunning must follow any change to the last mark.
func (t *Timeline) noteRunning() {
	if t.runsFrom = 0; len(t.marks) > 0 {
		last := &t.marks[len(t.marks)-1]
		t.runsFrom = max(last.at, last.runsFrom())
	}
}

// Condition returns how the node stands at a time, as far as its logs have shown.
func (t *Timeline) Condition(at stamp.Time) Condition {
	m := t.standing(at)
	switch {
	case m == nil || m.phase == running || m.phase == reported && at.Sub(m.since) >= presumedBack:
		return Up
	case m.phase == booted && t.runsAt(at):
		return Up
	case m.phase == booted:
		return Starting
	}
	if sign, _ := t.signBefore(at + 1); sign > m.since && t.runsAt(sign) {
		return Up
	}
	if m.phase == stopped {
		return Off
	}
	return Down
}

// Began returns the time of the line that began the latest boot, shutdown or failure up to a time.
func (t *Timeline) Began(at stamp.Time) (began stamp.Time) {
	for _, m := range t.marks {
		if m.at <= at && (m.verdict != Ignored || began == 0) {
			began = m.at
		}
	}
	return began
}
