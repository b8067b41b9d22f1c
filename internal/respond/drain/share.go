package drain

import (
	"fmt"

	"forewarn/internal/respond/scheduler"
)

// share is an agent's part of each cap. Agents that cannot count each other's drains divide the caps as they do the turns.
type share struct{ held, total int }

func shareOf(turns Turns, cluster *scheduler.Cluster) share {
	if !cluster.OwnDrainsOnly || turns.Total == 0 {
		return share{1, 1}
	}
	return share{len(turns.Ours), turns.Total}
}

func (d *Drainer) share(cluster *scheduler.Cluster) share {
	d.mu.Lock()
	defer d.mu.Unlock()
	return shareOf(d.turns, cluster)
}

// of rounds down, so that the agents' parts never add up to more than the whole.
func (s share) of(limit int) int { return limit/s.total*s.held + limit%s.total*s.held/s.total }

// explain ends a sentence about a cap.
func (s share) explain(limit int) string {
	if s.held == s.total {
		return ""
	}
	return fmt.Sprintf("; this agent's share of it is %d, for %d of %d partitions", s.of(limit), s.held, s.total)
}
