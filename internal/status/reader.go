package status

import (
	"errors"
	"time"

	"forewarn/internal/base/guard"
	"forewarn/internal/pipeline"
	"forewarn/internal/service"
)

// freshFor is how long a sweep of every node is shared, so that a wall of screens costs the logs no more than one does.
const freshFor = time.Second

var errStuck = errors.New("the service has been busy with one chunk for seconds: check that its disk answers")

// reader takes turns at a Source. A service that is stuck gives an error, and holds up one goroutine at most.
type reader struct {
	source   Source
	now      func() time.Time
	patience time.Duration

	turn    chan struct{} // whoever has put the token in may use the source and what follows
	notable recent[[]pipeline.NodeView]
	names   recent[[]string]
	aliases recent[map[string][]string]
}

func newReader(source Source, now func() time.Time) *reader {
	return &reader{source: source, now: now, patience: 5 * time.Second, turn: make(chan struct{}, 1)}
}

// recent is an answer that is shared, and so must not be changed.
type recent[T any] struct {
	value T
	at    time.Time
}

func (r *recent[T]) get(now func() time.Time, fetch func() T) T {
	if now().Sub(r.at) >= freshFor {
		r.value = fetch()
		r.at = now()
	}
	return r.value
}

func ask[T any](r *reader, question func() T) (none T, err error) {
	tooLong := time.After(r.patience)
	select {
	case r.turn <- struct{}{}:
	case <-tooLong:
		return none, errStuck
	}
	var reply T
	done := make(chan error, 1)
	go func() {
		done <- guard.Func(func() error { reply = question(); return nil })()
		<-r.turn
	}()
	select {
	case err := <-done:
		return reply, err
	case <-tooLong:
		return none, errStuck
	}
}

func (r *reader) overview() (*service.Overview, error) { return ask(r, r.source.Overview) }

func (r *reader) notableNodes() ([]pipeline.NodeView, error) {
	return ask(r, func() []pipeline.NodeView { return r.notable.get(r.now, r.source.NotableNodes) })
}

func (r *reader) nodeNames() ([]string, error) {
	return ask(r, func() []string { return r.names.get(r.now, func() []string { return r.source.NodeNames(maxNodes) }) })
}
