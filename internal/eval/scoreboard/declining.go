package scoreboard

import (
	"slices"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline/alert"
	"forewarn/parser/stamp"
)

// DecliningScore is how the declining alerts have turned out. It stands apart, since training's figures are of imminent alerts.
type DecliningScore struct {
	Right int `json:"right"`
	Wrong int `json:"wrong"`
}

// Judged is how many alerts Precision rests on.
func (d DecliningScore) Judged() int { return d.Right + d.Wrong }

// Precision is the share of those that were right.
func (d DecliningScore) Precision() float64 { return eval.Share(float64(d.Right), float64(d.Judged())) }

// endedDecline is a declining alert that is over, and that a verdict or a late line may still change.
type endedDecline struct {
	ID    string      `json:"id"`
	Node  string      `json:"node"`
	State alert.State `json:"state"`
	Ended stamp.Time  `json:"ended"`
}

// addDeclines takes those of earlier models too: they last for days, and learning hands on the network that raises them.
func (s *score) addDeclines(alerts []alert.Alert) {
	for i := range alerts {
		a := &alerts[i]
		if a.State == alert.Firing {
			continue
		}
		s.declines = slices.DeleteFunc(s.declines, func(was endedDecline) bool { return was.ID == a.ID })
		s.declines = append(s.declines, endedDecline{a.ID, a.Node, a.State, a.Changed})
	}
	if old := len(s.declines) - maxOpen; old > 0 {
		s.closed.Declining.count(s.declines[:old], &s.verdicts)
		s.declines = slices.Delete(s.declines, 0, old)
	}
}

func (d *DecliningScore) count(alerts []endedDecline, said *verdicts) {
	for _, a := range alerts {
		switch v := said.onAlert[a.ID]; {
		case v != nil && v.Kind == orders.Wrong, v == nil && a.State == alert.Expired:
			d.Wrong++
		case a.State == alert.Confirmed && said.planned.Cover(a.Node, a.Ended): // that was no failure
		case v != nil, a.State == alert.Confirmed:
			d.Right++
		}
	}
}
