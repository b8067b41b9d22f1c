package drain

import (
	"errors"
	"slices"

	"forewarn/internal/respond/scheduler"
)

// Maintenance is when the scheduler is down and services are restarted, so its reservations are kept on disk.

func (d *Drainer) recallMaintenance() {
	cluster := new(scheduler.Cluster)
	reservations, err := d.maintenance.Recover()
	for _, r := range reservations {
		err = errors.Join(err, cluster.Reserve(r))
	}
	if err != nil {
		d.log.Warn("maintenance reservations are unknown until "+d.scheduler.Name()+" answers", "error", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cluster = cluster
}

func (d *Drainer) keepMaintenance(before, now *scheduler.Cluster) {
	if !slices.Equal(now.Reservations, before.Reservations) {
		if err := d.maintenance.Save(now.Reservations); err != nil {
			d.log.Warn("cannot store the maintenance reservations, so a restart forgets them until "+d.scheduler.Name()+" answers", "error", err)
		}
	}
}
