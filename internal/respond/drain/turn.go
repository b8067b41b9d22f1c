package drain

import (
	"context"
	"slices"
	"time"
)

// turnLength is time enough to poll and drain, between hosts whose clocks agree to a fraction of a second.
const turnLength = 2 * time.Second

// Turns says which of the turns that go round by the clock are this agent's. With none, it is the only agent.
//
// Several agents obey one set of caps by reading them off the scheduler. Near a cap, two could both take the last
// place, so there each acts only in a turn of its own. Where the scheduler cannot tell them, each has a share instead.
type Turns struct {
	Ours  []int32 // numbered from 0
	Total int
}

// SetTurns may be called at any time.
func (d *Drainer) SetTurns(turns Turns) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.turns = turns
}

// awaitTurn reports whether it waited, after which the last poll is stale.
func (d *Drainer) awaitTurn(ctx context.Context) (waited bool) {
	d.mu.Lock()
	turns, room := d.turns, d.stats.Cap-d.stats.DrainedNow
	d.mu.Unlock()
	acts, _ := d.ledger.spent(false)
	if d.settings.DryRun || d.Cluster().OwnDrainsOnly || min(room, d.settings.hourly()-int(acts)) >= turns.mostAgents() || turns.mostAgents() == 1 {
		return false
	}
	select {
	case <-time.After(turns.untilTurn(d.now())):
	case <-ctx.Done():
	}
	return true
}

// mostAgents relies on no agent's having two turns more than another.
func (s Turns) mostAgents() int {
	if len(s.Ours) == 0 {
		return 1
	}
	return 1 + (s.Total-len(s.Ours))/max(len(s.Ours)-1, 1)
}

func (s Turns) untilTurn(now time.Time) time.Duration {
	round := turnLength * time.Duration(s.Total)
	var waits []time.Duration
	for _, turn := range s.Ours {
		waits = append(waits, (turnLength*time.Duration(turn)-time.Duration(now.UnixNano())%round+round)%round)
	}
	return slices.Min(waits)
}
