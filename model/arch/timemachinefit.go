//go:build tensorflow

package arch

import (
	"slices"

	"forewarn/model"
	"forewarn/model/engine"
	"forewarn/model/net"
)

const (
	// A batch is pageRows rows of rowEvents events. Passages are packed into a row and hidden from one another.
	pageRows, rowEvents = 12, 40
	longestPast         = rowEvents - model.Lookahead

	decoderRate, decoderDecay = 0.006, 0.2
	// routineShare of the passages stay as in pre-training, so that routine events are not forgotten.
	routineShare = 0.15
)

func fitTimeMachine(job Job) ([]byte, error) {
	weights, err := job.weights(timeMachineMoves)
	if err != nil {
		return nil, err
	}
	places := newPlaces(&job)
	anywhere := func() passage {
		p := places.draw()
		return eventPassage(&job, p.Tokens[:p.at+1], p.Tokens[p.at+1:], p.Failed)
	}
	pretraining := eventLesson(&job, anywhere)
	pretraining.steps, pretraining.to = stepsFor(len(places.all), 1, 400), 0.2

	telling := tellingExamples(&job)
	tuning := eventLesson(&job, func() passage {
		if len(places.all) > 0 && job.Random.Float64() < routineShare {
			return anywhere()
		}
		example := &job.Examples[telling.draw(job.Random)]
		return eventPassage(&job, pastOf(example), example.Future, example.Failure != 0)
	})
	tuning.steps, tuning.from, tuning.to = stepsFor(job.Failures, 8, 1200), 0.2, 0.85

	for _, lesson := range []lesson{pretraining, tuning} {
		if err := lesson.teach(&job, weights); err != nil {
			return nil, err
		}
	}
	if job.Parent == nil {
		weights.Copy(eventStack+"/", leadStack+"/")
	}
	if err := leadLesson(&job).teach(&job, weights); err != nil {
		return nil, err
	}
	return freezeTimeMachine(weights, &job)
}

// tellingExamples favours the windows whose newest two precursors often come before a failure. The favour is the
// same whatever followed a window, so the probabilities that are learned stay true.
func tellingExamples(job *Job) lottery {
	type pair [2]model.Token
	pairOf := func(window []model.Slot) pair {
		for _, slot := range window {
			if slot.Token != window[0].Token && int(slot.Token) <= job.Precursors {
				return pair{window[0].Token, slot.Token}
			}
		}
		return pair{window[0].Token}
	}
	seen, doomed := map[pair]float64{}, map[pair]float64{}
	for _, example := range job.Examples {
		seen[pairOf(example.Window)] += float64(example.Weight)
		if example.Failure != 0 {
			doomed[pairOf(example.Window)]++
		}
	}
	var favoured lottery
	for _, example := range job.Examples {
		p := pairOf(example.Window)
		favoured.add(float64(example.Weight) * (doomed[p] + 2) / (seen[p] + 20))
	}
	return favoured
}

// passage is some events, oldest first, and what must be predicted at each of the last few.
type passage struct {
	events  []model.Token
	targets []int32
}

func pastOf(example *Example) []model.Token {
	var past []model.Token
	for _, slot := range slices.Backward(example.Window[:min(len(example.Window), longestPast)]) {
		past = append(past, slot.Token)
	}
	return past
}

// eventPassage asks for each event of the future, and then for the terminal phrase or for quiet.
func eventPassage(job *Job, past, future []model.Token, failed bool) passage {
	end := model.Token(0)
	if failed {
		end = model.Token(job.Tokens)
	}
	targets := slices.Concat(future[:min(len(future), model.Lookahead+1)], []model.Token{end})
	targets = targets[:min(len(targets), model.Lookahead+1)]
	return passage{slices.Concat(past[max(len(past)-longestPast, 0):], targets[:len(targets)-1]), targets}
}

// page fills a batch with passages: the phrases, their distances, the targets, and each target's weight.
func page(draw func() passage) []engine.Tensor {
	const size = pageRows * rowEvents
	phrases, targets, weights := make([]int32, size), make([]int32, size), make([]float32, size)
	distances := slices.Repeat([]float32{model.Unseen}, size*rowEvents)
	var used [pageRows]int
	for {
		p := draw()
		row := slices.IndexFunc(used[:], func(n int) bool { return n+len(p.events) <= rowEvents })
		if row < 0 {
			break
		}
		start := row*rowEvents + used[row]
		copy(phrases[start:], p.events)
		for i := range p.events {
			for j := range i + 1 {
				distances[(start+i)*rowEvents+used[row]+j] = float32(i - j)
			}
		}
		for i, target := range p.targets {
			at := start + len(p.events) - len(p.targets) + i
			targets[at], weights[at] = target, 1.0/size
		}
		used[row] += len(p.events)
	}
	return []engine.Tensor{
		intTensor(phrases, size), floatTensor(distances, pageRows, 1, rowEvents, rowEvents), intTensor(targets, size), floatTensor(weights, size),
	}
}

// stackLesson trains a stack on pages of passages. loss is given for each event.
func stackLesson(job *Job, stack string, draw func() passage, loss func(g *net.Graph, hidden, targets net.Value) net.Value) lesson {
	return lesson{
		rate:  decoderRate,
		batch: func() []engine.Tensor { return page(draw) },
		objective: func(g *net.Graph) net.Objective {
			phrases, distances, targets, weights := g.IntInput(-1), g.Input(-1, 1, rowEvents, rowEvents), g.IntInput(-1), g.Input(-1)
			hidden, _ := decode(g, job, stack, phrases, rowEvents, distances, nil)
			return net.Objective{
				Inputs: []net.Value{phrases, distances, targets, weights},
				Loss:   loss(g, hidden, targets).Mul(weights).Sum(0), Optimizer: net.Adam, Decay: decoderDecay,
			}
		},
	}
}

func eventLesson(job *Job, draw func() passage) lesson {
	return stackLesson(job, eventStack, draw, func(_ *net.Graph, hidden, targets net.Value) net.Value {
		return nextEvent(job, hidden).CrossEntropy(targets)
	})
}

// leadLesson trains the second stack on every prefix of every failure chain. A target is a pair of classes.
func leadLesson(job *Job) lesson {
	var prefixes []passage
	for i := range job.Examples {
		if example := &job.Examples[i]; example.Failure != 0 {
			pair := int32(job.LeadClasses.Of(example.Lead)*job.Classes) + example.Class
			prefixes = append(prefixes, passage{pastOf(example), []int32{pair}})
		}
	}
	draw := func() passage { return prefixes[job.Random.IntN(len(prefixes))] }
	l := stackLesson(job, leadStack, draw, func(g *net.Graph, hidden, pairs net.Value) net.Value {
		var leads, classes []int
		for pair := range (len(job.LeadClasses) + 1) * job.Classes {
			leads, classes = append(leads, pair/job.Classes), append(classes, pair%job.Classes)
		}
		return leadClass(job, hidden).CrossEntropy(g.Ints(leads...).Gather(pairs)).
			Add(failureClass(job, hidden).CrossEntropy(g.Ints(classes...).Gather(pairs)))
	})
	l.steps, l.rate, l.from, l.to = stepsFor(job.Failures, 3, 250), decoderRate/2, 0.85, 1
	return l
}
