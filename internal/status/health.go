package status

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"forewarn/internal/service"
	"forewarn/model/wording"
)

type severity string

const (
	critical severity = "critical" // logs or alerts are not getting through
	warning  severity = "warning"  // they are, but may mislead
)

type problemKind string

const (
	noModel         problemKind = "no_model"
	spoolFull       problemKind = "spool_full"
	spoolDamaged    problemKind = "spool_damaged"
	stateDamaged    problemKind = "state_damaged"
	alertsDropped   problemKind = "alerts_dropped"
	sinkRemoved     problemKind = "sink_removed"
	sinkFailing     problemKind = "sink_failing"
	indexBlocked    problemKind = "index_blocked"
	feedQuiet       problemKind = "feed_quiet"
	receiverFailing problemKind = "receiver_failing"
	slurmFailing    problemKind = "slurm_failing"
	slurmPrivate    problemKind = "slurm_private_data"
	awaitingBacklog problemKind = "awaiting_backlog"
	nodesUnwatched  problemKind = "nodes_unwatched"
	noLogsYet       problemKind = "no_logs_yet"
	oldLogs         problemKind = "old_logs"
	futureLogs      problemKind = "future_logs"
	silentModel     problemKind = "silent_model"
	starterModel    problemKind = "starter_model"
	wordingChanged  problemKind = "wording_changed"
)

// problem is one banner of the page, and one line of a health check.
type problem struct {
	Kind     problemKind `json:"kind"`
	Severity severity    `json:"severity"`
	Title    string      `json:"title"`
	Detail   string      `json:"detail"`

	Precursors []wording.Change `json:"precursors,omitempty"` // of wordingChanged
}

// oldAfter is the lag from which the page no longer shows the present.
const oldAfter = 15 * time.Minute

const unwatchedShownFor = 10 * time.Minute

// problemsOf lists the critical ones first.
func problemsOf(o *service.Overview) []problem {
	problems := []problem{}
	add := func(kind problemKind, s severity, title, detail string) {
		problems = append(problems, problem{Kind: kind, Severity: s, Title: title, Detail: detail})
	}
	if o.Delivery.Full != nil {
		add(spoolFull, critical, "New logs are refused", o.Delivery.Full.Error())
	}
	if o.ModelError != nil {
		add(noModel, critical, "No model, so no predictions", o.ModelError.Error())
	}
	for _, sink := range o.Delivery.Sinks {
		if sink.Err != nil {
			add(sinkFailing, critical, "Cannot deliver to "+sink.Name, fmt.Sprintf("%v waits in the spool: %v", sink.Backlog, sink.Err))
		}
	}
	for _, alarm := range o.Response.QuietFeeds {
		add(feedQuiet, critical, "The feed of "+alarm.Feed+" lines has gone quiet",
			"None has arrived for "+roughly(o.Now.Sub(alarm.Since))+", so a node that looks healthy may not be.")
	}
	for _, receiver := range o.Response.Notify.Receivers {
		if receiver.Err != nil {
			add(receiverFailing, critical, "Cannot notify "+receiver.Name, receiver.Err.Error())
		}
	}
	if scheduler := o.Response.Scheduler; scheduler != nil && scheduler.Err != nil {
		add(slurmFailing, critical, scheduler.Name+" does not answer", scheduler.Err.Error())
	}
	for _, p := range o.Problems {
		s := warning
		if p.Critical {
			s = critical
		}
		add(problemKind(p.Kind), s, p.Title, p.Detail)
	}
	// These last until a restart, which mends nothing, so they fail no probe.
	if d := o.Delivery; d.Damaged > 0 {
		add(spoolDamaged, warning, "Part of the spool was damaged or missing",
			fmt.Sprintf("Places found since the start: %d. The log has each. The last is %s.", d.Damaged, d.LastDamage))
	}
	if o.StateErrors > 0 {
		detail := fmt.Sprintf("Faults since the start: %d. The log says what each has cost.", o.StateErrors)
		if len(o.SetAside) > 0 {
			detail += fmt.Sprintf(" Set aside as .unread: %.500s", strings.Join(o.SetAside, ", "))
		}
		add(stateDamaged, warning, "Some state was damaged, or could not be saved", detail)
	}
	if dropped := o.Delivery.DroppedAlerts; dropped > 0 {
		add(alertsDropped, warning, "A sink has missed alerts",
			fmt.Sprintf("It was down for so long that %d made way for newer ones. The log names it.", dropped))
	}
	for _, sink := range o.Delivery.Sinks {
		if d := sink.Diverted; d.Documents > 0 && o.Now.Sub(d.Last) < 24*time.Hour {
			add(indexBlocked, warning, "An index of "+sink.Name+" takes no documents",
				fmt.Sprintf("Stored in another since the start: %d. %v", d.Documents, d.Why))
		}
	}
	for _, removed := range o.Delivery.Removed {
		detail := fmt.Sprintf(`Documents kept as dead letters, for "forewarn resend": %d.`, removed.Kept)
		if removed.Waiting > 0 {
			detail += fmt.Sprintf(" Still to be moved, as the disk has room: %v.", removed.Waiting)
		}
		if removed.Lost > 0 {
			detail += fmt.Sprintf(" Up to %v of the spool was lost: %v.", removed.Lost, removed.Why)
		}
		add(sinkRemoved, warning, "Documents were waiting for the removed sink "+removed.Sink, detail)
	}
	if lost := o.LostAlerts + o.ForgottenFailures; lost > 0 {
		add(alertsDropped, warning, "The sinks have missed alerts or failures",
			fmt.Sprintf("%d could not be kept until the spool had room. They were paged all the same.", lost))
	}
	if o.Now.Sub(o.LastUnwatched) < unwatchedShownFor {
		add(nodesUnwatched, critical, "The logs name more hosts than can be followed",
			"Some hosts were forgotten, or a host list was not read in full, so failures may be missed. Look for a sender of made-up names.")
	}
	if s := o.Response.Scheduler; s != nil && s.Hidden != "" {
		add(slurmPrivate, warning, "Slurm hides reservations or jobs", s.Hidden)
	}
	if s := o.Response.Scheduler; s != nil && s.Waiting > 0 {
		add(awaitingBacklog, warning, "Drains wait for a backlog", fmt.Sprintf("%d alerts are acted on once it is read, if they still stand.", s.Waiting))
	}
	switch lag := o.Live.Lag; {
	case o.Live.LastLine.IsZero():
		add(noLogsYet, warning, "Waiting for logs", strings.TrimSpace("No line has arrived since the start. "+o.Intake))
	case lag > oldAfter:
		add(oldLogs, warning, "These logs are old", "The latest lines were "+roughly(lag)+" old when they arrived, so this is the machine as it was then. "+
			"If they are live, check the timezone setting.")
	case lag < -oldAfter:
		add(futureLogs, warning, "These logs are dated ahead", "The latest lines are dated "+roughly(-lag)+" after their arrival. Check the clocks, and the timezone setting.")
	}
	switch m := o.Manifest; {
	case m == nil:
	case m.Silent != "":
		add(silentModel, warning, "This model raises no alerts", m.Silent)
	case m.Starter:
		add(starterModel, warning, "Starter model", `It knows only simulated logs. Run "forewarn train" on this site's logs before you rely on it.`)
	}
	return append(problems, wordingProblems(o.Wording)...)
}

// wordingProblems is one problem if any precursor has stopped. It spells out a few, and first those that the model has lost.
func wordingProblems(changes []wording.Change) []problem {
	const spelled = 3
	var lost, replaced []string
	for _, change := range changes {
		switch {
		case !change.Stopped:
		case len(change.StandIns) == 0:
			lost = append(lost, change.String())
		default:
			replaced = append(replaced, change.String())
		}
	}
	stopped := slices.Concat(lost, replaced)
	if len(stopped) == 0 {
		return nil
	}
	detail := strings.Join(stopped[:min(len(stopped), spelled)], ". ") + ". "
	if len(stopped) > spelled {
		detail += "/api/v1/status lists them all. "
	}
	title := fmt.Sprintf("The logs no longer hold %d of the model's precursors", len(stopped))
	return []problem{{wordingChanged, warning, title, detail + "If the wording has changed, train again once the new logs hold enough failures.", changes}}
}

func roughly(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f hours", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

// probe lists every problem, and fails for those that are fatal to it.
func (r *reader) probe(fatal func(problem) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		o, err := r.overview()
		if err != nil {
			http.Error(w, "failing\ncritical stuck: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		problems := problemsOf(o)
		code, lines := http.StatusOK, []string{"ok"}
		if slices.ContainsFunc(problems, fatal) {
			code, lines[0] = http.StatusServiceUnavailable, "failing"
		}
		for _, p := range problems {
			lines = append(lines, fmt.Sprintf("%s %s: %s. %s", p.Severity, p.Kind, p.Title, p.Detail))
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(code)
		_, _ = fmt.Fprintln(w, strings.Join(lines, "\n"))
	}
}
