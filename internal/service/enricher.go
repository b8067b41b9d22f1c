package service

import (
	"errors"

	"forewarn/internal/base/guard"
	"forewarn/internal/config"
	"forewarn/internal/deliver/ecs"
	"forewarn/internal/deliver/edge"
	"forewarn/internal/ingest/chunk"
	"forewarn/internal/pipeline"
	"forewarn/internal/respond"
	"forewarn/model"
	"forewarn/model/learn/serving"
	"forewarn/parser"
)

// enricher is everything between a chunk and its documents that one configuration decides.
type enricher struct {
	config   *config.Config
	model    *model.Model // nil when it could not be loaded
	modelErr error        // and why
	parts    Parts

	configured *model.Model // the same as model, unless a learned one serves
	given      model.Given  // the threshold that the configuration comes to

	decoder    *chunk.Decoder
	parsing    parser.Options
	unverified *chunk.Decoder // apart, so that such lines change nothing for the others
	pipeline   Pipeline
	encoder    *ecs.Encoder
	responder  *respond.Responder
	learning   *serving.Learning
	standingBy bool      // its source has nothing to read
	problems   []Problem // of that source
}

// newEnricher fails for wrong settings, but not for a model that cannot be used.
func (s *Service) newEnricher(cfg *config.Config) (*enricher, error) {
	e := &enricher{config: cfg, encoder: ecs.NewEncoder(cfg.Only)}
	if cfg.RouteOnly {
		e.encoder.Annotate = new(edge.Counter).AppendRoute
	}
	if err := guard.Func(e.loadModel)(); err != nil {
		_ = e.close() // err says more
		e.model, e.configured, e.modelErr = nil, nil, err
		if err := e.assemble(nil); err != nil {
			return nil, err
		}
	}
	e.learning = serving.New(serving.Options{
		Settings: cfg.Learning, StateDir: cfg.StateFolder(), MinFree: cfg.Delivery.Floor(),
		ModelDir: cfg.Model, Engine: cfg.Engine, Configured: e.configured, Given: e.given, Now: s.clock, Log: s.log,
	})
	var err error
	env := respond.Environment{StateDir: cfg.StateFolder(), Zone: e.parts.Zone, Now: s.clock, Log: s.log, RouteOnly: cfg.RouteOnly, Orders: &s.orders}
	if e.responder, err = respond.New(cfg.Response, env); err != nil {
		return nil, errors.Join(err, e.close())
	}
	s.serve(e, e.learning.Promoted(e.model))
	return e, nil
}

func (e *enricher) loadModel() (err error) {
	if e.config.RouteOnly {
		return e.assemble(nil)
	}
	if e.model, e.given, err = model.LoadAlerting(e.config.Model, e.config.Engine, e.config.Alerting); err != nil {
		return err
	}
	e.configured = e.model
	return e.assemble(e.model.Catalog())
}

func (e *enricher) assemble(modelCatalog []byte) error {
	options, nodes, err := e.config.Open(modelCatalog)
	if err != nil {
		return err
	}
	lines, err := parser.New(options)
	if err != nil {
		return err
	}
	e.parsing = options
	e.parts = Parts{Parser: lines, Zone: options.Zone, RouteOnly: e.config.RouteOnly}
	e.parts.Options = pipeline.Options{Model: e.model, Nodes: nodes, Actions: e.config.Actions}
	own := e.parts.Options
	own.Nodes = nodes.Clone()
	e.parts.Pipeline, err = pipeline.New(own)
	e.pipeline, e.decoder = e.parts.Pipeline, chunk.NewDecoder(lines).WithNames(e.config.Fields)
	return err
}

// serve swaps the model, if it is given one, and frees the learned one that is left over.
func (s *Service) serve(e *enricher, m *model.Model) {
	if m == nil {
		return
	}
	err := guard.Func(func() error { return e.pipeline.Use(m) })()
	if err == nil {
		e.model, e.parts.Options.Model, m = m, m, e.model
	}
	if m != e.configured {
		err = errors.Join(err, m.Close())
	}
	if err != nil {
		s.log.Error("cannot use the promoted model: see `forewarn model status`", "serving", e.modelID(), "error", err)
	}
}

func (e *enricher) modelID() string {
	if e.model == nil {
		return "none"
	}
	return e.model.ID
}

func (e *enricher) close() error {
	if e.model == nil {
		return nil
	}
	if e.model != e.configured {
		return errors.Join(e.model.Close(), e.configured.Close())
	}
	return e.model.Close()
}

// panicOf runs work, and returns an error only if it panics, which would otherwise take Fluent Bit down.
func panicOf(work func()) error {
	return guard.Func(func() error {
		work()
		return nil
	})()
}
