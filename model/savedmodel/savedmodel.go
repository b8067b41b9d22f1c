// Package savedmodel writes and reads the saved_model.pb of a frozen TensorFlow SavedModel.
//
// It works on the wire format, because TensorFlow's generated types would add megabytes and start-up work to
// every binary. No size in a file is trusted: reading takes time and memory in proportion to the file.
package savedmodel

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	servingTag    = "serve"
	predictMethod = "tensorflow/serving/predict"
)

// Signature names the tensors that a caller feeds and fetches.
type Signature struct {
	Inputs, Outputs map[string]Port
}

// Port is one input or output of a signature.
type Port struct {
	Tensor string  // "op:0"
	Int    bool    // int32; otherwise float32
	Shape  []int64 // -1 is any size

	anyRank     bool
	unsupported bool // of a type that engine.Tensor cannot hold
}

// Model is the serving graph of a SavedModel.
type Model struct {
	GraphDef   []byte
	Signatures map[string]Signature
}

// Marshal wraps a frozen GraphDef as the contents of saved_model.pb. Equal arguments give equal bytes.
func Marshal(graphDef []byte, signatures map[string]Signature) ([]byte, error) {
	if _, err := ParseGraph(graphDef); err != nil {
		return nil, err
	}
	meta := appendBytes(nil, metaInfo, appendBytes(nil, infoTag, []byte(servingTag)))
	meta = appendBytes(meta, metaGraphDef, graphDef)
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		signature := appendPorts(nil, signatureInput, signatures[name].Inputs)
		signature = appendPorts(signature, signatureOutput, signatures[name].Outputs)
		signature = appendBytes(signature, signatureMethod, []byte(predictMethod))
		meta = appendMapEntry(meta, metaSignature, name, signature)
	}
	return appendBytes(appendInt(nil, modelSchemaVersion, 1), modelMetaGraph, meta), nil
}

func appendPorts(dst []byte, number protowire.Number, ports map[string]Port) []byte {
	for _, key := range slices.Sorted(maps.Keys(ports)) {
		port := ports[key]
		var shape []byte
		for _, size := range port.Shape {
			shape = appendBytes(shape, shapeDim, appendInt(nil, dimSize, size))
		}
		dataType := Float
		if port.Int {
			dataType = Int32
		}
		info := appendInt(appendBytes(nil, portName, []byte(port.Tensor)), portType, int64(dataType))
		dst = appendMapEntry(dst, number, key, appendBytes(info, portShape, shape))
	}
	return dst
}

// Unmarshal finds the serving graph in the contents of saved_model.pb. The result shares memory with data.
func Unmarshal(data []byte) (*Model, error) {
	var r reader
	var model *Model
	for f := range r.fields(data) {
		if f.number == modelMetaGraph && model == nil && r.serves(f.bytes) {
			model = r.metaGraph(f.bytes)
		}
	}
	if r.err != nil {
		return nil, damaged(r.err)
	}
	if model == nil {
		return nil, fmt.Errorf("saved_model.pb holds no graph tagged %q: it is empty, damaged or not exported for serving", servingTag)
	}
	return model, nil
}

func damaged(cause error) error {
	return fmt.Errorf("saved_model.pb is damaged or is not a SavedModel (%w): copy or train the model again", cause)
}

func (r *reader) serves(meta []byte) bool {
	for f := range r.fields(r.last(meta, metaInfo)) {
		if f.number == infoTag && string(f.bytes) == servingTag {
			return true
		}
	}
	return false
}

func (r *reader) metaGraph(meta []byte) *Model {
	model := &Model{GraphDef: r.last(meta, metaGraphDef), Signatures: map[string]Signature{}}
	for f := range r.fields(meta) {
		if f.number == metaSignature {
			name, signature := r.mapEntry(f.bytes)
			model.Signatures[name] = Signature{r.ports(signature, signatureInput), r.ports(signature, signatureOutput)}
		}
	}
	return model
}

func (r *reader) ports(signature []byte, number protowire.Number) map[string]Port {
	ports := map[string]Port{}
	for f := range r.fields(signature) {
		if f.number == number {
			key, info := r.mapEntry(f.bytes)
			ports[key] = r.port(info)
		}
	}
	return ports
}

func (r *reader) port(info []byte) (port Port) {
	for f := range r.fields(info) {
		switch f.number {
		case portName:
			port.Tensor = string(f.bytes)
		case portType:
			port.Int = DataType(f.value) == Int32
			port.unsupported = !port.Int && DataType(f.value) != Float
		case portShape:
			port.Shape, port.anyRank = r.shape(f.bytes)
		}
	}
	return port
}

func (r *reader) shape(message []byte) (sizes []int64, anyRank bool) {
	for f := range r.fields(message) {
		switch f.number {
		case shapeDim:
			var size int64
			for d := range r.fields(f.bytes) {
				if d.number == dimSize {
					size = int64(d.value)
				}
			}
			sizes = append(sizes, size)
		case shapeUnknownRank:
			anyRank = f.value != 0
		}
	}
	return sizes, anyRank
}

// ErrNotFrozen reports a model whose weights are in variables.
var ErrNotFrozen = errors.New("the model keeps its weights in variables: freeze it with convert_variables_to_constants_v2 " +
	"before tf.saved_model.save (see docs/engines.md)")
