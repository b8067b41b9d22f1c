package train

import (
	"slices"

	"forewarn/internal/backtest"
	"forewarn/model"
	"forewarn/model/arch"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
)

// classesOf lists the failure classes of a period.
func classesOf(failures []*outcome) []catalog.Class {
	classes := []catalog.Class{catalog.Unclassified}
	for _, failure := range failures {
		classes = append(classes, failure.Class)
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}

// examplesOf returns an example for each time that serving would run the network and the outcome is known.
func examplesOf(p *period, manifest *model.Manifest) []arch.Example {
	vocabulary := model.NewVocabulary(manifest.Words)
	numbers := map[*outcome]int32{}
	var examples []arch.Example
	for _, s := range p.stretches {
		var previous stamp.Time // of the last example, while it waits for its successor
		for m := range p.replay(s, manifest.Shape(), vocabulary) {
			if previous != 0 && m.time.Sub(previous) <= backtest.Soon {
				examples[len(examples)-1].Next = m.word.Token
			}
			previous = 0
			next := p.next(s.node, m.time)
			if !m.word.Precursor || !p.teaches(s.node, m.time, next) {
				continue
			}
			example := arch.Example{Window: vocabulary.Slots(make([]model.Slot, 0, len(m.window)), m.window), Weight: float32(s.weight)}
			if next != nil {
				if numbers[next] == 0 {
					numbers[next] = int32(len(numbers) + 1)
				}
				example.Failure, example.Lead = numbers[next], float32(next.Time.Sub(m.time).Seconds())
				example.Class = int32(slices.Index(manifest.Classes, next.Class))
			}
			examples, previous = append(examples, example), m.time
		}
	}
	for i := 1; i < len(examples); i++ {
		this, next := &examples[i-1], &examples[i]
		this.CanWait = this.Failure != 0 && next.Failure == this.Failure && next.Lead >= max(float32(backtest.MinLead.Seconds()), this.Lead/4)
	}
	return examples
}
