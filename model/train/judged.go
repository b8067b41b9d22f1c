package train

import (
	"sync"

	"forewarn/internal/eval"
	"forewarn/parser/stamp"
)

// judgedTimes keeps what judged has found, for all the periods of one corpus that exclude the same.
type judgedTimes struct {
	mu    sync.Mutex
	known map[extent]eval.Judged
}

type extent struct {
	from, to stamp.Time
	heldOut  fold
}

func newJudgedTimes() *judgedTimes { return &judgedTimes{known: map[extent]eval.Judged{}} }

// judged returns its time with logs that is neither excluded nor held out.
func (p *period) judged() eval.Judged {
	p.times.mu.Lock()
	defer p.times.mu.Unlock()
	key := extent{p.from, p.to, p.heldOut}
	judged, known := p.times.known[key]
	if !known {
		judged = eval.JudgedOf(p.heard.Within(p.from, p.to).Without(p.heldOut.holds), p.excluded, p.names, p.machineSize)
		p.times.known[key] = judged
	}
	return judged
}

// setExcluded also forgets the judged times, which depend on it.
func (p *period) setExcluded(excluded func(node string, at stamp.Time) bool) {
	p.excluded, p.times = excluded, newJudgedTimes()
}
