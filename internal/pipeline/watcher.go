package pipeline

import (
	"slices"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/clock"
	"forewarn/parser/stamp"
)

// atRisk is the risk from which a line is at risk, unless the model's threshold is lower.
const atRisk = 0.1

// negligibleRisk is not worth carrying from one line to the next.
const negligibleRisk = 0.0005

// watcher is the second pass: it carries risks forward, and fires and ends alerts.
type watcher struct {
	nodes *roster
	*Options
	out              *Output
	feeds, slowFeeds feeds      // of imminent and of declining alerts
	surplus          []merger   // whose twins still hold an open alert
	now              stamp.Time // of the line that is being followed
}

// feeds lets each format keep its own time, because console and messages are read apart and one may be far ahead.
type feeds [256]deadlines

// deadlines holds the alerts that one format's lines raised.
type deadlines struct {
	open  []openAlert         // by deadline
	heard stamp.Time          // the latest line that was not past the first deadline
	past  clock.Quorum[*Node] // the latest speakers, while all are past the first deadline
}

type openAlert struct {
	node  *Node
	alert *alert.Alert
}

// current is false once the node has another alert of the kind, or a restored copy of this one.
func (o openAlert) current() bool { return o.node.alertOf(o.alert.Kind) == o.alert }

// consider takes the network's answer, and fires an alert if it is due.
func (w *watcher) consider(q *question, record *parser.Record, event *Event, s *scorer) error {
	node, risk := event.Node, event.Node.atRisk()
	node.predicted, risk.outlook = q.at, q.answer
	w.nodes.touchOnly(node, outlookPart)
	if q.at <= record.Time {
		event.Scored, event.Prediction = true, q.answer
	}
	if w.Assess != "" && node.Name == w.nodes.names.Resolve(w.Assess) {
		assessment, err := w.describe(q, event, s)
		if err != nil {
			return err
		}
		w.out.Assessments = append(w.out.Assessments, *assessment)
	}
	due := s.model.Silent == "" && q.answer.Fires(s.model.Threshold)
	if w.Guide != nil {
		due = w.Guide.Fires(node, q.window, due)
	}
	if !due || risk.alerted(q.at) {
		return nil
	}
	if risk.alert != nil {
		w.end(node, risk.alert, alert.Expired, risk.alert.Deadline)
		risk.earlier = append(risk.earlier[max(len(risk.earlier)-maxEarlier+1, 0):], risk.alert.Episode())
	}
	var err error
	risk.alert, err = w.describe(q, event, s)
	risk.alertFeed = record.Format
	w.nodes.touch(node)
	w.track(node, risk.alert)
	w.out.Alerts = append(w.out.Alerts, *risk.alert)
	return err
}

// maxEarlier is how many alerts of one node a backlog may interleave.
const maxEarlier = 32

// alerted reports whether a time is part of an episode that has had its alert.
func (r *risk) alerted(at stamp.Time) bool {
	return r.alert != nil && r.alert.Episode().Covers(at) || slices.ContainsFunc(r.earlier, func(e alert.Episode) bool { return e.Covers(at) })
}

// describe returns the alert that an answer would raise.
func (w *watcher) describe(q *question, event *Event, s *scorer) (*alert.Alert, error) {
	node, m := event.Node, s.model
	evidence, err := s.evidence(q)
	a := &alert.Alert{
		ID: alert.NewID(node.Name, q.at), Kind: alert.Imminent, State: alert.Firing, Node: node.Name, NID: event.NID,
		Raised: q.at, Changed: q.at, Deadline: q.at.Add(m.Horizon()),
		Prediction: q.answer, LeadClass: m.LeadClasses.Names()[m.LeadClasses.Of(q.answer.Lead)],
		Action: w.Actions.Best(q.answer.Lead), Evidence: evidence, Model: m.ID, Starter: m.Starter,
	}
	if chain := m.Resembles(q.window); chain != nil {
		a.Chain = chain.Name
	}
	return a, err
}

func (w *watcher) track(node *Node, a *alert.Alert) {
	f := &w.slowFeeds[node.feedOf(a)]
	if a.Kind != alert.Declining {
		f, node.watched = &w.feeds[node.feedOf(a)], true
	}
	i := len(f.open)
	for i > 0 && f.open[i-1].alert.Deadline > a.Deadline {
		i--
	}
	if i == 0 {
		f.heard = a.Raised
	}
	f.open = slices.Insert(f.open, i, openAlert{node, a})
}

// follow lets one line end alerts, and gives it what remains of its node's last prediction.
func (w *watcher) follow(record *parser.Record, event *Event) {
	node := event.Node
	for _, end := range event.ends {
		failure := event.failureOf(end)
		w.correct(end, failure, record)
		w.close(end, failure, record)
		w.closeDecline(end, failure)
	}
	if len(event.Failures)+len(event.Corrections) > 0 {
		w.followCorrections(record, event)
		w.out.Failures, w.out.Corrections = append(w.out.Failures, event.Failures...), append(w.out.Corrections, event.Corrections...)
	}
	if node == nil || record.Phrase == nil {
		return
	}
	if record.Origin != parser.User {
		w.advance(record, event)
	}
	m := w.out.Model
	if event.calm || node.risk == nil || m == nil {
		return
	}
	if !event.Scored && record.Time >= node.predicted && record.Time < node.predicted.Add(m.Horizon()) && node.risk.outlook.Risk >= negligibleRisk {
		event.Prediction = node.outlookAt(record.Time, m.Horizon())
	}
	event.AtRisk = event.Prediction.Risk > 0 && event.Prediction.Risk >= min(atRisk, m.Threshold)
}

// close ends a node's life, and with it any alert that was raised before.
func (w *watcher) close(e end, failure *life.Failure, record *parser.Record) {
	if e.node.risk == nil {
		return
	}
	e.node.risk.outlook = model.Prediction{}
	a := firing(e.node.risk.alert)
	if a == nil {
		return
	}
	switch at := e.timeFor(a, failure, record); {
	case at < a.Raised:
	case at > a.Deadline:
		w.end(e.node, a, alert.Expired, a.Deadline)
	case a.Rebooted != 0 && at > a.Rebooted:
		w.end(e.node, a, alert.Cancelled, a.Rebooted)
	case e.state == alert.Firing:
		a.Rebooted = at
		w.nodes.touch(e.node)
	default:
		w.end(e.node, a, e.state, at)
		credit(a, failure)
	}
}

// timeFor returns when a life ended, as far as one alert goes.
func (e end) timeFor(a *alert.Alert, failure *life.Failure, record *parser.Record) stamp.Time {
	if failure != nil && failure.Unusable && a.Kind != alert.Declining && e.at < a.Raised && a.Raised <= record.Time {
		return record.Time // a lockup is dated by its first report, and its later ones may have raised the alert
	}
	return e.at
}

// credit tells a failure, if there is one, of the alert that it confirms.
func credit(a *alert.Alert, failure *life.Failure) {
	switch {
	case failure == nil:
	case a.Kind != alert.Declining && a.Raised < failure.Time:
		failure.Warning = life.Predicted
	case a.Kind == alert.Declining && failure.Warning == life.Unpredicted:
		failure.Warning = life.Declined
	}
}

// advance takes a line's time as news for the open alerts of both kinds.
func (w *watcher) advance(record *parser.Record, event *Event) {
	speaker := event.Node
	var own *alert.Alert
	if !event.calm {
		own = speaker.imminent()
	}
	if own != nil && own.Rebooted != 0 && record.Time.Sub(own.Rebooted) > life.NoticeDelay {
		w.end(speaker, own, alert.Cancelled, own.Rebooted)
	}
	if f := &w.feeds[record.Format]; len(f.open) > 0 {
		w.pass(f, record, speaker, own)
	}
	w.advanceDeclines(record, event)
}

// pass expires the alerts whose deadline the feed has passed. own is the speaker's latest of their kind, or nil.
func (w *watcher) pass(f *deadlines, record *parser.Record, speaker *Node, own *alert.Alert) {
	if record.Undated {
		return
	}
	at := record.Time
	if own != nil && own.Raised.Sub(at) > clock.Wild && at > clock.Unset {
		w.end(speaker, own, alert.Unknown, own.Raised) // a wrong clock raised it, and its deadline would never come
	}
	switch {
	case at <= f.open[0].alert.Deadline:
		f.past.Reset()
		f.heard = max(f.heard, at)
	case f.past.Hear(speaker, at):
		w.expire(f, f.past.Passed(), false)
		f.heard = f.past.Passed()
	case own != nil && at > own.Deadline && speaker.feedOf(own) == record.Format && !wild(own, at):
		w.end(speaker, own, alert.Expired, own.Deadline) // a node is witness enough for its own alert
	}
}

// wild reports whether a time is too far past a declining alert to end it on one node's word, since it would then fire anew.
func wild(a *alert.Alert, at stamp.Time) bool {
	return a.Kind == alert.Declining && at.Sub(a.Deadline) > clock.Wild
}

// expire ends the feed's alerts whose deadline is before now. If the feed was silent for the second half
// of an alert's horizon, a failure could have gone unseen.
func (w *watcher) expire(f *deadlines, now stamp.Time, stillSilent bool) {
	for len(f.open) > 0 && f.open[0].alert.Deadline < now {
		if node, a := f.open[0].node, f.open[0].alert; f.open[0].current() {
			state := alert.Expired
			if stillSilent || f.heard < a.Raised+(a.Deadline-a.Raised)/2 {
				state = alert.Unknown
			}
			w.end(node, a, state, a.Deadline)
		}
		f.open[0], f.open = openAlert{}, f.open[1:]
	}
}

// Lapse ends the alerts that would have expired by now, had a format's lines not stopped for so long.
// Only a live feed needs it. The output is valid until the next call of this or Process.
func (p *Pipeline) Lapse(format parser.Format, silence time.Duration) *Output {
	p.out = Output{Model: p.model, Events: p.out.Events[:0]}
	p.watcher.now = p.watcher.slowFeeds[format].heard
	p.watcher.cancelSurplus(p.watcher.now)
	for _, f := range [...]*deadlines{&p.watcher.feeds[format], &p.watcher.slowFeeds[format]} {
		p.watcher.now = f.heard.Add(silence)
		p.watcher.expire(f, p.watcher.now, true)
	}
	return &p.out
}

// Intervene records that a node was drained. That holds for each of its open alerts.
func (p *Pipeline) Intervene(name string) {
	node := p.nodes.byName[p.nodes.names.Resolve(name)]
	if node == nil {
		return
	}
	for _, a := range node.openAlerts() {
		if a != nil && !a.Drained {
			a.Drained = true
			p.nodes.touch(node)
		}
	}
}

func (w *watcher) end(node *Node, a *alert.Alert, state alert.State, at stamp.Time) {
	if a.State != alert.Firing {
		return
	}
	switch {
	case state == alert.Confirmed:
	case a.Drained:
		state = alert.Intervened
	case a.Rebooted != 0:
		state, at = alert.Cancelled, a.Rebooted
	case a.Stopped != 0:
		state = alert.Cancelled
	}
	a.State, a.Changed = state, at
	w.nodes.touch(node)
	w.out.report(a)
	a.Evidence = nil // it is most of an alert's size
	if state != alert.Confirmed && !a.Doubled {
		node.atRisk().keep(outcome{*a, w.now})
	}
}
