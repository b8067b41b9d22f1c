package listen

import (
	"errors"
	"sync"

	"forewarn/internal/service"
)

// inputOverhead is about what waiting input costs beside its text, here and in the service.
const inputOverhead = 512

// input is some logs that their sender will not send again.
type input struct {
	amount
	size  int
	offer func() error
	keep  func() // makes offer outlive the connection's buffer
	lost  func(error)
}

// waitingRoom holds input that has been predicted from, and that cannot be stored for now.
// Reading goes on meanwhile, since the next line may be a warning.
type waitingRoom struct {
	tally *tally

	mu    sync.Mutex
	queue []input
	bytes int
}

// fits lets an empty room take any size. Senders that ask at once may pass the limit by one input each.
func (w *waitingRoom) fits(size, limit int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.queue) == 0 || w.bytes+size <= limit
}

// storeOrKeep holds the sender back only when the waiting room is full.
func (a *Listeners) storeOrKeep(in input) {
	inOrder := func() error {
		_ = a.storeWaiting() // in is offered even so, to be predicted from
		return in.offer()
	}
	if a.waiting.fits(in.size, a.maxQueueBytes) {
		if err := inOrder(); errors.Is(err, service.ErrForeseen) {
			a.setWaiting(in, err)
			return
		} else if err == nil {
			return
		}
	}
	a.waiting.tally.add(in.amount)
	defer a.waiting.tally.remove(in.amount)
	if err := a.persist(inOrder); err != nil {
		in.lost(err)
	}
}

func (a *Listeners) setWaiting(in input, why error) {
	a.counts.log.Warn("logs wait in memory until they can be stored: a stop stores them, and a kill would lose them", "reason", why)
	in.keep()
	w := a.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally.add(in.amount)
	w.bytes += in.size + inputOverhead
	if w.queue = append(w.queue, in); len(w.queue) == 1 {
		a.running.Go(func() {
			if err := a.persist(a.storeWaiting); err != nil {
				w.abandon(err)
			}
		})
	}
}

// storeWaiting empties the room from its front, until an offer fails.
func (a *Listeners) storeWaiting() (err error) {
	w := a.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.queue) > 0 {
		func() {
			defer a.contain("one whose logs waited")
			err = w.queue[0].offer()
		}()
		if err != nil {
			return err
		}
		w.tally.remove(w.queue[0].amount)
		w.bytes -= w.queue[0].size + inputOverhead
		w.queue[0], w.queue = input{}, w.queue[1:]
	}
	return nil
}

func (w *waitingRoom) abandon(why error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, in := range w.queue {
		in.lost(why)
		w.tally.remove(in.amount)
	}
	w.queue, w.bytes = nil, 0
}
