package metrics

import "forewarn/internal/respond"

func (s Scrape) response(a respond.Stats) {
	s.Gauge("quiet_feeds", "Feeds that have been silent for longer than they may be.", float64(len(a.QuietFeeds)))
	s.Counters("unpaged", "Alerts and failures for which nobody was paged.", "reason", map[string]int64{
		"too_old": a.TooOld, "future": a.Future, "starter": a.Starter, "silenced": a.Silenced,
	})
	s.Gauge("open_notifications", "Notifications that are firing.", float64(a.Notify.Open))
	for _, r := range a.Notify.Receivers {
		s.Counter("receiver_messages", "Messages sent, reminders apart.", r.Sent, "receiver", r.Name)
		s.Counter("receiver_dropped", "Notifications that grew too old before the receiver took them.", r.Dropped, "receiver", r.Name)
		s.Counter("receiver_failures", "Attempts to notify that failed.", r.Failures, "receiver", r.Name)
		s.Gauge("receiver_waiting", "Notifications with news for the receiver.", float64(r.Waiting), "receiver", r.Name)
		s.Flag("receiver_failing", "1 while the receiver's last attempt has failed.", r.Err != nil, "receiver", r.Name)
	}
	if slurm := a.Scheduler; slurm != nil { // any scheduler has these names, so that one set of rules serves
		s.Flag("slurm_failing", "1 while the scheduler does not answer.", slurm.Err != nil)
		s.Flag("slurm_stopped", "1 while the stop file forbids drains and signals.", slurm.Stopped)
		s.Gauge("slurm_drained_nodes", "Nodes that Forewarn drained and nobody has resumed.", float64(slurm.DrainedNow))
		s.Gauge("slurm_drain_limit_nodes", "The most such nodes that there may be.", float64(slurm.Cap))
		s.Counter("slurm_failures", "Polls and commands that failed.", slurm.Failures)
		s.Flag("slurm_private_data", "1 while PrivateData hides reservations or jobs from this user.", slurm.Hidden != "")
		s.Gauge("slurm_waiting_alerts", "Alerts and unusable nodes that wait for a backlog to be read.", float64(slurm.Waiting))
		s.Counters("slurm_stale_alerts", "Alerts and unusable nodes that were held back for their times.", "reason", map[string]int64{
			"too_old": slurm.Stale.TooOld, "future": slurm.Stale.Future, "overdue": slurm.Stale.Overdue, "backlog": slurm.Stale.Backlog,
		})
		s.Counter("slurm_unasked_jobs", "Jobs that were not signalled, since they had not asked and their users are not listed.", slurm.Unasked)
		s.Counters("slurm_actions", "What was done about alerts.", "action", map[string]int64{
			"drain": slurm.Drains, "signal": slurm.Signals, "dry_run": slurm.DryRuns, "declined": slurm.Declined,
		})
	}
}
