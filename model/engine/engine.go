// Package engine is what a model needs from whatever runs its frozen SavedModel.
package engine

// Tensor is a dense row-major array. Floats or Ints holds its values, by the type that the signature declares.
type Tensor struct {
	Shape  []int
	Floats []float32
	Ints   []int32
}

// Graph is a loaded SavedModel.
type Graph interface {
	// Function prepares one signature. Inputs and outputs are keys of that signature, in the order that Run uses.
	Function(signature string, inputs, outputs []string) (Function, error)
	Close() error
}

// Function runs one signature. It is not safe for concurrent use; ask the Graph for one per goroutine.
type Function interface {
	// Run neither changes nor keeps its inputs. Its results are valid until the next Run.
	Run(inputs []Tensor) ([]Tensor, error)
}
