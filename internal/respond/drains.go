package respond

import (
	"fmt"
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
	// A line that arrives later than this share of max_age is from a backlog, whose next chunk may show a reboot.
	backlogShare = 3
	// usualDelay is how long a live line may take to arrive.
	usualDelay = 2 * time.Minute
)

// Review takes some records and what the pipeline made of them, and gives the fresh alerts their jobs.
func (r *Responder) Review(records []parser.Record, out *pipeline.Output, pipe Pipeline) {
	r.feeds.Hear(records, r.env.Now())
	if r.drainer == nil {
		return
	}
	r.drainer.Drop(func(c drain.Case) bool { return r.isOver(c, pipe) })
	for i := range out.Alerts {
		r.track(&out.Alerts[i], pipe)
	}
	for i := range out.Declines {
		r.track(&out.Declines[i], pipe)
	}
	shown := whenShown(records, out)
	for _, f := range out.Failures {
		r.trackFailure(f, shown.of(f), pipe)
	}
	for _, change := range out.Corrections {
		if change.Now != nil && !change.Was.Unusable {
			r.trackFailure(*change.Now, change.Now.Time, pipe)
		}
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
func (r *Responder) track(open *alert.Alert, pipe Pipeline) {
	c := drain.Case{Alert: *open, Names: namesOf(open.Node, pipe)}
	if open.State != alert.Firing {
		r.drainer.Follow(c)
		return
	}
	if !r.isOld(open.Deadline.UTC()) {
		r.follow(c, max(time.Duration(open.Prediction.LeadHigh*float32(time.Second)), usualDelay), pipe)
	}
	if !r.isOld(open.Raised.UTC()) {
		open.Jobs = r.drainer.Jobs(c.Names)
	}
}

// trackFailure leaves an unusable node to the agents behind an edge.
func (r *Responder) trackFailure(f life.Failure, shown stamp.Time, pipe Pipeline) {
	if f.Unusable && r.settings.Slurm.Drain && !r.env.RouteOnly {
		r.follow(drain.UnusableCase(failureID(f), f, shown, namesOf(f.Node, pipe)), r.settings.maxAge(), pipe)
	}
}

// follow takes how long the case is news.
func (r *Responder) follow(c drain.Case, news time.Duration, pipe Pipeline) {
	if !r.isOver(c, pipe) {
		c.Backlog = r.env.Now().Sub(c.Raised.UTC()) > min(news, r.settings.maxAge()/backlogShare)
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
func (r *Responder) latest() stamp.Time { return stamp.Of(r.env.Now().Add(r.settings.maxAge())) }

func (r *Responder) veto(c drain.Case, cluster *scheduler.Cluster) string {
	now, raised := r.env.Now(), c.Raised.UTC()
	if now.Sub(raised).Abs() > r.settings.maxAge() {
		return fmt.Sprintf("its line is dated %v, which is further from now than max_age", c.Raised)
	}
	if c.Backlog {
		return fmt.Sprintf("its line is dated %v, and came as part of a backlog; if it is live, check the node's clock", c.Raised)
	}
	for _, at := range []time.Time{raised, now} {
		if reason, silenced := r.silence(c.Names, at, cluster); silenced {
			return "it is silenced: " + reason
		}
	}
	return ""
}
