package drain

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
)

// plan is what the guards allow for one case.
type plan struct {
	node     scheduler.Node
	drain    bool
	jobs     []alert.Job // to be signalled, if they are willing
	declined string      // why something that was asked for is left undone
	counter  *int64      // of that reason, if it has one
}

// settle decides the cases that are new. While the scheduler does not answer they wait, until they are stale.
// It reports whether any waits for the end of a backlog.
func (d *Drainer) settle(ctx context.Context) bool {
	waiting := 0
	defer d.update(func(stats *Stats) { stats.Waiting = waiting })
	if !d.settings.Acts() || d.Stats().Err != nil || d.Cluster().Polled.IsZero() {
		return false
	}
	unsaved, fresh := false, false
	for _, c := range d.cases() {
		_, decided := d.ledger.Decided[c.ID]
		if drain, signal := d.settings.asked(c); decided || !drain && !signal {
			continue
		}
		if why, _ := d.staleness(c); why == "" && d.awaitsBacklog(c) {
			waiting++
			continue
		}
		// The last poll is good enough to refuse on, so a storm of alerts makes no storm of polls.
		p := d.plan(c)
		if !fresh && (p.declined == "" || p.acts()) {
			if fresh = d.poll(ctx); !fresh {
				break
			}
			p = d.plan(c)
		}
		if p.drain && d.awaitTurn(ctx) {
			if fresh = d.poll(ctx); !fresh {
				break
			}
			p = d.plan(c)
		}
		due := d.willing(ctx, p.jobs)
		if !d.isOpen(c) {
			continue
		}
		d.ledger.Decided[c.ID], unsaved = c.remembered(d.now()), true
		if p.declined != "" {
			d.update(func(stats *Stats) {
				if stats.Declined++; p.counter != nil {
					*p.counter++
				}
			})
			d.log.Warn("held back from acting on a node", "node", c.Node, "alert", c.ID, "reason", p.declined)
		}
		if p.drain || len(due) > 0 {
			d.carryOut(ctx, c, p, due)
			fresh = false
		}
	}
	if unsaved {
		d.save()
	}
	return waiting > 0
}

func (p plan) acts() bool { return p.drain || len(p.jobs) > 0 }

func (d *Drainer) plan(c Case) plan {
	if why, counter := d.staleness(c); why != "" {
		return plan{declined: why, counter: counter}
	}
	s, cluster := &d.settings, d.Cluster()
	node, known := cluster.Find(c.Names)
	if !known {
		return plan{declined: d.scheduler.Name() + " has no one node of that name: check node_maps"}
	}
	c.Names = append(slices.Clip(c.Names), node.Name())
	if why := d.forbids(c, node, cluster); why != "" {
		return plan{declined: why}
	}
	drain, signal := s.asked(c)
	p := plan{node: node, drain: drain}
	machine, ours := cluster.Size()
	if s.DryRun {
		_, pretended := d.ledger.spent(true)
		ours += pretended
	}
	if limit, part := s.Cap(machine), d.share(cluster); drain && ours >= part.of(limit) {
		p.drain, p.declined = false, fmt.Sprintf("%d nodes stand drained by Forewarn, and max_nodes and max_percent allow %d%s", ours, limit, part.explain(part.of(limit)))
	}
	if signal {
		p.jobs = d.unsignalled(node)
	}
	return p
}

// forbids returns the first guard that keeps us off a node altogether.
func (d *Drainer) forbids(c Case, node scheduler.Node, cluster *scheduler.Cluster) string {
	acts, _ := d.ledger.spent(d.settings.DryRun)
	part := d.share(cluster)
	hourly := part.ofHourly(&d.settings)
	switch {
	case c.Starter:
		return "the starter model never acts: train one on this site's logs"
	case StoppedBy(d.settings.StopFile):
		return "the stop file exists: " + d.settings.StopFile
	case d.protected.Holds(c.Names):
		return "it is protected"
	case node.State != scheduler.InService:
		return "it is not in service"
	case c.Drained || d.ledger.Out[node.Name()].After(c.began()):
		return "it was resumed during this episode"
	case d.now().Sub(d.ledger.Lost) < time.Hour:
		return "the record of drains was lost less than an hour ago"
	case int(acts) >= hourly:
		return fmt.Sprintf("max_per_hour is %d, and that is spent%s", d.settings.hourly(), part.explain(hourly))
	}
	return d.veto(c, cluster)
}

func (d *Drainer) carryOut(ctx context.Context, c Case, p plan, due []checkpoint) {
	s, log := &d.settings, d.log.With("node", c.Node, strings.ToLower(d.scheduler.Name())+"_node", p.node.Name(), "alert", c.ID)
	d.ledger.Acts = append(d.ledger.Acts, act{Time: d.now(), Node: p.node.Name(), Alert: c.ID, Drained: p.drain, DryRun: s.DryRun})
	if s.DryRun {
		d.update(func(stats *Stats) { stats.DryRuns++ })
		log.Warn("dry run: would act on a node", "drain", p.drain, "signal_jobs", fmt.Sprint(due))
		return
	}
	for _, one := range due {
		d.ledger.Signalled[scheduler.WholeJob(one.job)] = d.now()
	}
	if p.drain {
		d.ledger.Out[p.node.Name()] = d.now() // it may be resumed before the next poll
	}
	if !d.save() {
		return
	}
	if p.drain {
		why := c.reason()
		if d.succeeded(log, "cannot drain a node", d.scheduler.Drain(ctx, p.node, why)) {
			d.update(func(stats *Stats) {
				stats.Drains++
				d.noteDrained(c)
			})
			log.Warn("drained a node; resuming it is left to you", "reason", why)
		}
	}
	d.signal(ctx, log, due)
}

func (d *Drainer) save() bool {
	return !d.abandoned.Load() && d.succeeded(d.log, "cannot keep the record of drains, and nothing is done unrecorded", d.file.Save(d.ledger))
}

func (d *Drainer) succeeded(log *slog.Logger, otherwise string, err error) bool {
	if err != nil {
		d.update(func(stats *Stats) { stats.Failures++ })
		log.Error(otherwise, "error", err)
	}
	return err == nil
}
