package listen

import "sync"

// inputOverhead is about what waiting input costs beside its text, here and in the service.
const inputOverhead = 512

// waitingRoom holds input that has been predicted from, that cannot be stored for now, and that its sender will not
// send again. Reading goes on meanwhile, since the next line may be a warning.
type waitingRoom struct {
	mu    sync.Mutex
	queue []waitingInput
	bytes int
}

type waitingInput struct {
	size  int
	offer func() error
	lost  func(error)
}

// fits lets an empty room take any size. Senders that ask at once may pass the limit by one input each.
func (w *waitingRoom) fits(size, limit int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.queue) == 0 || w.bytes+size <= limit
}

func (a *Listeners) setWaiting(in waitingInput, why error) {
	a.counts.log.Warn("logs wait in memory until they can be stored, and a stop would lose them", "reason", why)
	w := a.waiting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bytes += in.size + inputOverhead
	if w.queue = append(w.queue, in); len(w.queue) == 1 {
		a.running.Go(func() {
			for more := true; more; in, more = w.next() {
				func() {
					defer a.contain("one whose logs waited")
					a.storeOrLose(in)
				}()
			}
		})
	}
}

// next drops the first input, and returns the one behind it.
func (w *waitingRoom) next() (in waitingInput, more bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bytes -= w.queue[0].size + inputOverhead
	w.queue[0] = waitingInput{}
	if w.queue = w.queue[1:]; len(w.queue) == 0 {
		w.queue = nil
		return waitingInput{}, false
	}
	return w.queue[0], true
}

func (a *Listeners) storeOrLose(in waitingInput) {
	if err := a.persist(in.offer); err != nil {
		in.lost(err)
	}
}
