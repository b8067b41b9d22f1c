package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/base/guard"
	"forewarn/internal/eval/operators"
	"forewarn/internal/eval/watchlist"
	"forewarn/internal/orders"
	"forewarn/parser/nodename"
)

const (
	maxFoundFailures = 20_000
	refitEvery       = time.Minute
	// After a fit comes a rest this many times as long, so that a storm of failures cannot take a core from the logs.
	restPerFit = 20
)

// watch is the service's side of the watch list. It is under the service's lock, and all work on it is done outside.
type watch struct {
	found watchlist.Found
	file  disk.Record[watchlist.Record]
	saved int // found's changes at the last save; under the lock "changing"

	shown   *watchlist.List
	trusted *watchlist.List // without the starter model's opinions
	steered []string

	recordsErr, steeringErr error
	stop                    context.CancelFunc
}

// Watchlist is the ranking as it stands. It must not be changed.
type Watchlist struct {
	*watchlist.List
	Steered []string
}

// Watchlist returns the last fit.
func (s *Service) Watchlist() Watchlist {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Watchlist{cmp.Or(s.watch.shown, new(watchlist.List)), s.watch.steered}
}

// whileOpen runs work in the service's turn, and reports whether it did.
func (s *Service) whileOpen(work func(*enricher)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.delivery != nil {
		work(s.enricher)
	}
	return s.delivery != nil
}

// inThisTurn is whileOpen for a caller that holds the lock.
func (s *Service) inThisTurn(work func(*enricher)) bool {
	work(s.enricher)
	return true
}

func (w *watch) problems() (problems []Problem) {
	if w.recordsErr != nil {
		problems = append(problems, Problem{Kind: "failures_file", Title: "The watch list cannot read the record of failures", Detail: w.recordsErr.Error()})
	}
	if w.steeringErr != nil {
		problems = append(problems, Problem{Kind: "steering_failing", Title: "Cannot set the nodes' weights", Detail: w.steeringErr.Error()})
	}
	return problems
}

// recoverFailures sets aside a file that it cannot read, which may be a later release's.
func (s *Service) recoverFailures() {
	w := &s.watch
	w.file = disk.Record[watchlist.Record]{Path: filepath.Join(s.enricher.config.StateFolder(), "failures.json"), Format: 1}
	record, err := w.file.Load()
	if err != nil {
		s.log.Error("the watch list starts with no past failures", "error", errors.Join(err, disk.SetAside(w.file.Path)))
	}
	w.found.Limit = maxFoundFailures
	w.found.Restore(record)
	w.saved = w.found.Changes()
}

// saveFailures holds the chunks up only to copy.
func (s *Service) saveFailures() {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.keepFailures(s.whileOpen)
}

// keepFailures bounds the failures found, and writes them if they have changed.
func (s *Service) keepFailures(inTurn func(func(*enricher)) bool) {
	w := &s.watch
	var record watchlist.Record
	changes := w.saved
	take := func(*enricher) {
		if changes = w.found.Changes(); changes != w.saved {
			record = w.found.Record()
		}
	}
	inTurn(take)
	if excess := record.Excess(maxFoundFailures); len(excess) > 0 {
		inTurn(func(e *enricher) { w.found.Forget(excess); take(e) })
	}
	if changes == w.saved {
		return
	}
	if err := w.file.Save(record); err != nil {
		s.reminders.Error("cannot save the failures for the watch list", "error", err)
		return
	}
	w.saved = changes
}

// fitter is what one fit leaves for the next.
type fitter struct {
	enricher *enricher // of the configuration that the rest is for
	names    *nodename.Map
	ledger   *operators.Ledger
	version  string // of the operators' file
	news     news
	fitted   time.Time
}

// news differs when there is cause to fit again.
type news struct {
	failures, nodes int
	alerts          int64
	orders          *orders.State
}

// keepWatch fits the list again whenever there is cause, and tells fitted of the first time.
func (s *Service) keepWatch(ctx context.Context, fitted func()) {
	var f fitter
	for open := true; open; {
		began := time.Now()
		if err := guard.Func(func() error { open = s.refit(&f); return nil })(); err != nil {
			s.log.Error("cannot fit the watch list", "error", err)
			began = began.Add(-refitEvery)
		}
		fitted()
		open = open && pause(ctx, min(max(tickInterval, restPerFit*time.Since(began)), refitEvery))
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Service) refit(f *fitter) (open bool) {
	var current *enricher
	var latest news
	if !s.whileOpen(func(e *enricher) {
		nodes, _ := e.pipeline.Nodes()
		current, latest = e, news{s.watch.found.Changes(), nodes, s.stats.Alerts, s.orders.State()}
	}) {
		return false
	}
	if reread, err := f.readRecords(current); reread {
		if s.whileOpen(func(*enricher) { s.watch.recordsErr = err }); err != nil {
			s.log.Error("the watch list goes on with what it had of failures_file", "error", err)
		}
	} else if latest == f.news && time.Since(f.fitted) < refitEvery {
		return true
	}
	f.news, f.fitted = latest, time.Now()
	return s.fit(watchlist.Sources{Ledger: f.ledger, Names: f.names})
}

func (s *Service) fit(sources watchlist.Sources) (open bool) {
	var (
		opinions []watchlist.Opinion
		starter  bool
	)
	s.whileOpen(func(e *enricher) {
		sources.At, sources.Found, sources.Size = s.board.Clock(s.now()), s.watch.found.Record(), len(e.pipeline.Names(math.MaxInt))
		sources.Down = watchlist.Down(e.pipeline, sources.At)
		opinions, starter = watchlist.Opinions(e.pipeline, e.model, sources.At), e.model != nil && e.model.Starter
	})
	sources.Found.Spells = s.afterVerdicts(sources.Found.Spells)
	// The operators, and Slurm in the logs, may know a node by its nid.
	for nid, name := range sources.NIDs() {
		s.whileOpen(func(e *enricher) {
			if node := e.pipeline.Detail(name, sources.At); node != nil {
				sources.Names.Learn(nid, node.Name)
			}
		})
	}
	history, err := sources.History()
	if err != nil {
		return s.whileOpen(func(*enricher) { s.watch.recordsErr = err })
	}
	trusted := watchlist.Rank(history)
	shown := trusted.With(opinions)
	if !starter {
		trusted = shown
	}
	return s.whileOpen(func(*enricher) { s.watch.shown, s.watch.trusted = shown, trusted })
}

// readRecords reads the operators' file if it or the configuration has changed. After an error the last good copy stays.
func (f *fitter) readRecords(e *enricher) (reread bool, err error) {
	path, version := e.config.Response.FailuresFile, ""
	var paths []string
	if path != "" {
		paths = []string{path}
		if info, err := os.Stat(path); err == nil { // reading it will say what is wrong
			version = fmt.Sprint(info.ModTime(), info.Size(), info.Mode())
		}
	}
	if e == f.enricher && version == f.version {
		return false, nil
	}
	f.enricher, f.version = e, version
	names := e.parts.Options.Nodes.Clone()
	ledger, err := operators.LoadLedger(paths, nil, e.parts.Zone, names)
	if err == nil {
		_, err = ledger.Repairs()
	}
	if err == nil {
		f.ledger, f.names = ledger, names
	} else if f.ledger == nil {
		f.ledger, f.names = new(operators.Ledger), names
	}
	return true, err
}
