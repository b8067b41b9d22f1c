package orders

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// maxVerdicts is how many are kept. The oldest gives way.
const maxVerdicts = 1000

// Kind is what a verdict says.
type Kind string

const (
	Right   Kind = "right"   // the alert's node was failing, even if the logs show no failure
	Wrong   Kind = "wrong"   // the alert was a false alarm, even if a failure followed
	Planned Kind = "planned" // what looks like a failure in the window is none
)

// Verdict is an administrator's word on an alert, a failure or a window of time.
// An alert's has the alert's id, and its node from when it was raised until its deadline.
type Verdict struct {
	ID   string `json:"id"`
	Kind Kind   `json:"verdict"`
	Window
	Expected time.Time `json:"expected,omitzero"` // when the alert said that the node would fail
	Failure  time.Time `json:"failure,omitzero"`  // in the logs: the one that was planned, or that followed the alert
	// Declining marks one on a declining alert. It adds no failure, since such an alert gives no time to date one by.
	Declining bool `json:"declining,omitempty"`
	Signature
}

// OnAlert returns an unsigned verdict.
func OnAlert(kind Kind, a *alert.Alert) (Verdict, error) {
	window, err := NewWindow([]string{a.Node}, a.Raised.UTC(), a.Deadline.UTC())
	if a.Kind == alert.Declining {
		return Verdict{ID: a.ID, Kind: kind, Window: window, Declining: true}, err
	}
	lead := min(max(time.Duration(a.Prediction.Lead)*time.Second, eval.MinLead), a.Deadline.Sub(a.Raised))
	return Verdict{ID: a.ID, Kind: kind, Window: window, Expected: a.Raised.Add(lead).UTC()}, err
}

// OnFailure returns an unsigned verdict that it was planned. Like a reset among the exclusions, that covers its notices too.
func OnFailure(node string, at stamp.Time, aliases []string) (Verdict, error) {
	window, err := NewWindow([]string{node}, at.Add(-life.NoticeDelay).UTC(), at.Add(life.NoticeDelay).UTC(), aliases...)
	return Verdict{ID: "planned-" + alert.NewID(node, at)[:8], Kind: Planned, Window: window, Failure: at.UTC()}, err
}

func (v *Verdict) parse() error {
	if len(v.Nodes) == 0 || v.Until.IsZero() || !slices.Contains([]Kind{Right, Wrong, Planned}, v.Kind) {
		return fmt.Errorf("the verdict %.40q is not whole", v.ID)
	}
	return v.Window.parse()
}

// Node is the node of a verdict on an alert or a failure.
func (v *Verdict) Node() string { return v.Nodes[0] }

// Subject says in words what the verdict is on.
func (v *Verdict) Subject() string {
	switch {
	case v.Declining:
		return "the declining alert on " + v.Node() + " of " + InWords(v.From)
	case v.Kind != Planned:
		return "the alert on " + v.Node() + " of " + InWords(v.From)
	case !v.Failure.IsZero():
		return "the failure of " + v.Node() + " at " + InWords(v.Failure)
	}
	return "any reboot of " + v.inWords()
}

// Reach is until when a failure in the logs is the one that an alert foretold, if it was right.
func (v *Verdict) Reach() stamp.Time {
	if v.Declining {
		return stamp.Of(v.Until)
	}
	return max(stamp.Of(v.Until), stamp.Of(v.Expected.Add(operators.TicketSlack)))
}

// Judge adds a verdict, in place of any with its id.
func (b *Book) Judge(v Verdict) (string, error) {
	return b.change(v.Signature, func(s *State) (string, error) {
		s.Verdicts = slices.DeleteFunc(s.Verdicts, func(old Verdict) bool { return old.ID == v.ID })
		if len(s.Verdicts) >= maxVerdicts {
			oldest := slices.IndexFunc(s.Verdicts, func(old Verdict) bool { return old.Over(v.At) })
			if oldest < 0 {
				return "", fmt.Errorf("%w for more than %d verdicts on times to come: withdraw some", ErrFull, maxVerdicts)
			}
			s.Verdicts = slices.Delete(s.Verdicts, oldest, oldest+1)
		}
		s.Verdicts = append(s.Verdicts, v)
		return fmt.Sprintf("marked %s as %s", v.Subject(), v.Kind), nil
	})
}

// Withdraw takes a verdict back.
func (b *Book) Withdraw(id string, signed Signature) (string, error) {
	return b.change(signed, func(s *State) (string, error) {
		i := slices.IndexFunc(s.Verdicts, func(v Verdict) bool { return v.ID == id })
		if i < 0 {
			return "", fmt.Errorf("%w: no verdict has the id %.40q", ErrUnknown, id)
		}
		what := "withdrew the verdict on " + s.Verdicts[i].Subject()
		s.Verdicts = slices.Delete(s.Verdicts, i, i+1)
		return what, nil
	})
}

// NoteFailures gives each verdict on an alert the failure that followed it, which the logs may show only later.
// failures is called only if there is a verdict.
func (b *Book) NoteFailures(failures func() eval.Failures) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	next, changed := *b.State(), false
	if len(next.Verdicts) == 0 {
		return nil
	}
	found := failures()
	next.Verdicts = slices.Clone(next.Verdicts)
	for i := range next.Verdicts {
		v := &next.Verdicts[i]
		if v.Kind == Planned {
			continue
		}
		var at time.Time
		if f := found.After(v.Node(), stamp.Of(v.From)); f != nil && f.Time <= v.Reach() {
			at = f.Time.UTC()
		}
		v.Failure, changed = at, changed || !at.Equal(v.Failure)
	}
	if !changed {
		return nil
	}
	return b.store(&next)
}

// Verdicts are in the order in which they were given.
type Verdicts []Verdict

// Of returns those of one kind.
func (all Verdicts) Of(kind Kind) Verdicts {
	return slices.DeleteFunc(slices.Clone(all), func(v Verdict) bool { return v.Kind != kind })
}

// Cover reports whether any has a node in its window at a time.
func (all Verdicts) Cover(node string, at stamp.Time) bool {
	names, when := []string{node}, at.UTC()
	for i := range all {
		// The failure of a blade's controller is its own, although as a pattern its name stands for the whole blade.
		if v := &all[i]; v.Covers(names, when) && (v.Failure.IsZero() || node == v.Node() || slices.Contains(v.Also, node)) {
			return true
		}
	}
	return false
}

// Unlogged returns, by time, the failures that only the verdicts know of. Each is dated as its alert expected.
func (all Verdicts) Unlogged() (failures []life.Failure) {
	planned := all.Of(Planned)
	for _, v := range all.Of(Right) {
		if at := stamp.Of(v.Expected); v.Failure.IsZero() && !v.Declining && !planned.Cover(v.Node(), at) {
			failures = append(failures, life.Failure{Node: v.Node(), Time: at, LastSign: at, Died: at, Class: catalog.Unclassified})
		}
	}
	slices.SortStableFunc(failures, func(a, b life.Failure) int { return cmp.Compare(a.Time, b.Time) })
	return failures
}
