//go:build tensorflow

package tensorflow

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	tf "github.com/wamuir/graft/tensorflow"

	"forewarn/model/engine"
)

const valueBytes = 4

// NewTensor copies t into libtensorflow's memory: as int32 if t.Ints is not nil, otherwise as float32.
func NewTensor(t engine.Tensor) (*tf.Tensor, error) {
	return newTensor(t, t.Ints != nil)
}

func newTensor(t engine.Tensor, isInt bool) (*tf.Tensor, error) {
	shape := make([]int64, len(t.Shape))
	for i, n := range t.Shape {
		shape[i] = int64(n)
	}
	dataType, values := tf.Float, asBytes(t.Floats)
	if isInt {
		dataType, values = tf.Int32, asBytes(t.Ints)
	}
	source := bytes.NewReader(values)
	tensor, err := tf.ReadTensor(dataType, shape, source)
	if err != nil || source.Len() > 0 {
		return nil, fmt.Errorf("cannot make a tensor of shape %v from %d values", t.Shape, len(values)/valueBytes)
	}
	return tensor, nil
}

// CopyTensor copies a float32 or int32 tensor into dst, whose slices it reuses.
func CopyTensor(dst *engine.Tensor, src *tf.Tensor) error {
	dst.Shape = dst.Shape[:0]
	for _, n := range src.Shape() {
		dst.Shape = append(dst.Shape, int(n))
	}
	size := size(src)
	var values []byte
	switch src.DataType() {
	case tf.Float:
		dst.Floats, dst.Ints = slices.Grow(dst.Floats[:0], size)[:size], nil
		values = asBytes(dst.Floats)
	case tf.Int32:
		dst.Floats, dst.Ints = nil, slices.Grow(dst.Ints[:0], size)[:size]
		values = asBytes(dst.Ints)
	default:
		return fmt.Errorf("cannot read a tensor of TensorFlow type %d: cast it to float32 or int32", src.DataType())
	}
	_, err := src.WriteContentsTo(bytes.NewBuffer(values[:0]))
	runtime.KeepAlive(src) // the binding reads C memory without holding off the finalizer
	return err
}

func size(t *tf.Tensor) int {
	size := 1
	for _, n := range t.Shape() {
		size *= int(n)
	}
	return size
}

func asBytes[T float32 | int32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*valueBytes)
}

// Pacer keeps memory flat. Only finalizers free a tf.Tensor, and Go's collector cannot see how large one is.
// The zero value is ready, and it is safe for concurrent use.
type Pacer struct {
	garbage atomic.Int64
}

const (
	garbageLimit   = 32 << 20
	tensorOverhead = 256 // libtensorflow's own records of a tensor, roughly
)

// Discard counts tensors that the caller is done with, and collects once they add up to 32 MiB.
func (p *Pacer) Discard(tensors ...*tf.Tensor) {
	var total int
	for _, t := range tensors {
		total += tensorOverhead + size(t)*valueBytes
	}
	if p.garbage.Add(int64(total)) > garbageLimit {
		p.garbage.Store(0)
		runtime.GC()
	}
}
