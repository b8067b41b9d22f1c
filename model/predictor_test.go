package model_test

import (
	"slices"
	"testing"

	"forewarn/internal/pipeline/history"
	"forewarn/model"
)

func TestARememberedAnswerIsTheNetworksOwn(t *testing.T) {
	m, err := model.Load("", "")
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := m.NewPredictor()
	if err != nil {
		t.Fatal(err)
	}
	var windows [][]history.Run
	for _, word := range m.Words {
		for _, run := range []history.Run{{Count: 1}, {Count: 1, Crowd: 1}, {Count: 1, Crowd: history.MaxCrowd}, {Count: 2}, {Count: 1, Last: 5e6}} {
			if run.Phrase = word.ID; word.Token != 0 {
				windows = append(windows, []history.Run{run}, []history.Run{run, run})
			}
		}
	}
	want := make([]model.Prediction, len(windows))
	for i, window := range windows {
		if err := predictor.PredictSlots([][]model.Slot{m.Vocabulary.Slots(nil, window)}, want[i:i+1]); err != nil {
			t.Fatal(err)
		}
	}
	for round := range 2 {
		got := make([]model.Prediction, len(windows))
		if err := predictor.Predict(windows, got); err != nil || len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("round %d gave other answers for %d windows, or %v", round, len(got), err)
		}
	}
}
