//go:build !tensorflow

package tensorflow

import (
	"errors"

	"forewarn/model/engine"
)

// Available reports whether this build links libtensorflow.
const Available = false

// Load always fails in this build.
func Load([]byte) (engine.Graph, error) {
	return nil, errors.New("this build has no TensorFlow engine: use forewarn-tf or out_forewarn_tf.so, from the trainer bundle or `make build`")
}
