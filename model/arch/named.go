//go:build tensorflow

package arch

import (
	"fmt"

	"forewarn/model"
)

// Named returns the architecture of that name.
func Named(name model.Arch) (Architecture, error) {
	if name == model.Hazard {
		return Architecture{Context: hazardContext, Widths: []int{1, 2, 4, 8, hazardContext}, Fit: fitHazard}, nil
	}
	return Architecture{}, fmt.Errorf("there is no architecture %q: use %s, %s or %s", name, model.Hazard, model.Desh, model.TimeMachine)
}
