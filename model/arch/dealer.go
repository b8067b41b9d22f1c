//go:build tensorflow

package arch

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"forewarn/model"
	"forewarn/model/engine"
)

// dealer draws batches in which failures, and the survivors that look most like them, are common.
// Each example's weight undoes that favour, so the network still learns true probabilities.
type dealer struct {
	random    *rand.Rand
	horizon   float32
	doomed    []Example
	survivors []Example // shortest window first
	natural   lottery   // of survivors, as often as they occur
	favoured  lottery   // of survivors, as often as training needs them
}

// newDealer returns nil if no example leads to a failure.
func newDealer(job *Job) *dealer {
	d := &dealer{random: job.Random, horizon: float32(job.Horizon.Seconds())}
	for _, example := range job.Examples {
		if example.Failure != 0 {
			d.doomed = append(d.doomed, example)
		} else {
			d.survivors = append(d.survivors, example)
		}
	}
	if len(d.doomed) == 0 {
		return nil
	}
	slices.SortStableFunc(d.survivors, func(a, b Example) int { return cmp.Compare(len(a.Window), len(b.Window)) })
	for _, survivor := range d.survivors {
		d.natural.add(float64(survivor.Weight))
	}
	d.favoured = d.natural
	return d
}

// reweigh favours the survivors to which the network now gives a high risk.
func (d *dealer) reweigh(risks func(*model.Feed) (engine.Tensor, error)) error {
	var feed model.Feed
	var all []float32
	for batch := range slices.Chunk(d.survivors, 1024) {
		fill(&feed, batch)
		result, err := risks(&feed)
		if err != nil {
			return err
		}
		all = append(all, result.Floats...)
	}
	mean := 1e-9
	for i, risk := range all {
		mean += math.Sqrt(float64(risk)) * float64(d.survivors[i].Weight) / d.natural.total()
	}
	d.favoured = nil
	for i, risk := range all {
		d.favoured.add(float64(d.survivors[i].Weight) * (math.Sqrt(float64(risk)) + mean/4))
	}
	return nil
}

// deal returns varied copies of examples, a third of them doomed. The weights of those sum to 1.
func (d *dealer) deal(size int) []Example {
	batch := make([]Example, 0, size)
	doomed := size / 3
	for range doomed {
		example := d.vary(d.doomed[d.random.IntN(len(d.doomed))])
		example.Weight = 1 / float32(doomed)
		batch = append(batch, example)
	}
	for len(batch) < size && len(d.survivors) > 0 {
		i := d.favoured.draw(d.random)
		example := d.vary(d.survivors[i])
		example.Weight /= float32(d.favoured.share(i) * float64(size-doomed) * float64(len(d.doomed)))
		batch = append(batch, example)
	}
	return batch
}

const (
	// The deviations of the log of each gap, and of all gaps together.
	gapJitter, tempoJitter = 0.25, 0.1
	strayChance            = 0.6
)

// vary returns the example as it might as well have happened: a little faster or slower, among other stray lines.
func (d *dealer) vary(example Example) Example {
	jitter := func(deviation float64) float32 { return float32(math.Exp(d.random.NormFloat64() * deviation)) }
	window := make([]model.Slot, 0, hazardContext)
	tempo := jitter(tempoJitter)
	for i, slot := range example.Window {
		if i > 0 {
			slot.Age = window[i-1].Age + (slot.Age-example.Window[i-1].Age)*tempo*jitter(gapJitter)
		}
		slot.Span *= tempo * jitter(gapJitter)
		window = append(window, slot)
	}
	if len(d.survivors) > 0 && d.random.Float64() < strayChance {
		stray := d.survivors[d.natural.draw(d.random)].Window[0]
		stray.Age = d.horizon * float32(math.Pow(d.random.Float64(), 3))
		if !slices.ContainsFunc(window, func(s model.Slot) bool { return s.Token == stray.Token }) {
			window = append(window, stray)
			slices.SortStableFunc(window, func(a, b model.Slot) int { return cmp.Compare(a.Age, b.Age) })
		}
	}
	example.Window = window[:min(len(window), hazardContext)]
	return example
}

// fill makes a feed of the examples, as wide as the longest.
func fill(feed *model.Feed, examples []Example) {
	width := 1
	for _, example := range examples {
		width = max(width, len(example.Window))
	}
	feed.Reset(width)
	for _, example := range examples {
		feed.Add(example.Window)
	}
}

// lottery draws indices by weight. It holds the running sums of the weights.
type lottery []float64

func (l *lottery) add(weight float64) { *l = append(*l, l.total()+weight) }

func (l lottery) total() float64 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1]
}

func (l lottery) draw(random *rand.Rand) int {
	i, _ := slices.BinarySearch(l, random.Float64()*l.total())
	return i
}

func (l lottery) share(i int) float64 { return (l[i] - l[:i].total()) / l.total() }
