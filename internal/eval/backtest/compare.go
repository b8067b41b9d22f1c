package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Comparison is several models' backtests on the same logs.
type Comparison struct {
	Verdict  string     `json:"verdict"`
	Warnings []string   `json:"warnings"`
	Alone    []int      `json:"caught_alone"` // for each model, the failures that it caught and no other did
	Models   []*Summary `json:"models"`
}

// Compare takes two or more backtests.
func Compare(models []*Summary) *Comparison {
	c := &Comparison{Warnings: []string{}, Models: models}
	type failure struct {
		node string
		at   time.Time
	}
	catchers := map[failure][]int{}
	for i, s := range models {
		for _, f := range s.History.Failures {
			if key := (failure{f.Node, f.Time.UTC()}); f.Alert != 0 {
				catchers[key] = append(catchers[key], i)
			}
		}
	}
	c.Alone = make([]int, len(models))
	for _, by := range catchers {
		if len(by) == 1 {
			c.Alone[by[0]]++
		}
	}
	if slices.ContainsFunc(models, func(s *Summary) bool { return s.Failures != models[0].Failures }) {
		c.Warnings = append(c.Warnings, "the models are judged on different failures: their catalogs differ, or the logs grew meanwhile")
	}
	if slices.ContainsFunc(models, func(s *Summary) bool { return s.Model.HorizonSeconds != models[0].Model.HorizonSeconds }) {
		c.Warnings = append(c.Warnings, "the models look ahead for different times, and each is judged by its own")
	}
	c.Verdict = c.verdict()
	return c
}

func (c *Comparison) verdict() string {
	ranked := slices.Clone(c.Models)
	slices.SortStableFunc(ranked, func(a, b *Summary) int { return cmp.Compare(b.F1, a.F1) })
	best, next := ranked[0], ranked[1]
	result := fmt.Sprintf("caught %d of %d failures, with %s", best.True, best.Failures, plural(int(best.False), "false alarm"))
	switch {
	case best.TooLittle != "":
		return fmt.Sprintf("There is too little here to tell the models apart: %s.", best.TooLittle)
	case best.F1 == next.F1:
		return fmt.Sprintf("%s and %s did equally well. The first %s.", best.Model.Name(), next.Model.Name(), result)
	case best.Intervals == nil || next.Intervals == nil || best.Intervals.F1[0] <= next.Intervals.F1[1]:
		return fmt.Sprintf("%s did best: it %s. Its lead over %s may be chance.", best.Model.Name(), result, next.Model.Name())
	}
	return fmt.Sprintf("%s clearly did best: it %s.", best.Model.Name(), result)
}
