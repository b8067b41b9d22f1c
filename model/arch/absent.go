//go:build !tensorflow

package arch

import (
	"errors"

	"forewarn/model"
)

// Named always fails in this build.
func Named(model.Arch) (Architecture, error) {
	return Architecture{}, errors.New("training needs libtensorflow: use forewarn-tf")
}
