package drain

import (
	"fmt"
	"math"
	"strings"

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

// ofHourly leaves each agent one act an hour unless the site has set the limit. The other caps still bound the total.
func (s share) ofHourly(settings *Settings) int {
	part := s.of(settings.hourly())
	if settings.MaxPerHour == nil && s.held > 0 {
		return max(part, 1)
	}
	return part
}

// lacks names the settings to raise, if dividing them leaves an agent with this share nothing to drain.
func (s share) lacks(settings *Settings, machine int) string {
	if !settings.Drains() || s.held == 0 || settings.hourly() == 0 || settings.Cap(machine) == 0 {
		return ""
	}
	least := (s.total + s.held - 1) / s.held
	var raise []string
	if s.ofHourly(settings) == 0 {
		raise = append(raise, fmt.Sprintf("max_per_hour to %d", least))
	}
	if settings.maxNodes() < uint(least) {
		raise = append(raise, fmt.Sprintf("max_nodes to %d", least))
	}
	if settings.percentCap(machine) < uint(least) {
		raise = append(raise, fmt.Sprintf("max_percent to %v", min(math.Floor(1000*float64(least)/float64(machine)+1)/10, 100)))
	}
	return strings.Join(raise, " and ")
}

// shortfall says why an agent with this share can drain nothing, or returns "".
func (s share) shortfall(settings *Settings, machine int) string {
	if raise := s.lacks(settings, machine); raise != "" {
		return s.drainsNothing(raise)
	}
	return ""
}

func (s share) drainsNothing(raise string) string {
	return fmt.Sprintf("an agent with only %d of the topic's %d partitions can drain nothing, since its share of a cap rounds to 0: raise %s", s.held, s.total, raise)
}

// Shortfall describes the largest share of a topic's partitions with which an agent can drain nothing, or returns "".
// Its cure holds for any number of agents.
func (s *Settings) Shortfall(machine, partitions int) string {
	for held := partitions - 1; held > 0; held-- {
		if part := (share{held, partitions}); part.lacks(s, machine) != "" {
			return part.drainsNothing(share{1, partitions}.lacks(s, machine))
		}
	}
	return ""
}

// explain ends a sentence about a cap, of which this agent has part.
func (s share) explain(part int) string {
	if s.held == 0 {
		return "; this agent holds no partition, so it has no share"
	}
	if s.held == s.total {
		return ""
	}
	return fmt.Sprintf("; this agent's share of it is %d, for %d of %d partitions", part, s.held, s.total)
}
