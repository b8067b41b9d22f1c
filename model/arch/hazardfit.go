//go:build tensorflow

package arch

import (
	"math"

	"forewarn/model"
	"forewarn/model/engine"
	"forewarn/model/net"
)

const (
	hazardBatch = 192
	hazardRate  = 0.01
	hazardDecay = 0.1
	// emphasis is how much more a failure counts in training than it should. The frozen network takes it out again.
	emphasis = 2
	// rounds is how often the network is asked which survivors it takes for failures.
	rounds = 8
	// What the other heads count for in the loss, beside the risk.
	leadWeight, waitWeight, classWeight, nextWeight = 0.5, 0.2, 0.1, 0.01
)

// hazardSteps follows the number of failures: longer training on few of them only learns them by heart.
func hazardSteps(failures int) int { return min(1800+2*failures, 8000) }

func fitHazard(job Job) ([]byte, error) {
	weights, err := job.weights(hazardMoves)
	if err != nil {
		return nil, err
	}
	var risk net.Value
	objective := func(g *net.Graph) net.Objective {
		phrases, features := windowInputs(g)
		weight, failed, canWait, lead, class, next := g.Input(-1), g.Input(-1), g.Input(-1), g.Input(-1, 1), g.IntInput(-1), g.IntInput(-1)
		heads := hazardNetwork(g, &job, phrases, features)
		risk = heads.risk.Sigmoid()

		ifFailed := pinball(g, lead.Sub(heads.lead)).Scale(leadWeight).
			Add(heads.wait.BinaryCrossEntropy(canWait).Scale(waitWeight)).
			Add(heads.class.CrossEntropy(class).Scale(classWeight))
		loss := heads.risk.BinaryCrossEntropy(failed).Add(ifFailed.Mul(failed)).Add(heads.next.CrossEntropy(next).Scale(nextWeight))
		return net.Objective{
			Inputs: []net.Value{phrases, features, weight, failed, canWait, lead, class, next},
			Loss:   loss.Mul(weight).Sum(0), Optimizer: net.Adam, Decay: hazardDecay,
		}
	}
	l := lesson{objective: objective, rate: hazardRate, to: 1}
	if dealer := newDealer(&job); dealer != nil {
		l.steps = hazardSteps(job.Failures)
		l.batch = func() []engine.Tensor { return hazardTensors(dealer.deal(hazardBatch)) }
		l.review = func(trainer *net.Trainer, step, steps int) error {
			if step%(steps/rounds+1) != 0 || step == 0 {
				return nil
			}
			return dealer.reweigh(func(feed *model.Feed) (engine.Tensor, error) { return trainer.Evaluate(risk, feed[:]...) })
		}
	}
	if err := l.teach(&job, weights); err != nil {
		return nil, err
	}
	return freezeHazard(weights, &job)
}

// hazardTensors lays out a batch in the order of the objective's inputs.
func hazardTensors(examples []Example) []engine.Tensor {
	size := len(examples)
	floats := func(shape ...int) engine.Tensor { return engine.Tensor{Shape: shape, Floats: make([]float32, size)} }
	ints := func() engine.Tensor { return engine.Tensor{Shape: []int{size}, Ints: make([]int32, size)} }
	weight, failed, canWait, lead, class, next := floats(size), floats(size), floats(size), floats(size, 1), ints(), ints()
	var feed model.Feed
	fill(&feed, examples)
	for i, example := range examples {
		weight.Floats[i], next.Ints[i] = example.Weight, example.Next
		if example.Failure != 0 {
			if example.CanWait {
				canWait.Floats[i] = 1
			}
			weight.Floats[i] *= emphasis
			failed.Floats[i], lead.Floats[i], class.Ints[i] = 1, float32(math.Log1p(float64(example.Lead))), example.Class
		}
	}
	return []engine.Tensor{feed[0], feed[1], weight, failed, canWait, lead, class, next}
}
