package pipeline

import "forewarn/model"

// Use changes the model between two calls of Process. Node history and open alerts stay. After an error nothing has changed.
func (p *Pipeline) Use(m *model.Model) error {
	scorer, err := newScorer(m)
	if err != nil {
		return err
	}
	scorer.crowds.inherit(p.crowds())
	p.model, p.scorer, p.out.Model = m, scorer, m
	return nil
}
