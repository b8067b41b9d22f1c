package respond

import (
	"slices"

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

// StopFile returns the configured kill switch. There is one without a scheduler too.
func (r *Responder) StopFile() string {
	_, allowed, _ := r.settings.scheduler(r.env.StateDir) // New has judged it
	return allowed.StopFileIn(r.env.StateDir)
}

// Acting looks for the stop file.
func (r *Responder) Acting() Acting {
	_, allowed, _ := r.settings.scheduler(r.env.StateDir) // New has judged it
	a := Acting{
		Configured: allowed.Acts() || r.settings.Slurm != nil && r.settings.Slurm.Steering.Steer,
		DryRun:     allowed.DryRun, StopFile: r.StopFile(),
	}
	state := r.env.Orders.State()
	switch a.Signature, a.Stopped = state.Stopper(); {
	case a.Stopped:
		a.StopFile = state.StopFile
	case drain.StoppedBy(a.StopFile):
		a.Stopped = true
	case state.Lost:
		a.Stopped, a.Reason = true, ordersLost
	}
	return a
}

const ordersLost = "the record of silences was lost: give them again, and run `forewarn acting resume`"

// Silenced reports whether a node, known by these names, is silenced now.
func (r *Responder) Silenced(names []string) bool {
	_, silenced := r.silence(names, r.env.Now(), r.cluster())
	return silenced
}

// MaySilence spares a caller from asking about every node while no silence is in force.
func (r *Responder) MaySilence() bool {
	inForce := func(s orders.Silence) bool { return !s.Over(r.env.Now()) }
	return slices.ContainsFunc(r.silences, inForce) || slices.ContainsFunc(r.env.Orders.State().Silences, inForce) || r.cluster().KnowsMaintenance()
}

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
