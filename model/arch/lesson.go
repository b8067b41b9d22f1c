//go:build tensorflow

package arch

import (
	"cmp"
	"math"
	"math/rand/v2"

	"forewarn/model"
	"forewarn/model/engine"
	"forewarn/model/net"
)

// lesson is one phase of training.
type lesson struct {
	objective func(*net.Graph) net.Objective
	batch     func() []engine.Tensor
	// review, if set, comes before each step.
	review func(trainer *net.Trainer, step, steps int) error
	steps  int // with none, the weights keep their first values
	rate   float64
	// The part of the job's progress that it covers.
	from, to float64
}

func (l lesson) teach(job *Job, weights *net.Weights) error {
	trainer, err := net.NewTrainer(weights, l.objective)
	if err != nil {
		return err
	}
	defer trainer.Close() //nolint:errcheck // nothing of it is kept
	l.steps, l.rate = job.pace(l.steps, l.rate)
	for step := range l.steps {
		if l.review != nil {
			if err := l.review(trainer, step, l.steps); err != nil {
				return err
			}
		}
		if err := cmp.Or(job.Context.Err(), trainer.Step(net.Schedule(l.rate, step, l.steps), l.batch()...)); err != nil {
			return err
		}
		job.Progress(l.from + (l.to-l.from)*float64(step+1)/float64(l.steps))
	}
	job.Progress(l.to)
	return trainer.Finish()
}

// stepsFor grows with the number of things to learn from, up to most. It is zero if there are none.
func stepsFor(things, each, most int) int { return min(things*each, most) }

func floatTensor(values []float32, shape ...int) engine.Tensor {
	return engine.Tensor{Shape: shape, Floats: values}
}

func intTensor(values []int32, shape ...int) engine.Tensor {
	return engine.Tensor{Shape: shape, Ints: values}
}

// pinball is least, for each row of misses [N, 3], when they are from the 10%, 50% and 90% quantiles.
func pinball(g *net.Graph, miss net.Value) net.Value {
	return miss.Mul(g.Floats([]float32{0.1, 0.5, 0.9}, 3)).Add(miss.Scale(-1).Relu()).Sum(1)
}

// place is one event of a sequence.
type place struct {
	*Sequence
	at int
}

// places draws events from a job's sequences. Rare phrases come up more often than they occur, which changes
// nothing about what follows each.
type places struct {
	random  *rand.Rand
	all     []place
	lottery lottery
}

func newPlaces(job *Job) *places {
	counts := map[model.Token]float64{}
	for _, sequence := range job.Sequences {
		for _, token := range sequence.Tokens {
			counts[token] += float64(sequence.Weight)
		}
	}
	p := &places{random: job.Random}
	for i := range job.Sequences {
		sequence := &job.Sequences[i]
		for at, token := range sequence.Tokens {
			p.all = append(p.all, place{sequence, at})
			p.lottery.add(float64(sequence.Weight) / math.Sqrt(counts[token]))
		}
	}
	return p
}

func (p *places) draw() place { return p.all[p.lottery.draw(p.random)] }

// token returns the token that lies offset events later, or zero beyond either end.
func (p place) token(offset int) model.Token {
	if i := p.at + offset; i >= 0 && i < len(p.Tokens) {
		return p.Tokens[i]
	}
	return 0
}
