package status

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/history"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/service"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// timeline is the answer of /api/v1/node.
type timeline struct {
	nodeState
	NID       *int            `json:"nid"`
	Alert     *openAlert      `json:"alert"`
	Declining *decliningAlert `json:"declining_alert"`
	Entries   []entry         `json:"timeline"` // newest first
}

// entry is something that happened to a node.
type entry struct {
	Key     string    `json:"key"`  // stays the same while the entry changes
	Time    time.Time `json:"time"` // of a repeated line, the latest
	Node    string    `json:"node"`
	Kind    string    `json:"kind"` // line, failed, or an alert's state
	Message string    `json:"message"`

	Count     int           `json:"count,omitempty"`     // of a line
	First     time.Time     `json:"first_time,omitzero"` // of a repeated line
	AlertID   string        `json:"alert_id,omitempty"`
	Unwarned  bool          `json:"unwarned,omitempty"` // of a failure that is known to have had no alert
	Class     catalog.Class `json:"failure_class,omitempty"`
	Predicted bool          `json:"predicted,omitempty"`        // of a failure
	Declining bool          `json:"declining,omitempty"`        // of an alert, or of a failure that only such an alert foretold
	LastSign  time.Time     `json:"last_sign_of_life,omitzero"` // of a failure
	Evidence  []evidence    `json:"evidence,omitempty"`         // of a firing alert, most telling first
}

type evidence struct {
	Time         time.Time `json:"time"`
	Message      string    `json:"message"`
	Count        int       `json:"count"`
	Contribution float32   `json:"contribution"`
}

func (r *reader) timeline(name string) (*timeline, error) {
	node, err := ask(r, func() *pipeline.NodeDetail { return r.find(name) })
	if node == nil {
		return nil, err
	}
	o, err := r.overview()
	if err != nil {
		return nil, err
	}
	t := &timeline{nodeState: nodeState{node.Name, node.Condition, node.Outlook.Risk, node.Alert != nil}, Entries: []entry{}}
	if node.NID >= 0 {
		t.NID = &node.NID
	}
	t.Entries = append(t.Entries, linesOf(node, o.LastLines)...)
	for _, failure := range o.Failures {
		if slices.Contains(node.Names, failure.Node) {
			t.Entries = append(t.Entries, failed(failure))
		}
	}
	for _, a := range o.Ended {
		if slices.Contains(node.Names, a.Node) && !isAmong(&a, node.Alert, node.DecliningAlert) { // it may have ended between the two questions
			t.Entries = append(t.Entries, fired(a), ended(a))
		}
	}
	if node.Alert != nil {
		t.Alert, t.Entries = new(openAlertOf(node.Alert, node.NodeView)), append(t.Entries, fired(*node.Alert))
	}
	if a := node.DecliningAlert; a != nil {
		t.Declining, t.Entries = new(decliningAlertOf(a, node.NodeView)), append(t.Entries, fired(*a))
	}
	newestFirst(t.Entries)
	return t, nil
}

func isAmong(a *alert.Alert, others ...*alert.Alert) bool {
	return slices.ContainsFunc(others, func(b *alert.Alert) bool { return b != nil && b.ID == a.ID && b.Kind == a.Kind })
}

var looseNID = regexp.MustCompile(`^(?i:nid)?\s*0*(\d{1,9})$`)

// find also takes a nid as people write it: 342, nid 342 or nid342.
func (r *reader) find(name string) *pipeline.NodeDetail {
	name = strings.TrimSpace(name)
	node := r.source.Node(name)
	if nid := looseNID.FindStringSubmatch(name); nid != nil {
		for digits := 1; node == nil && digits <= 8; digits++ {
			node = r.source.Node(fmt.Sprintf("nid%0*s", digits, nid[1]))
		}
	}
	return node
}

// linesOf gives what the model reads of a node, and what it had read before the node's failures.
func linesOf(node *pipeline.NodeDetail, before []pipeline.LastLines) (entries []entry) {
	var quotes []history.Quote
	for _, last := range before {
		if slices.Contains(node.Names, last.Node) {
			quotes = append(quotes, last.Lines...)
		}
	}
	listed := map[string]bool{} // the node may have failed between the two questions
	for _, q := range append(quotes, node.Lines...) {
		e := entry{Key: fmt.Sprintf("line %v %d", q.Phrase, q.First), Time: q.Last.UTC(), Node: node.Name, Kind: "line", Message: q.Text, Count: q.Lines}
		if q.Lines > 1 {
			e.First = q.First.UTC()
		}
		if !listed[e.Key] {
			listed[e.Key], entries = true, append(entries, e)
		}
	}
	return entries
}

// recentOf tells how the latest alerts ended, and of the latest failures that had none.
func recentOf(o *service.Overview) []entry {
	entries := []entry{}
	// The failure that confirms a declining alert has a row of its own.
	over := slices.DeleteFunc(slices.Clone(o.Ended[max(len(o.Ended)-2*maxRecent, 0):]), func(a alert.Alert) bool {
		return a.Kind == alert.Declining && a.State == alert.Confirmed
	})
	for _, a := range over {
		entries = append(entries, ended(a))
	}
	unpredicted := slices.DeleteFunc(slices.Clone(o.Failures), func(f life.Failure) bool { return f.Warning == life.Predicted })
	for _, failure := range unpredicted[max(len(unpredicted)-maxRecent, 0):] {
		entries = append(entries, failed(failure))
	}
	newestFirst(entries)
	return entries[:min(len(entries), maxRecent)]
}

// newestFirst puts the later of two entries with one time first, as an alert follows the line that raised it.
func newestFirst(entries []entry) {
	slices.SortStableFunc(entries, func(a, b entry) int { return a.Time.Compare(b.Time) })
	slices.Reverse(entries)
}

func fired(a alert.Alert) entry {
	a.State = alert.Firing
	e := alertEntry(&a, a.Raised)
	for _, line := range a.Evidence {
		e.Evidence = append(e.Evidence, evidence{line.Time.UTC(), line.Message, line.Count, line.Contribution})
	}
	return e
}

func ended(a alert.Alert) entry { return alertEntry(&a, a.Changed) }

func alertEntry(a *alert.Alert, at stamp.Time) entry {
	return entry{
		Key: fmt.Sprint(a.Kind, " ", a.State, " ", a.ID), Time: at.UTC(), Node: a.Node, Kind: string(a.State), Message: a.Sentence(),
		AlertID: a.ID, Class: a.Prediction.Class, Declining: a.Kind == alert.Declining,
	}
}

func failed(f life.Failure) entry {
	e := entry{
		Key: fmt.Sprintf("failed %s %d", f.Node, f.Time), Time: f.Time.UTC(), Node: f.Node, Kind: "failed", Message: f.Line,
		Class: f.Class, Predicted: f.Warning == life.Predicted, Unwarned: f.Warning == life.Unpredicted,
	}
	if e.Declining = f.Warning == life.Declined; f.LastSign != 0 {
		e.LastSign = f.LastSign.UTC()
	}
	return e
}
