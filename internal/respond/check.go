package respond

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"forewarn/internal/respond/scheduler"
	"forewarn/parser/nodename"
)

// Result is one finding of Check: a part that works, one that does not, or a warning.
type Result struct {
	Subject string
	Err     error
	Warning bool
}

// Check tries the receivers and reads the scheduler. It pages nobody, changes nothing there and stores nothing.
// partitions is 0 unless agents share a topic.
func Check(ctx context.Context, s Settings, zone *time.Location, nodes *nodename.Map, partitions int) (results []Result) {
	r, err := New(s, Environment{Zone: zone, Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return []Result{{Subject: "alerting", Err: err}}
	}
	for _, receiver := range r.notifier.Check(ctx) {
		results = append(results, Result{Subject: receiver.Name, Err: receiver.Err})
	}
	warn := func(format string, args ...any) {
		results = append(results, Result{Subject: fmt.Sprintf(format, args...), Warning: true})
	}
	for _, silence := range r.silences {
		if silence.Over(time.Now()) {
			warn("the silence %q is over: remove it", silence.Reason)
		}
	}
	jobs, allowed, _ := s.scheduler("") // New has judged it
	if jobs == nil {
		return results
	}
	cluster, err := jobs.Poll(ctx, time.Now())
	if err != nil {
		return append(results, Result{Subject: jobs.Name(), Err: err})
	}
	size, ours := cluster.Size()
	found := fmt.Sprintf("%s: %d nodes", jobs.Name(), size)
	if s.Slurm != nil { // other schedulers' drains are counted in the state folder
		found += fmt.Sprintf(", %d of them drained by Forewarn", ours)
	}
	results = append(results, Result{Subject: found})
	if s.Scheduler != nil && allowed.Drains() && len(s.Scheduler.Commands.DrainedCommand) == 0 {
		warn("without drained_command, a node counts against max_nodes until you remove its file from the folder \"drained\" in state_dir")
	}
	if cluster.Hidden != "" {
		warn("%s", cluster.Hidden)
	}
	nodes = nodes.Clone()
	for nid, node := range cluster.Pairs.All() {
		nodes.Learn(nid, node)
	}
	if count := unplaced(cluster, nodes); count > 0 {
		warn("node_maps gives no cname or xname for %d of %s's nids: an alert under such a name finds no jobs until a boot line reveals its nid", count, jobs.Name())
	}
	if limit := allowed.Cap(size); allowed.Drains() && ours >= limit {
		warn("max_nodes and max_percent allow %d of %d nodes, so no more will be drained", limit, size)
	}
	if shortfall := allowed.Shortfall(size, partitions); cluster.OwnDrainsOnly && shortfall != "" {
		warn("%s", shortfall)
	}
	steers := s.Slurm != nil && s.Slurm.Steering.Steer
	if steers {
		_, err := s.Slurm.Client.Weights(ctx)
		results = append(results, Result{Subject: jobs.Name() + "'s node weights", Err: err})
	}
	if allowed.Acts() || steers {
		if missing, err := jobs.MissingRights(ctx); err != nil {
			results = append(results, Result{Subject: jobs.Name() + "'s configuration", Err: err})
		} else if missing != "" {
			warn("%s", missing)
		}
	}
	return results
}

func unplaced(cluster *scheduler.Cluster, nodes *nodename.Map) (count int) {
	for node := range cluster.Nodes() {
		if _, isNID := nodename.ParseNID(node.Name()); isNID && !nodename.IsNode(nodes.Resolve(node.Name())) {
			count++
		}
	}
	return count
}
