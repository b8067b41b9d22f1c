//go:build tensorflow

package net

import (
	"errors"
	"fmt"
	"math"
	"slices"

	tf "github.com/wamuir/graft/tensorflow"
	config "github.com/wamuir/graft/tensorflow/core/protobuf/for_core_protos_go_proto"
	"google.golang.org/protobuf/proto"

	"forewarn/model/engine"
	"forewarn/model/tensorflow"
)

// Optimizer is a rule for changing weights by their gradients.
type Optimizer int

const (
	Adam Optimizer = iota
	RMSprop
	SGD
)

// Objective is what a training graph computes.
type Objective struct {
	Inputs    []Value // fed in this order
	Loss      Value
	Optimizer Optimizer
	// Decay shrinks every matrix by this share of the learning rate at each step.
	Decay float32
}

// Trainer changes weights to lower a loss. It runs on the calling thread, so the same batches give the same weights.
type Trainer struct {
	g       *Graph
	session *tf.Session
	inputs  []Value
	pace    Value // the learning rate, and Adam's two powers of beta
	updates []*tf.Operation
	steps   int
	pacer   tensorflow.Pacer
}

type variable struct {
	name          string
	handle, value Value
	start         *tf.Operation
}

func (g *Graph) variable(name string, start engine.Tensor) variable {
	shape := make([]int64, len(start.Shape))
	for i, size := range start.Shape {
		shape[i] = int64(size)
	}
	handle := g.op("VarHandleOp", attrs{"dtype": tf.Float, "shape": tf.MakeShape(shape...), "shared_name": name})
	return variable{
		name: name, handle: handle, value: g.op("ReadVariableOp", attrs{"dtype": tf.Float}, handle),
		start: g.op("AssignVariableOp", nil, handle, g.constant("", start)).out.Op,
	}
}

const beta1, beta2 = 0.9, 0.99

// NewTrainer prepares to train the weights that build uses. Finish stores the result in weights.
func NewTrainer(weights *Weights, build func(*Graph) Objective) (*Trainer, error) {
	g := newGraph(weights, false)
	objective := build(g)
	if g.err != nil {
		return nil, g.err
	}
	values := make([]tf.Output, len(g.variables))
	for i, v := range g.variables {
		values[i] = v.value.out
	}
	gradients, err := g.graph.AddGradients("", []tf.Output{objective.Loss.out}, values, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot derive the gradients: %w", err)
	}
	t := &Trainer{g: g, inputs: objective.Inputs, pace: g.Input(3)}
	starts := t.addUpdates(objective, gradients)
	if g.err != nil {
		return nil, g.err
	}
	if t.session, err = newSession(g.graph); err != nil {
		return nil, err
	}
	if _, err := t.session.Run(nil, nil, starts); err != nil {
		return nil, errors.Join(err, t.session.Close())
	}
	return t, nil
}

// addUpdates adds the optimizer, and returns the operations that give every variable its first value.
func (t *Trainer) addUpdates(objective Objective, gradients []tf.Output) (starts []*tf.Operation) {
	g := t.g
	pace := func(i int) Value { return t.pace.Slice(0, i, 1).Reshape() }
	rate, power1, power2 := pace(0), pace(1), pace(2)

	// No weight may change before every gradient has been computed from the old ones.
	all := tf.OpSpec{Type: "NoOp"}
	for _, gradient := range gradients {
		all.ControlDependencies = append(all.ControlDependencies, gradient.Op)
	}
	ready := []*tf.Operation{g.add(all)}

	for i, v := range g.variables {
		starts = append(starts, v.start)
		gradient, start := Value{g, gradients[i]}, g.weights.values[v.name]
		slot := func(name string) Value {
			s := g.variable(v.name+"/"+name, engine.Tensor{Shape: start.Shape, Floats: make([]float32, len(start.Floats))})
			starts = append(starts, s.start)
			return s.handle
		}
		apply := func(kind string, after []*tf.Operation, inputs ...Value) *tf.Operation {
			spec := tf.OpSpec{Type: kind, Input: []tf.Input{v.handle.out}, ControlDependencies: after}
			for _, input := range inputs {
				spec.Input = append(spec.Input, input.out)
			}
			return g.add(spec)
		}
		after := ready
		if objective.Decay > 0 && len(start.Shape) > 1 {
			after = []*tf.Operation{apply("ResourceApplyGradientDescent", ready, rate.Scale(objective.Decay), v.value)}
		}
		switch objective.Optimizer {
		case Adam:
			t.updates = append(t.updates, apply("ResourceApplyAdam", after,
				slot("mean"), slot("square"), power1, power2, rate, g.Scalar(beta1), g.Scalar(beta2), g.Scalar(1e-8), gradient))
		case RMSprop:
			t.updates = append(t.updates, apply("ResourceApplyRMSProp", after,
				slot("square"), slot("momentum"), rate, g.Scalar(0.9), g.Scalar(0), g.Scalar(1e-7), gradient))
		case SGD:
			t.updates = append(t.updates, apply("ResourceApplyGradientDescent", after, rate, gradient))
		}
	}
	return starts
}

// Step learns from one batch, which holds a tensor for each input.
func (t *Trainer) Step(rate float32, batch ...engine.Tensor) error {
	t.steps++
	pace := engine.Tensor{Shape: []int{3}, Floats: []float32{rate, float32(math.Pow(beta1, float64(t.steps))), float32(math.Pow(beta2, float64(t.steps)))}}
	_, err := t.run(append(slices.Clip(t.inputs), t.pace), append(slices.Clip(batch), pace), nil, t.updates)
	return err
}

// Evaluate computes a value from the first inputs, without learning.
func (t *Trainer) Evaluate(value Value, batch ...engine.Tensor) (engine.Tensor, error) {
	results, err := t.run(t.inputs[:len(batch)], batch, []tf.Output{value.out}, nil)
	if err != nil {
		return engine.Tensor{}, err
	}
	return results[0], nil
}

func (t *Trainer) run(inputs []Value, batch []engine.Tensor, fetches []tf.Output, targets []*tf.Operation) ([]engine.Tensor, error) {
	feeds := make(map[tf.Output]*tf.Tensor, len(inputs))
	for i, input := range inputs {
		tensor, err := tensorflow.NewTensor(batch[i])
		if err != nil {
			return nil, err
		}
		defer t.pacer.Discard(tensor)
		feeds[input.out] = tensor
	}
	fetched, err := t.session.Run(feeds, fetches, targets)
	if err != nil {
		return nil, err
	}
	defer t.pacer.Discard(fetched...)
	results := make([]engine.Tensor, len(fetched))
	for i, tensor := range fetched {
		if err := tensorflow.CopyTensor(&results[i], tensor); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Finish stores what was learned in the weights.
func (t *Trainer) Finish() error {
	var fetches []tf.Output
	for _, v := range t.g.variables {
		fetches = append(fetches, v.value.out)
	}
	learned, err := t.run(nil, nil, fetches, nil)
	if err != nil {
		return err
	}
	for i, v := range t.g.variables {
		t.g.weights.values[v.name] = learned[i]
	}
	return nil
}

// Close frees the session.
func (t *Trainer) Close() error { return t.session.Close() }

// Schedule is a learning rate that rises briefly to peak and then falls along a cosine, for a step of steps.
func Schedule(peak float64, step, steps int) float32 {
	warm := min(1, float64(step+1)/(0.03*float64(steps)))
	return float32(peak * warm * (1 + math.Cos(math.Pi*float64(step)/float64(steps))) / 2)
}

func newSession(graph *tf.Graph) (*tf.Session, error) {
	settings, err := proto.Marshal(&config.ConfigProto{IntraOpParallelismThreads: 1, InterOpParallelismThreads: -1})
	if err != nil {
		return nil, err
	}
	return tf.NewSession(graph, &tf.SessionOptions{Config: settings})
}
