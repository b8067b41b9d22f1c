package drain

import "time"

// A case whose line came late waits until the lines that were queued behind it have been read, since they may show a reboot.

const (
	// LiveDelay is how long a live line may take to arrive.
	LiveDelay = 30 * time.Second
	// A backlog is at its end when no line of it has come for this long. A sender that is retrying pauses between
	// two chunks, so silence proves less than later lines do.
	backlogPause, livePause = time.Minute, 2 * time.Second
	// recheck is how often waiting cases are looked at.
	recheck = 250 * time.Millisecond
)

// backlog is what is known of the lines behind a case.
type backlog struct {
	met      time.Time // when the case was read
	lastLate time.Time // when a line of the backlog last came
	pause    time.Duration
	counted  bool
}

func (b backlog) isRead(now time.Time) bool { return b.pause > 0 && now.Sub(b.lastLate) >= b.pause }

// Hear takes the times of the oldest and the newest line of a chunk. Lines that are never later than steadyDelay
// stop counting as a backlog once they are dated after the case was met.
func (d *Drainer) Hear(oldest, newest time.Time, steadyDelay time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.now()
	for key, c := range d.open {
		b := &c.backlog
		if !c.Late {
			continue
		}
		isLate := func(at time.Time) bool { return b.met.Sub(at) > LiveDelay || now.Sub(at) > max(steadyDelay, LiveDelay) }
		if isLate(oldest) {
			b.lastLate, b.pause = now, backlogPause
		}
		if !isLate(newest) {
			b.pause = livePause
		}
		d.open[key] = c
	}
}

// awaitsBacklog reports whether a case must wait. It says so once.
func (d *Drainer) awaitsBacklog(c Case) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	open := d.open[c.key()]
	if open.ID != c.ID || !open.Late {
		return false
	}
	if open.Late = !open.backlog.isRead(d.now()); open.Late && !open.backlog.counted {
		open.backlog.counted = true
		d.stats.Stale.Backlog++
		d.log.Warn("a node's line came late, so nothing is done until the backlog is read; if it is live, check the node's clock",
			"node", c.Node, "alert", c.ID, "dated", c.Raised)
	}
	d.open[c.key()] = open
	return open.Late
}
