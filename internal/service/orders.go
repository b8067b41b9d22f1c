package service

import (
	"math"
	"slices"
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/eval/watchlist"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline/life"
	"forewarn/internal/respond"
)

// Controls are what an administrator's orders go through. They need no turn, so acting can be stopped while a chunk is stuck.
type Controls struct {
	Orders    *orders.Book
	Responder *respond.Responder
	Zone      *time.Location
	Now       func() time.Time
}

// Controls returns those of the present configuration.
func (s *Service) Controls() *Controls { return s.controls.Load() }

func (s *Service) offerControls() {
	s.controls.Store(&Controls{&s.orders, s.enricher.responder, s.enricher.parts.Zone, s.clock})
}

func (s *Service) recoverOrders() {
	if !s.orders.Open(s.enricher.config.StateFolder(), s.log) {
		s.stats.StateErrors++
	}
	s.board.Orders = &s.orders
	s.offerControls()
}

func (s *Service) orderProblems() []Problem {
	if !s.orders.State().Lost {
		return nil
	}
	return []Problem{{
		Kind: "orders_lost", Title: "The silences and verdicts are lost, so no node is acted on",
		Detail: `The file orders.json in state_dir could not be read. Give the silences again, and run "forewarn acting resume".`,
	}}
}

// Aliases returns the other names of each of these nodes, or with none of every node that has been heard of.
func (s *Service) Aliases(nodes ...string) map[string][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(nodes) == 0 {
		nodes = s.enricher.pipeline.Names(math.MaxInt)
	}
	aliases := make(map[string][]string, len(nodes))
	for _, node := range nodes {
		aliases[node] = s.enricher.pipeline.Aliases(node)
	}
	return aliases
}

// FoundFailures returns the failures that the logs have shown, in no order.
func (s *Service) FoundFailures() []watchlist.Spell {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.watch.found.Record().Spells
}

// afterVerdicts returns the failures found, without those that were planned and with those that only a verdict knows of.
func (s *Service) afterVerdicts(found []watchlist.Spell) []watchlist.Spell {
	if err := s.orders.NoteFailures(func() eval.Failures {
		all := eval.Failures{}
		for _, spell := range found {
			all.Add(life.Failure{Node: spell.Node, Time: spell.Time}, false)
		}
		return all
	}); err != nil {
		s.log.Warn("cannot note which failures followed the alerts that have verdicts", "error", err)
	}
	verdicts := s.orders.State().Verdicts
	planned := verdicts.Of(orders.Planned)
	found = slices.DeleteFunc(found, func(spell watchlist.Spell) bool { return planned.Cover(spell.Node, spell.Time) })
	for _, f := range verdicts.Unlogged() {
		found = append(found, watchlist.Spell{Node: f.Node, Time: f.Time, Class: f.Class})
	}
	return found
}
