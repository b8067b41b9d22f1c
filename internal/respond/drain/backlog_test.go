package drain

import (
	"log/slog"
	"testing"
	"time"

	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/test/testenv"
)

func TestWhenABacklogHasEnded(t *testing.T) {
	const never = 10 * time.Minute
	steady := func(delay time.Duration) func(time.Duration) []time.Duration {
		return func(time.Duration) []time.Duration { return []time.Duration{delay} }
	}
	for name, test := range map[string]struct {
		delays func(since time.Duration) []time.Duration // of the chunks that come in each second
		want   time.Duration
	}{
		"nothing has come since the start": {func(time.Duration) []time.Duration { return nil }, never},
		"the lines are live":               {steady(0), livePause},
		"they are steadily a minute late":  {steady(time.Minute), 29*time.Second + livePause},
		"they stay six minutes behind":     {steady(6 * time.Minute), never},
		"the sender stops": {func(since time.Duration) []time.Duration {
			return map[time.Duration][]time.Duration{0: {time.Minute}}[since]
		}, backlogPause},
		"one feed is live while another catches up": {func(since time.Duration) []time.Duration {
			if since <= 20*time.Second {
				return []time.Duration{2 * time.Minute, 0}
			}
			return []time.Duration{0}
		}, 20*time.Second + livePause},
	} {
		r := &rig{time: time.Now()}
		d, err := New(Settings{}, slurm.Client{}, "", window, nil, func() time.Time { return r.time }, slog.New(slog.DiscardHandler))
		testenv.Must(t, err)
		c := r.alertOn("nid1")
		c.Late = true
		d.Follow(c)
		var since time.Duration
		for ; since < never; since, r.time = since+time.Second, r.time.Add(time.Second) {
			for _, delay := range test.delays(since) {
				d.Hear(r.time.Add(-delay), r.time.Add(-delay), 5*time.Minute)
			}
			if !d.awaitsBacklog(c) {
				break
			}
		}
		if since != test.want || d.Stats().Stale.Backlog != 1 {
			t.Errorf("%s: it waited %v, want %v; counted %+v", name, since, test.want, d.Stats().Stale)
		}
	}
}

func TestAnAlertGrowsOverdueWhileItWaits(t *testing.T) {
	r := &rig{t: t, slurm: testenv.StartSlurm(t), dir: t.TempDir(), time: time.Now()}
	r.restart(Settings{Drain: true, MaxPercent: new(100.0)})
	c := r.alertOn("nid00002")
	c.Late = true
	r.expect(c, "until the backlog is read", "")
	r.time = r.time.Add(121 * time.Second)
	r.expect(c, "that time has passed", "")
	if stats := r.Stats(); stats.Stale != (StaleStats{Backlog: 1, Overdue: 1}) || stats.Waiting != 0 {
		t.Errorf("got %+v", stats)
	}
}
