package pipeline

import (
	"slices"
	"testing"
)

func TestEachNodeHasItsOwnValue(t *testing.T) {
	var numbers ByNode[int]
	var nodes []*Node
	for i := range 10_000 {
		nodes = append(nodes, &Node{Name: "the same"})
		if numbers.Get(nodes[i]) != nil {
			t.Fatalf("node %d has a value before it is given one", i)
		}
		*numbers.Of(nodes[i]) = i
	}
	for i, node := range nodes {
		if got := *numbers.Of(node); got != i {
			t.Fatalf("node %d has the value of node %d", i, got)
		}
	}
	if !slices.Equal(numbers.Nodes(), nodes) {
		t.Error("the nodes are not listed once each, in order")
	}
}
