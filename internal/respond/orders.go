package respond

import (
	"forewarn/internal/orders"
	"forewarn/internal/respond/drain"
)

// The methods here may run beside the service's turns.

// Acting is how the kill switch stands.
type Acting struct {
	Configured bool   `json:"configured"` // something drains, signals or sets weights
	DryRun     bool   `json:"dry_run"`
	Stopped    bool   `json:"stopped"`
	StopFile   string `json:"stop_file"`
	orders.Signature
}

// Acting looks for the stop file. There is one without a scheduler too, which holds when one is added.
func (r *Responder) Acting() Acting {
	_, allowed, _ := r.settings.scheduler(r.env.StateDir) // New has judged it
	a := Acting{
		Configured: allowed.Acts() || r.settings.Slurm != nil && r.settings.Slurm.Steering.Steer,
		DryRun:     allowed.DryRun, StopFile: allowed.StopFileIn(r.env.StateDir),
	}
	switch state := r.env.Orders.State(); {
	case drain.StoppedBy(a.StopFile):
		a.Stopped, a.Signature = true, state.Stop
	case state.Lost:
		a.Stopped, a.Reason = true, ordersLost
	}
	return a
}

const ordersLost = "the record of silences was lost: give them again, and run `forewarn acting resume`"

// Silences returns those of the configuration, and the scheduler's reservations for maintenance.
func (r *Responder) Silences() (configured, reserved []orders.Silence) {
	for _, one := range r.cluster().Reservations {
		window := orders.Window{Nodes: []string{one.Nodes}, From: one.Start.UTC(), Until: one.End.UTC()}
		if one.Whole {
			window.Nodes = []string{"*"}
		}
		reserved = append(reserved, orders.Silence{Window: window, Signature: orders.Signature{Reason: "reservation " + one.Name}})
	}
	return r.silences, reserved
}
