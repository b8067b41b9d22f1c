//go:build tensorflow

package arch_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"forewarn/model"
	"forewarn/model/arch"
)

// With nothing to learn from, a network that has grown must still say what its parent said.
func TestGrowingKeepsWhatANetworkKnows(t *testing.T) {
	for _, name := range architectures {
		parent := newSite(0).fit(t, name)
		architecture, err := arch.Named(name)
		must(t, err)
		job := arch.Job{
			Context: t.Context(), Random: rand.New(rand.NewPCG(2, 0)), Progress: func(float64) {},
			Tokens: tokens + 2, Precursors: precursors + 2, Classes: 3, Horizon: parent.Horizon(), LeadClasses: parent.LeadClasses,
			Parent: &arch.Parent{Graph: parent.Graph, Tokens: []int{0, 1, 2, 3, 4, 5, 6, 9, 10, 11}},
		}
		before, after := window(1, 7, 2, 9, 3), window(1, 9, 2, 11, 3)
		if !architecture.ReadsAll {
			before, after = window(1, 2, 3), window(1, 2, 3)
		}
		child := &model.Folder{Manifest: parent.Manifest}
		child.Classes = append(child.Classes, "gpu")
		child.Graph, err = architecture.Fit(job)
		must(t, err)
		want := predict(t, predictorOf(t, written(t, parent), ""), before)[0]
		got := predict(t, predictorOf(t, written(t, child), ""), after)[0]
		if math.Abs(float64(got.Lead/want.Lead-1)) > 1e-4 {
			t.Errorf("%s: the parent gave %+v and the child %+v", name, want, got)
		}

		job.Classes = 1
		if _, err := architecture.Fit(job); err == nil {
			t.Errorf("%s: a table shrank", name)
		}
	}
}
