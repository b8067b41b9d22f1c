package respond

import (
	"cmp"
	"context"
	"slices"
	"time"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond/notify"
	"forewarn/parser"
)

const (
	// grace lets the pipeline end an alert, which it does by the lines' times, before the notifier gives up on it.
	grace = 5 * time.Minute
	// firstPollWait is how long a notice may wait, just after a start, to learn of jobs and reservations.
	firstPollWait = 3 * time.Second
	maxEvidence   = 5
	maxLineBytes  = 500
)

// NoticeReader returns what hands stored notices to the notifier, or nil if there is no receiver.
func (r *Responder) NoticeReader() func(context.Context, []notify.Notice) {
	if !r.notifies() {
		return nil
	}
	return r.page
}

func (r *Responder) notifies() bool { return len(r.settings.Notify) > 0 }

// Notices returns a notice of each alert, of each failure that this process is to tell people of, and of each that is withdrawn.
func (r *Responder) Notices(records []parser.Record, out *pipeline.Output, failures []life.Failure, pipe Pipeline) (notices []notify.Notice) {
	if !r.notifies() {
		return nil
	}
	add := func(item notify.Item, starter bool) {
		if _, err := item.Time.MarshalJSON(); err != nil { // a year past 9999
			r.future.Add(1)
			return
		}
		notices = append(notices, notify.Notice{Names: namesOf(item.Subject, pipe), Starter: starter, Item: item})
	}
	confirmed := map[string]string{} // alerts, by the id that their failure will have
	for i := range out.Alerts {
		changed := &out.Alerts[i]
		// People have been told that a corrected alert was over, so its failure is news.
		if add(r.alertItem(changed), changed.Starter); changed.State == alert.Confirmed && changed.Corrects == "" {
			confirmed[alert.NewID(changed.Node, changed.Changed)] = changed.ID
		}
	}
	for i := range out.Declines { // the failure that confirms one is still news, days later
		add(r.alertItem(&out.Declines[i]), out.Declines[i].Starter)
	}
	shown := whenShown(records, out)
	for _, failure := range failures {
		item := r.failureItem(failure, shown.of(failure))
		item.Confirms = cmp.Or(confirmed[alert.NewID(failure.Node, failure.Time)], confirmed[alert.NewID(failure.Node, shown.of(failure))])
		add(item, false)
	}
	for _, end := range r.withdrawals(out.Corrections) {
		add(end, false)
	}
	return notices
}

func (r *Responder) alertItem(changed *alert.Alert) notify.Item {
	item := notify.Item{ID: changed.ID, Kind: notify.Prediction, Subject: changed.Node, State: changed.State, Time: changed.Raised.UTC()}
	if changed.Kind == alert.Declining {
		item.Kind = notify.Decline
	}
	if changed.State != alert.Firing {
		item.Outcome = changed.Sentence()
		return item
	}
	p := changed.Prediction
	item.Until = r.env.Now().Add(changed.Deadline.Sub(changed.Raised) + grace).UTC()
	item.Detail = notify.Detail{
		Summary: changed.Sentence(), Risk: p.Risk, LeadSeconds: p.Lead, Class: string(p.Class),
		Action: changed.Action, Part: changed.Cause.Part, Chain: changed.Chain, Jobs: changed.Jobs,
	}
	for _, line := range changed.Evidence[:min(len(changed.Evidence), maxEvidence)] {
		item.Evidence = append(item.Evidence, line.Message)
	}
	return item
}

// HandOver takes alerts that came from another agent, which are firing, and those that went to one.
func (r *Responder) HandOver(alerts []alert.Alert, pipe Pipeline) {
	r.Review(nil, &pipeline.Output{Alerts: alerts}, pipe)
	if !r.notifies() {
		return
	}
	var declines []notify.Item
	for i := range alerts {
		a := &alerts[i]
		if a.Kind != alert.Declining {
			continue
		}
		item, now := r.alertItem(a), r.env.Now()
		item.Until = a.Deadline.Add(grace).UTC()
		// Nobody was told of one that was silenced, or that comes from old logs.
		_, silenced := r.silence(namesOf(a.Node, pipe), item.Time, r.cluster())
		if a.State != alert.Firing || !silenced && now.Before(item.Until) && a.Raised <= r.latest() {
			declines = append(declines, item)
		}
	}
	r.notifier.HandOver(declines)
}

// page hands notices to the notifier, but for those that should page nobody. It never waits on a receiver.
func (r *Responder) page(ctx context.Context, notices []notify.Notice) {
	r.awaitFirstPoll(ctx)
	var items []notify.Item
	for _, n := range notices {
		if n.Item.State != alert.Firing { // an end is never withheld
			items = append(items, n.Item)
		} else if r.pages(&n) {
			items = append(items, r.withJobs(n.Item, n.Names))
		}
	}
	r.notifier.Take(items)
}

func (r *Responder) awaitFirstPoll(ctx context.Context) {
	if r.drainer != nil {
		select {
		case <-r.drainer.Tried():
		case <-time.After(r.started.Add(firstPollWait).Sub(r.env.Now())):
		case <-ctx.Done():
		}
	}
}

func (r *Responder) pages(n *notify.Notice) bool {
	at, now := n.Item.Time, r.env.Now()
	if r.isOld(at) {
		r.tooOld.Add(1)
		r.reminders.Warn("nobody is paged for lines older than max_age; if these are live, check timezone and the nodes' clocks",
			"node", n.Item.Subject, "age", now.Sub(at).Round(time.Second))
		return false
	}
	if at.Sub(now) > r.settings.window().Ahead {
		r.future.Add(1)
		r.reminders.Warn("nobody is paged for lines that are dated in the future; if these are live, check timezone and the nodes' clocks",
			"node", n.Item.Subject, "dated", at.Format(time.RFC3339))
		return false
	}
	if n.Starter && !r.settings.NotifyStarter {
		if r.starter.Add(1) == 1 {
			r.env.Log.Warn("nobody is paged by the starter model: train one on this site's logs, or set notify_starter")
		}
		return false
	}
	if _, silenced := r.silence(n.Names, slices.MinFunc([]time.Time{at, now}, time.Time.Compare), r.cluster()); silenced {
		r.silenced.Add(1)
		return false
	}
	return true
}

// withJobs serves failures, and alerts that fired before the first poll.
func (r *Responder) withJobs(item notify.Item, names []string) notify.Item {
	if r.drainer != nil && len(item.Jobs) == 0 {
		item.Jobs = r.drainer.Jobs(names)
		item.Summary += alert.JobsSentence(item.Jobs)
	}
	return item
}
