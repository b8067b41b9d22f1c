// Package kernel holds the inner loops of the native engine: one plain Go reference, and assembly for AVX2 and AVX-512.
//
// Within a set, a value never depends on how many rows a call has or where the value lies among them: tails use the
// same arithmetic as whole vectors. Only the reference checks bounds, so callers pass slices that cover the grid.
package kernel

import "unsafe"

//go:generate go run -C gen . -out simd_amd64.s -stubs simd_amd64.go -pkg kernel -sets sets_amd64.go

// Func writes dst from a and b. Values of type int32 travel in float32 slices; see As.
type Func func(dst, a, b []float32, g *Grid)

// Grid is the extent of one call. Strides count values and are never negative; no size that a kernel uses is zero.
type Grid struct {
	Rows, Cols         int
	Depth              int // the length that a reduction or dot product runs over
	DstRow, ARow, BRow int // strides between rows
	Layout             Layout
}

// Layout says which operand of an element-wise kernel has just one value for each row.
type Layout int

// The layouts.
const (
	BothVary Layout = iota
	FixedA
	FixedB
	layouts
)

// Op is an element-wise operation. Those of one operand ignore b.
type Op int

// The operations. The first four also reduce.
const (
	Add Op = iota
	Mul
	Max
	Min
	Sub
	Div
	SquaredDifference
	And
	AndNot // ^a & b
	Or
	Copy
	Sqrt
	Rsqrt
	Exp
	Sigmoid
	Tanh
	Log
	Log1p
	Softplus
	ops

	reductions = Min + 1
)

// Set is every kernel for one kind of CPU.
type Set struct {
	Name string
	// Map computes dst[row, col] = op(a[row, col], b[row, col]). dst may be a or b.
	Map [ops][layouts]Func
	// ReduceMiddle folds a dense a[Rows, Depth, Cols] into dst[Rows, Cols]. ReduceLast is the case of one column.
	ReduceMiddle, ReduceLast [reductions]Func
	// Dot computes a dense dst[Rows, Cols] from a[Rows, Depth] and b[Cols, Depth].
	Dot Func
	// Gather copies row b[i] of a dense a[:, Cols] to row i of a dense dst[Rows, Cols].
	Gather Func

	lanes int
	// panel multiplies by cols columns, at most two vectors of them, and is indexed by (cols-1)/lanes and by
	// whether cols fills whole vectors.
	panel [2][2]panelFunc
	// row multiplies one row by two or by four whole panels, which keeps enough sums in flight.
	row [2]panelFunc
}

// Value is a type that a tensor holds. A bool is an int32 with all of its bits equal.
type Value interface{ float32 | int32 }

// As views values as another type of the same width.
func As[To Value | uint32, From Value | uint32](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// Aligned allocates values that start on a cache line.
func Aligned(n int) []float32 {
	values := make([]float32, n+LineValues)
	skip := int(-uintptr(unsafe.Pointer(&values[0])) / 4 % LineValues)
	return values[skip : skip+n : skip+n]
}

// LineValues is the number of values in a cache line.
const LineValues = 16
