//go:build tensorflow

package tensorflow

import (
	"fmt"
	"runtime"

	tf "github.com/wamuir/graft/tensorflow"
	config "github.com/wamuir/graft/tensorflow/core/protobuf/for_core_protos_go_proto"
	"google.golang.org/protobuf/proto"

	"forewarn/model/engine"
	"forewarn/model/savedmodel"
)

// Available reports whether this build links libtensorflow.
const Available = true

type graph struct {
	model   *savedmodel.Model
	graph   *tf.Graph
	session *tf.Session
	pacer   Pacer
}

// Load reads the contents of saved_model.pb.
func Load(savedModelPB []byte) (engine.Graph, error) {
	model, _, err := savedmodel.ParseFrozen(savedModelPB)
	if err != nil {
		return nil, err
	}
	Quiet()
	g := &graph{model: model, graph: tf.NewGraph()}
	if err := g.graph.Import(model.GraphDef, ""); err != nil {
		return nil, fmt.Errorf("libtensorflow cannot read saved_model.pb: %w", err)
	}
	settings, err := proto.Marshal(&config.ConfigProto{
		IntraOpParallelismThreads: 1,
		InterOpParallelismThreads: -1, // on the calling thread
		Experimental:              &config.ConfigProto_Experimental{ExecutorType: "SINGLE_THREADED_EXECUTOR"},
	})
	if err != nil {
		return nil, err
	}
	if g.session, err = tf.NewSession(g.graph, &tf.SessionOptions{Config: settings}); err != nil {
		return nil, fmt.Errorf("cannot start a TensorFlow session: %w", err)
	}
	return g, nil
}

func (g *graph) Close() error { return g.session.Close() }

func (g *graph) Function(signature string, inputs, outputs []string) (engine.Function, error) {
	binding, err := g.model.Bind(signature, inputs, outputs)
	if err != nil {
		return nil, err
	}
	f := &function{graph: g, binding: binding, results: make([]engine.Tensor, len(outputs))}
	if f.feeds, err = g.find(binding.Inputs); err != nil {
		return nil, err
	}
	if f.fetches, err = g.find(binding.Outputs); err != nil {
		return nil, err
	}
	return f, nil
}

func (g *graph) find(ports []savedmodel.Port) ([]tf.Output, error) {
	found := make([]tf.Output, len(ports))
	for i, port := range ports {
		name, index := savedmodel.SplitTensor(port.Tensor)
		operation := g.graph.Operation(name)
		if operation == nil || index < 0 || index >= operation.NumOutputs() {
			return nil, fmt.Errorf("saved_model.pb is damaged: its signature names %q, which its graph lacks", port.Tensor)
		}
		found[i] = operation.Output(index)
	}
	return found, nil
}

type function struct {
	graph          *graph
	binding        *savedmodel.Binding
	feeds, fetches []tf.Output
	results        []engine.Tensor
}

func (f *function) Run(inputs []engine.Tensor) ([]engine.Tensor, error) {
	if err := f.binding.Check(inputs); err != nil {
		return nil, err
	}
	feeds := make(map[tf.Output]*tf.Tensor, len(inputs))
	for i, input := range inputs {
		tensor, err := newTensor(input, f.binding.Inputs[i].Int)
		if err != nil {
			return nil, err
		}
		feeds[f.feeds[i]] = tensor
		f.graph.pacer.Discard(tensor)
	}
	fetched, err := f.graph.session.Run(feeds, f.fetches, nil)
	runtime.KeepAlive(feeds)
	if err != nil {
		return nil, fmt.Errorf("libtensorflow cannot run the model: %w", err)
	}
	for i, tensor := range fetched {
		if err := CopyTensor(&f.results[i], tensor); err != nil {
			return nil, err
		}
	}
	f.graph.pacer.Discard(fetched...)
	return f.results, nil
}
