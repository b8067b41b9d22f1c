//go:build tensorflow

package learn

import (
	"testing"

	"forewarn/model"
	"forewarn/model/savedmodel"
	"forewarn/test/testenv"
)

func TestLearningKeepsASitesDecliningPartButNotTheStarters(t *testing.T) {
	t.Parallel()
	starter, err := model.Load("", "")
	must(t, err)
	site, machine := knowingPumps(t, model.Hazard)
	folder := site.Folder
	folder.Declines = starter.Declines
	folder.Graph, err = savedmodel.Graft(folder.Graph, starter.Graph, model.DeclineSignature)
	must(t, err)
	own, err := folder.Load("")
	must(t, err)

	lines := machine.Failures(36, testenv.RingChain)
	for parent, keeps := range map[*model.Model]bool{own: true, starter: false} {
		promoted := replayed(t, parent, lines, 1000, nil).promoted
		if len(promoted) == 0 {
			t.Fatalf("nothing was learned from %s", parent.ID)
		}
		child, err := promoted[0].Load("")
		must(t, err)
		predictor, err := child.NewDeclinePredictor()
		if err != nil || (predictor != nil) != keeps || (child.Declines.Silent == "") != keeps {
			t.Errorf("the successor of %s has %+v, and the predictor %v: %v", parent.ID, child.Declines, predictor, err)
		}
	}
}
