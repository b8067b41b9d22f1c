//go:build tensorflow

package arch

import (
	"fmt"

	"forewarn/model"
)

// Named returns the architecture of that name.
func Named(name model.Arch) (Architecture, error) {
	switch name {
	case model.Hazard:
		return Architecture{Context: hazardContext, Widths: []int{1, 2, 4, 8, hazardContext}, SkipsCalm: true, Fit: fitHazard}, nil
	case model.Desh:
		return Architecture{Context: deshContext, Widths: []int{phraseHistory, deshContext}, ReadsAll: true, Fit: fitDesh}, nil
	case model.TimeMachine:
		return Architecture{Context: model.MaxContext, ReadsAll: true, Fit: fitTimeMachine}, nil
	}
	return Architecture{}, fmt.Errorf("there is no architecture %q: use %s, %s or %s", name, model.Hazard, model.Desh, model.TimeMachine)
}
