package respond

import (
	"cmp"
	"sync"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond/drain"
	"forewarn/internal/respond/scheduler"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

const (
	// Lines that steadily arrive within this share of max_age are slow, and no backlog.
	backlogShare = 3
	// maxAhead is how far a node's clock may run fast.
	maxAhead = 15 * time.Minute
)

// Review takes some records and what the pipeline made of them, and gives the fresh alerts their jobs.
func (r *Responder) Review(records []parser.Record, out *pipeline.Output, pipe Pipeline) {
	r.feeds.Hear(records, r.env.Now())
	if r.drainer == nil {
		return
	}
	r.drainer.Drop(func(c drain.Case) bool { return r.isOver(c, pipe) })
	live := sync.OnceValue(func() map[string]bool { return r.liveNodes(records, out) })
	for i := range out.Alerts {
		r.track(&out.Alerts[i], live, pipe)
	}
	for i := range out.Declines {
		r.track(&out.Declines[i], live, pipe)
	}
	shown := whenShown(records, out)
	for _, f := range out.Failures {
		r.trackFailure(f, shown.of(f), live, pipe)
	}
	for _, change := range out.Corrections {
		if change.Now != nil && !change.Was.Unusable {
			r.trackFailure(*change.Now, change.Now.Time, live, pipe)
		}
	}
	r.hearBacklog(records)
}

// upToDate gives the nodes whose own lines have been read up to the present.
type upToDate func() map[string]bool

func noneUpToDate() map[string]bool { return nil }

func (r *Responder) liveNodes(records []parser.Record, out *pipeline.Output) map[string]bool {
	live, from, until := map[string]bool{}, stamp.Of(r.env.Now().Add(-drain.LiveDelay)), r.latest()
	for i := range out.Events {
		if node, record := out.Events[i].Node, &records[i]; node != nil && !record.Undated && from <= record.Time && record.Time <= until {
			live[node.Name] = true
		}
	}
	return live
}

// hearBacklog passes over wild times, so that one wrong clock does not look like a backlog without end.
func (r *Responder) hearBacklog(records []parser.Record) {
	from, until := stamp.Of(r.env.Now().Add(-r.settings.maxAge())), r.latest()
	oldest, newest := until, from
	for i := range records {
		if at := records[i].Time; !records[i].Undated && from <= at && at <= until {
			oldest, newest = min(oldest, at), max(newest, at)
		}
	}
	if oldest <= newest {
		r.drainer.Hear(oldest.UTC(), newest.UTC(), r.settings.maxAge()/backlogShare)
	}
}

// Teach gives the pipeline the nids that the scheduler knows, once for each poll.
func (r *Responder) Teach(pipe Pipeline) {
	if r.drainer == nil {
		return
	}
	if cluster := r.drainer.Cluster(); cluster != r.taught {
		r.taught = cluster
		for nid, node := range cluster.Pairs.All() {
			pipe.Learn(nid, node)
		}
	}
}

// track keeps alerts from old logs away from the scheduler, whose present says nothing about them.
func (r *Responder) track(open *alert.Alert, live upToDate, pipe Pipeline) {
	if open.Corrects != "" {
		return // its case is over, and the node may have a later one
	}
	c := drain.Case{Alert: *open, Names: namesOf(open.Node, pipe)}
	if open.State != alert.Firing {
		r.drainer.Follow(c)
		return
	}
	if r.isOld(open.Deadline.UTC()) {
		r.drainer.CountTooOld(c)
	} else {
		r.follow(c, live, pipe)
	}
	if !r.isOld(open.Raised.UTC()) {
		open.Jobs = r.drainer.Jobs(c.Names)
	}
}

// trackFailure leaves an unusable node to the agents behind an edge.
func (r *Responder) trackFailure(f life.Failure, shown stamp.Time, live upToDate, pipe Pipeline) {
	if f.Unusable && r.drainer.DrainsUnusable() && !r.env.RouteOnly {
		c := drain.UnusableCase(failureID(f), f, shown, namesOf(f.Node, pipe))
		if r.isOld(shown.UTC()) {
			r.drainer.CountTooOld(c)
		}
		r.follow(c, live, pipe)
	}
}

func (r *Responder) follow(c drain.Case, live upToDate, pipe Pipeline) {
	if !r.isOver(c, pipe) {
		c.Late = r.env.Now().Sub(c.Raised.UTC()) > drain.LiveDelay && !live()[c.Node]
		r.drainer.Follow(c)
	}
}

// isOver reports whether the node's logs have moved on from a case, in whatever order they came.
func (r *Responder) isOver(c drain.Case, pipe Pipeline) bool {
	if c.Kind == alert.Declining {
		return false // a reboot mends no part
	}
	standing, followed := pipe.Standing(c.Node, r.latest())
	if c.Failure == nil {
		return c.Rebooted != 0 || standing.Since > c.Raised
	}
	return followed && standing.Unusable == nil && c.Raised <= r.latest() || r.isOld(c.Raised.UTC())
}

// latest is the time of the last line that is believed now.
func (r *Responder) latest() stamp.Time { return stamp.Of(r.env.Now().Add(r.settings.window().Ahead)) }

func (r *Responder) veto(c drain.Case, cluster *scheduler.Cluster) string {
	if acting := r.Acting(); acting.Stopped {
		return "acting is stopped: " + cmp.Or(acting.Reason, acting.StopFile)
	}
	for _, at := range []time.Time{c.Raised.UTC(), r.env.Now()} {
		if reason, silenced := r.silence(c.Names, at, cluster); silenced {
			return "it is silenced: " + reason
		}
	}
	return ""
}
