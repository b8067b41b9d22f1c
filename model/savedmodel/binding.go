package savedmodel

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"forewarn/model/engine"
)

// Binding is the part of a signature that a caller uses, in the caller's order.
type Binding struct {
	Inputs, Outputs []Port
	inputKeys       []string
}

// Bind looks up the keys of a signature.
func (m *Model) Bind(signature string, inputs, outputs []string) (*Binding, error) {
	found, ok := m.Signatures[signature]
	if !ok {
		return nil, fmt.Errorf("the model has no signature %q, only %q", signature, slices.Sorted(maps.Keys(m.Signatures)))
	}
	binding := &Binding{inputKeys: slices.Clone(inputs)}
	var err error
	if binding.Inputs, err = pick(found.Inputs, inputs); err != nil {
		return nil, fmt.Errorf("inputs of signature %q: %w", signature, err)
	}
	if binding.Outputs, err = pick(found.Outputs, outputs); err != nil {
		return nil, fmt.Errorf("outputs of signature %q: %w", signature, err)
	}
	return binding, nil
}

func pick(ports map[string]Port, keys []string) ([]Port, error) {
	picked := make([]Port, len(keys))
	for i, key := range keys {
		port, ok := ports[key]
		if !ok {
			return nil, fmt.Errorf("there is no %q, only %q", key, slices.Sorted(maps.Keys(ports)))
		}
		if port.unsupported {
			return nil, fmt.Errorf("%q is neither float32 nor int32: cast it before exporting the model", key)
		}
		picked[i] = port
	}
	return picked, nil
}

// Check reports inputs that differ from the signature in number, type or shape.
func (b *Binding) Check(inputs []engine.Tensor) error {
	if len(inputs) != len(b.Inputs) {
		return fmt.Errorf("got %d inputs, want %q", len(inputs), b.inputKeys)
	}
	for i := range inputs {
		port, input := &b.Inputs[i], &inputs[i]
		if !port.fits(input.Shape) {
			return fmt.Errorf("input %q has shape %v, but the model takes %v", b.inputKeys[i], input.Shape, port.Shape)
		}
		have, kind := len(input.Floats), "float32"
		if port.Int {
			have, kind = len(input.Ints), "int32"
		}
		if size, ok := Size(input.Shape); !ok || size != have {
			return fmt.Errorf("input %q has %d %s values, which is not shape %v", b.inputKeys[i], have, kind, input.Shape)
		}
	}
	return nil
}

func (p *Port) fits(shape []int) bool {
	return p.anyRank || slices.EqualFunc(p.Shape, shape, func(want int64, have int) bool {
		return want < 0 || want == int64(have)
	})
}

// MaxSize bounds the values in one tensor.
const MaxSize = 1 << 28

// Size counts the values in a shape. It refuses negative sizes and, even for an empty tensor, sizes whose other
// dimensions multiply to more than MaxSize.
func Size(shape []int) (size int, ok bool) {
	size, bound := 1, 1
	for _, n := range shape {
		if n < 0 || n > math.MaxInt32 {
			return 0, false
		}
		size *= n
		if bound *= max(n, 1); bound > MaxSize {
			return 0, false
		}
	}
	return size, true
}
