package control

import (
	"slices"

	"forewarn/internal/orders"
	"forewarn/internal/respond"
	"forewarn/internal/service"
	"forewarn/internal/status/monitor"
)

// Steering is the orders in force, newest first.
type Steering struct {
	Asker    string          `json:"asker"`
	MaySteer bool            `json:"may_steer"`
	Acting   respond.Acting  `json:"acting"`
	Silences []Silence       `json:"silences"` // those that are not over
	Verdicts orders.Verdicts `json:"verdicts"`
	Changes  []orders.Change `json:"changes"`
}

// Silence is one that an operator gave, or that comes from the configuration or the scheduler.
type Silence struct {
	Origin string `json:"origin"`
	orders.Silence
}

func steeringOf(c *service.Controls, asker monitor.Asker) Steering {
	state := c.Orders.State()
	s := Steering{
		Asker: asker.Name, MaySteer: asker.Administrator, Acting: c.Responder.Acting(),
		Silences: []Silence{}, Verdicts: newestFirst(state.Verdicts), Changes: newestFirst(state.Changes),
	}
	for i := range s.Verdicts {
		s.Verdicts[i].Also = nil // it may be long, and pages ask often
	}
	list := func(origin string, silences []orders.Silence) {
		for _, silence := range silences {
			if !silence.Over(c.Now()) {
				s.Silences = append(s.Silences, Silence{origin, silence})
			}
		}
	}
	configured, reserved := c.Responder.Silences()
	list("operator", newestFirst(state.Silences))
	list("configuration", configured)
	list("scheduler", reserved)
	return s
}

func newestFirst[T any](items []T) []T {
	reversed := append([]T{}, items...)
	slices.Reverse(reversed)
	return reversed
}
