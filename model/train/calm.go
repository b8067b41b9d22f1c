package train

import (
	"cmp"
	"errors"
	"slices"

	"forewarn/model"
	"forewarn/model/arch"
)

const (
	// calmRisk is the most that a network may give to any window of calm phrases alone.
	calmRisk = 0.2
	// calmShare is the share of the windows that a phrase must end for skipping it to be worth while.
	calmShare = 0.02
)

// markCalm finds the common precursors, such as corrected errors, that mean nothing until another joins them.
// Serving does not run the network on a window of those alone, which is most windows.
func markCalm(folder *model.Folder, job *arch.Job) error {
	risky, err := riskyWindows(folder, job.Examples)
	if err != nil {
		return err
	}
	ends := make([]int, job.Tokens)
	for _, example := range job.Examples {
		ends[example.Window[0].Token]++
	}
	var common []*model.Word
	for i := range folder.Words {
		word := &folder.Words[i]
		if word.Calm = false; word.Precursor && float64(ends[word.Token]) >= calmShare*float64(len(job.Examples)) {
			common = append(common, word)
		}
	}
	slices.SortStableFunc(common, func(a, b *model.Word) int { return cmp.Compare(ends[b.Token], ends[a.Token]) })

	calm := make([]bool, job.Tokens)
	allCalm := func(window []model.Slot) bool {
		return !slices.ContainsFunc(window, func(slot model.Slot) bool { return !calm[slot.Token] })
	}
	for _, word := range common {
		calm[word.Token] = true
		word.Calm = !slices.ContainsFunc(risky, allCalm)
		calm[word.Token] = word.Calm
	}
	return nil
}

// riskyWindows returns the examples' windows that are at risk, and those that still are with one line lost.
func riskyWindows(folder *model.Folder, examples []arch.Example) (risky [][]model.Slot, err error) {
	m, err := model.Open(folder)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	predictor, err := m.NewPredictor()
	if err != nil {
		return nil, err
	}
	keepRisky := func(windows [][]model.Slot) error {
		predictions := make([]model.Prediction, len(windows))
		err := predictor.PredictSlots(windows, predictions)
		for i, prediction := range predictions {
			if prediction.Risk > calmRisk {
				risky = append(risky, windows[i])
			}
		}
		return err
	}

	var whole, lacking [][]model.Slot
	for _, example := range examples {
		whole = append(whole, example.Window)
	}
	if err := keepRisky(whole); err != nil {
		return nil, err
	}
	for _, window := range risky {
		for lost := 1; lost < len(window); lost++ {
			lacking = append(lacking, slices.Concat(window[:lost], window[lost+1:]))
		}
	}
	err = keepRisky(lacking)
	return risky, err
}
