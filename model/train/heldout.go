package train

import (
	"forewarn/internal/backtest"
	"forewarn/internal/history"
	"forewarn/model"
	"forewarn/parser/stamp"
)

// episodesOf runs a model over a period that it has not seen.
func episodesOf(p *period, m *model.Model) ([]backtest.Episode, error) {
	predictor, err := m.NewPredictor()
	if err != nil {
		return nil, err
	}
	var episodes []backtest.Episode
	warned := map[*outcome]int{} // the episode that each failure ends
	for _, s := range p.stretches {
		current, ending := -1, (*outcome)(nil)
		for moment := range p.replay(s, m.Shape(), m.Vocabulary) {
			next := p.next(s.node, moment.time)
			if !moment.word.Precursor || !p.teaches(s.node, moment.time, next) && (next == nil || !next.outage) {
				continue
			}
			if i, ok := warned[next]; ok {
				current = i
			} else if current < 0 || ending != nil || moment.time.Sub(lastStep(&episodes[current])) > p.horizon {
				current, episodes = len(episodes), append(episodes, backtest.Episode{Weight: s.weight})
			}
			if ending = next; next != nil {
				warned[next], episodes[current].Failure, episodes[current].Outage = current, &next.Failure, next.outage
			}
			var prediction [1]model.Prediction
			if err := predictor.Predict([][]history.Run{moment.window}, prediction[:]); err != nil {
				return nil, err
			}
			episodes[current].Steps = append(episodes[current].Steps, backtest.Step{Time: moment.time, Prediction: prediction[0]})
		}
	}
	for _, failure := range p.failures() {
		if _, ok := warned[failure]; !ok {
			episodes = append(episodes, backtest.Episode{Failure: &failure.Failure, Outage: failure.outage, Weight: 1})
		}
	}
	return episodes, nil
}

func lastStep(e *backtest.Episode) stamp.Time { return e.Steps[len(e.Steps)-1].Time }
