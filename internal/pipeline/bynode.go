package pipeline

import (
	"math/bits"
	"unsafe"

	"forewarn/internal/base/hashed"
)

// ByNode keeps a value for each node, for whoever follows the output. It is several times as quick as a map,
// and reads nothing of a node, which the pipeline may be writing on another core. The zero value is empty.
type ByNode[V any] struct {
	values hashed.Table[V]
	nodes  []*Node // also keeps each address from being used again
}

// keyOf scatters addresses, and gives no two the same key.
func keyOf(node *Node) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return bits.RotateLeft64(uint64(uintptr(unsafe.Pointer(node)))*odd, 32)
}

// Get returns nil for a node that has no value.
func (b *ByNode[V]) Get(node *Node) *V { return b.values.Get(keyOf(node)) }

// Prefetch makes a later Get quick.
func (b *ByNode[V]) Prefetch(node *Node) { b.values.Prefetch(keyOf(node)) }

// Add gives a value to a node that has none.
func (b *ByNode[V]) Add(node *Node, value *V) {
	b.values.Put(keyOf(node), value)
	b.nodes = append(b.nodes, node)
}

// Of returns a node's value, which is zero at first.
func (b *ByNode[V]) Of(node *Node) *V {
	value := b.Get(node)
	if value == nil {
		value = new(V)
		b.Add(node, value)
	}
	return value
}

// Nodes returns those that have a value, in the order of their coming.
func (b *ByNode[V]) Nodes() []*Node { return b.nodes }
