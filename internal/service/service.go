// Package service is what the plugin and the agent share: it takes a chunk, enriches it, and appends it to the spool.
//
// A nil error means that the chunk is on disk. Input that comes again, after a retry or a restart, is neither
// fed to the predictor nor written again. Trouble with the model, the stored state or our own code costs
// predictions and never logs. Lines that must be refused for now are predicted from at once, and stored when they come again.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"forewarn/internal/base/throttle"
	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/document"
	"forewarn/internal/eval/scoreboard"
	"forewarn/internal/ingest/repeats"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/notify"
)

var (
	// ErrForeseen marks input that has been predicted from, so that its listener may read on.
	// Like any other error of an Ingest method, it means "not yet".
	ErrForeseen = errors.New("warnings go on")

	errClosed = errors.New("the service is stopped")
)

// Service is safe for concurrent use. Chunks take turns, since a node's history needs them in some order.
type Service struct {
	log *slog.Logger
	now func() time.Time

	reminders *throttle.Log

	// changing is held by whatever replaces the model or the configuration, which loads them while logs flow.
	// The delivery, the enricher and its model change only under both locks.
	changing sync.Mutex

	mu        sync.Mutex
	delivery  *deliver.Delivery // nil once closed
	thrifty   sync.Once
	started   bool
	enricher  *enricher
	memory    *repeats.Memory
	stats     Stats
	declines  map[alert.State]int64
	board     scoreboard.Board
	journal   scoreboard.Journal
	scoreFile scoreFile
	intake    string // where to send logs
	watch     watch

	orders   orders.Book // it and the controls need no lock
	controls atomic.Pointer[Controls]

	// The commit in hand. It is pending from when the pipeline has seen its lines until the spool has taken it.
	events  document.Packed
	state   []byte
	pending bool

	// These go with the next commit of any kind.
	alerts document.Batch
	// A disk that refuses a chunk may still take its alerts. After a kill, the chunk comes again and raises them anew.
	alertsBefore map[document.ID]bool
	notices      []notify.Notice

	unsaved        bool // refused lines have changed the state since the last checkpoint
	stateOwed      bool // some changes are in no commit, so only a checkpoint can store them
	opened, saved  time.Time
	checkpointSize int
	holding        bool      // a sender was refused, and there has been no room since
	heldBack       time.Time // when a sender was last made to wait

	takenLines map[document.ID]bool // raw lines that went into a pending commit, and that their listener will offer again
}

// Open locks the state folder and takes up the state in it. Nothing is sent before Start.
func Open(cfg *config.Config, log *slog.Logger) (*Service, error) {
	s := &Service{log: log, now: time.Now, opened: time.Now(), saved: time.Now(), takenLines: map[document.ID]bool{}, declines: map[alert.State]int64{}}
	s.reminders = throttle.New(log, time.Minute, s.clock)
	var err error
	if s.enricher, err = s.newEnricher(cfg); err != nil {
		return nil, err
	}
	if s.delivery, err = s.openDelivery(cfg, s.enricher); err != nil {
		return nil, errors.Join(err, s.enricher.close())
	}
	s.memory = s.recoverState()
	s.recoverFailures()
	s.recoverOrders()
	s.recoverRecent()
	s.enrol()
	s.board.Use(s.enricher.model, s.now())
	s.recoverScore()
	s.announce("started")
	return s, nil
}

func (s *Service) clock() time.Time { return s.now() }

// Start begins to send. It is called once.
func (s *Service) Start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	s.enricher.responder.Start(s.enricher.pipeline)
	s.delivery.Start()
	s.startWatch()
	go s.keepTime()
}

// ModelError says why there are no predictions, or is nil.
func (s *Service) ModelError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.enricher.modelErr
}

func (s *Service) announce(what string) {
	nodes, _ := s.enricher.pipeline.Nodes()
	s.log.Info(what, "model", s.enricher.modelID(), "state_dir", s.enricher.config.StateFolder(), "known_nodes", nodes)
	switch m := s.enricher.model; {
	case s.enricher.config.RouteOnly:
		s.log.Info("route_only is set: lines are parsed and passed on, and the agents that read them predict")
	case m == nil:
		s.remindOfModel()
	case m.Silent != "":
		s.log.Warn("this model raises no alerts", "reason", m.Silent)
	case m.Starter:
		s.log.Warn("the starter model knows only simulated logs: run \"forewarn train\" on this site's logs, and set model")
	}
}

// Close drains the spool to every healthy sink until ctx or drain_timeout ends. The rest waits for the next Open.
func (s *Service) Close(ctx context.Context) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.delivery == nil {
		return nil
	}
	weightsBack := s.stopWatch()
	defer weightsBack()
	// A commit that still cannot be stored was never acknowledged, so its sender still has it.
	stored := s.finishCommit() == nil
	if s.warn(); stored {
		s.enricher.responder.MarkDrained(s.enricher.pipeline)
		s.checkpoint()
	}
	s.keepScore(s.inThisTurn)
	s.loseAlerts()
	err := errors.Join(s.enricher.learning.Close(), s.delivery.Close(ctx), s.enricher.close())
	s.enricher.responder.Close(ctx)
	s.stats.Delivery, s.delivery = s.delivery.Stats(), nil
	s.logSummary()
	if err != nil {
		return fmt.Errorf("cannot stop cleanly: %w", err)
	}
	return nil
}
