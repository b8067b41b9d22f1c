// Package savedmodel writes and reads the saved_model.pb of a frozen TensorFlow SavedModel, with TensorFlow's
// generated types. No size in a file is trusted: reading takes time and memory in proportion to the file.
package savedmodel

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	graphpb "github.com/wamuir/graft/tensorflow/core/framework/graph_go_proto"
	modelpb "github.com/wamuir/graft/tensorflow/core/protobuf/for_core_protos_go_proto"
	"google.golang.org/protobuf/proto"
)

const (
	servingTag    = "serve"
	predictMethod = "tensorflow/serving/predict"
)

// Model is the serving graph of a SavedModel, with its signatures.
type Model = modelpb.MetaGraphDef

// ErrNotFrozen reports a model whose weights are in variables.
var ErrNotFrozen = errors.New("the model keeps its weights in variables: freeze it with convert_variables_to_constants_v2 " +
	"before tf.saved_model.save (see docs/internals/engines.md)")

// Marshal wraps a frozen GraphDef as the contents of saved_model.pb. Equal graphs give equal bytes, in whatever
// order libtensorflow wrote their attributes.
func Marshal(graphDef []byte, signatures map[string]*Signature) ([]byte, error) {
	model := &Model{
		MetaInfoDef:  &modelpb.MetaGraphDef_MetaInfoDef{Tags: []string{servingTag}},
		GraphDef:     &graphpb.GraphDef{},
		SignatureDef: signatures,
	}
	if err := decode(graphDef, model.GraphDef); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(&modelpb.SavedModel{SavedModelSchemaVersion: 1, MetaGraphs: []*Model{model}})
}

// Unmarshal finds the serving graph in the contents of saved_model.pb, and returns ErrNotFrozen if it has variables.
func Unmarshal(data []byte) (*Model, error) {
	var file modelpb.SavedModel
	if err := decode(data, &file); err != nil {
		return nil, err
	}
	for _, model := range file.GetMetaGraphs() {
		if !slices.Contains(model.GetMetaInfoDef().GetTags(), servingTag) {
			continue
		}
		for _, node := range model.GetGraphDef().GetNode() {
			if node.GetOp() == "VarHandleOp" || node.GetOp() == "VariableV2" {
				return nil, ErrNotFrozen
			}
		}
		return model, nil
	}
	return nil, fmt.Errorf("saved_model.pb holds no graph tagged %q: it is empty, damaged or not exported for serving", servingTag)
}

func damaged(cause error) error {
	return fmt.Errorf("saved_model.pb is damaged or is not a SavedModel (%w): copy or train the model again", cause)
}

// SplitTensor splits "node", "node:1" or, inside a function, "node:output:1". A malformed index comes back as -1.
func SplitTensor(tensor string) (node string, index int) {
	node, _, indexed := strings.Cut(tensor, ":")
	if !indexed {
		return node, 0
	}
	index, err := strconv.Atoi(tensor[strings.LastIndexByte(tensor, ':')+1:])
	if err != nil {
		return node, -1
	}
	return node, index
}
