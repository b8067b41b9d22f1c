//go:build tensorflow

// Package net builds TensorFlow graphs, trains their weights and freezes them.
//
// An architecture is a function that adds operations to a Graph. It is called once on a training graph, where
// weights are variables, and once on a frozen one, where they are constants. The first error sticks to the Graph,
// so that building code needs no checks.
package net

import (
	"bytes"
	"fmt"

	tf "github.com/wamuir/graft/tensorflow"
	graphpb "github.com/wamuir/graft/tensorflow/core/framework/graph_go_proto"
	"google.golang.org/protobuf/proto"

	"forewarn/model/engine"
	"forewarn/model/savedmodel"
	"forewarn/model/tensorflow"
)

// Graph is a graph under construction.
type Graph struct {
	graph     *tf.Graph
	weights   *Weights
	frozen    bool
	used      map[string]Value // weights, by name
	variables []variable
	count     int
	err       error
}

// Value is the output of an operation.
type Value struct {
	g   *Graph
	out tf.Output
}

// attrs holds an operation's attributes, as the binding takes them.
type attrs = map[string]any

func newGraph(weights *Weights, frozen bool) *Graph {
	tensorflow.Quiet()
	return &Graph{graph: tf.NewGraph(), weights: weights, frozen: frozen, used: map[string]Value{}}
}

func (g *Graph) add(spec tf.OpSpec) *tf.Operation {
	if g.err != nil {
		return nil
	}
	if g.count++; spec.Name == "" {
		spec.Name = fmt.Sprintf("%s_%d", spec.Type, g.count)
	}
	operation, err := g.graph.AddOperation(spec)
	if err != nil {
		g.err = fmt.Errorf("cannot add %s to the graph: %w", spec.Name, err)
	}
	return operation
}

func (g *Graph) op(kind string, attributes attrs, inputs ...Value) Value {
	spec := tf.OpSpec{Type: kind, Attrs: attributes}
	for _, input := range inputs {
		spec.Input = append(spec.Input, input.out)
	}
	return Value{g, tf.Output{Op: g.add(spec)}}
}

func (g *Graph) constant(name string, value engine.Tensor) Value {
	tensor, err := tensorflow.NewTensor(value)
	if err != nil {
		g.err = err
		return Value{g: g}
	}
	return Value{g, tf.Output{Op: g.add(tf.OpSpec{Type: "Const", Name: name, Attrs: attrs{"dtype": tensor.DataType(), "value": tensor}})}}
}

// Scalar is a constant number.
func (g *Graph) Scalar(x float32) Value { return g.Floats([]float32{x}) }

// Floats is a constant of the given shape.
func (g *Graph) Floats(values []float32, shape ...int) Value {
	return g.constant("", engine.Tensor{Shape: shape, Floats: values})
}

// Ints is a constant vector.
func (g *Graph) Ints(values ...int) Value { return g.ints(values, len(values)) }

func (g *Graph) ints(values []int, shape ...int) Value {
	tensor := engine.Tensor{Shape: shape, Ints: make([]int32, len(values))}
	for i, value := range values {
		tensor.Ints[i] = int32(value)
	}
	return g.constant("", tensor)
}

func (g *Graph) index(i int) Value { return g.ints([]int{i}) }

// Input is fed with floats. A dimension of -1 may have any size.
func (g *Graph) Input(shape ...int64) Value {
	return g.op("Placeholder", attrs{"dtype": tf.Float, "shape": tf.MakeShape(shape...)})
}

// IntInput is fed with integers.
func (g *Graph) IntInput(shape ...int64) Value {
	return g.op("Placeholder", attrs{"dtype": tf.Int32, "shape": tf.MakeShape(shape...)})
}

// Signature is one way to call a frozen model.
type Signature struct{ Inputs, Outputs map[string]Value }

// Freeze returns the contents of saved_model.pb for the signatures that build adds, with the weights as constants.
func Freeze(weights *Weights, build func(*Graph) map[string]Signature) ([]byte, error) {
	g := newGraph(weights, true)
	built := build(g)
	if g.err != nil {
		return nil, g.err
	}
	signatures := map[string]savedmodel.Signature{}
	for name, signature := range built {
		signatures[name] = savedmodel.Signature{Inputs: ports(signature.Inputs), Outputs: ports(signature.Outputs)}
	}
	graphDef, err := g.marshal()
	if err != nil {
		return nil, err
	}
	return savedmodel.Marshal(graphDef, signatures)
}

// marshal gives equal bytes for equal graphs, which libtensorflow's own order of attributes does not.
func (g *Graph) marshal() ([]byte, error) {
	var written bytes.Buffer
	if _, err := g.graph.WriteTo(&written); err != nil {
		return nil, err
	}
	var graphDef graphpb.GraphDef
	if err := proto.Unmarshal(written.Bytes(), &graphDef); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(&graphDef)
}

func ports(values map[string]Value) map[string]savedmodel.Port {
	ports := map[string]savedmodel.Port{}
	for key, v := range values {
		shape, _ := v.out.Shape().ToSlice() // an unknown rank leaves it empty
		ports[key] = savedmodel.Port{Tensor: fmt.Sprintf("%s:%d", v.out.Op.Name(), v.out.Index), Int: v.out.DataType() == tf.Int32, Shape: shape}
	}
	return ports
}
