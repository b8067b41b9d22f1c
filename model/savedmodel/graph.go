package savedmodel

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// maxNodes bounds the operations in a file, each of which takes far more memory than its bytes.
const maxNodes = 200_000

// Graph is a decoded GraphDef.
type Graph struct {
	Main      Body
	Functions map[string]*Body
}

// Body is the main graph or one function of its library.
type Body struct {
	Nodes   map[string]*Node
	Args    []string // names of a function's arguments
	Results []string // the tensors that a function returns
}

// Node is one operation.
type Node struct {
	Name, Op string
	Inputs   []string // without control dependencies
	Attrs    map[string]Attr
}

// Attr is one attribute of a node. The zero value stands for an attribute that is absent.
type Attr struct {
	Int    int64 // also a bool or a DataType
	Float  float32
	Text   string // a string, or the name of a function
	Ints   []int64
	tensor []byte
}

// Constant is a tensor as the file spells it.
type Constant struct {
	Type  DataType
	Shape []int
	// Words holds float32 bits or int32 values. When it is shorter than the shape, its last word (or zero) repeats.
	Words []uint32
}

// ParseGraph decodes a GraphDef. The result shares memory with graphDef.
func ParseGraph(graphDef []byte) (*Graph, error) {
	var r graphReader
	graph := &Graph{Main: Body{Nodes: r.nodes(graphDef, graphNode)}, Functions: map[string]*Body{}}
	for f := range r.fields(r.last(graphDef, graphLibrary)) {
		if f.number == libraryFunction {
			name, body := r.function(f.bytes)
			graph.Functions[name] = body
		}
	}
	if r.err != nil {
		return nil, damaged(r.err)
	}
	return graph, nil
}

// ParseFrozen decodes saved_model.pb and its graph, and returns ErrNotFrozen if that has variables.
// The results share memory with data.
func ParseFrozen(data []byte) (*Model, *Graph, error) {
	model, err := Unmarshal(data)
	if err != nil {
		return nil, nil, err
	}
	graph, err := ParseGraph(model.GraphDef)
	if err != nil {
		return nil, nil, err
	}
	for _, node := range graph.Main.Nodes {
		if node.Op == "VarHandleOp" || node.Op == "VariableV2" {
			return nil, nil, ErrNotFrozen
		}
	}
	return model, graph, nil
}

type graphReader struct {
	reader
	nodeCount int
}

func (r *graphReader) nodes(message []byte, number protowire.Number) map[string]*Node {
	nodes := map[string]*Node{}
	for f := range r.fields(message) {
		if f.number != number {
			continue
		}
		node := r.node(f.bytes)
		nodes[node.Name] = node
		if r.nodeCount++; r.nodeCount > maxNodes {
			r.err = fmt.Errorf("it has more than %d operations", maxNodes)
		}
	}
	return nodes
}

func (r *reader) node(message []byte) *Node {
	node := &Node{Attrs: map[string]Attr{}}
	for f := range r.fields(message) {
		switch f.number {
		case nodeName:
			node.Name = string(f.bytes)
		case nodeOp:
			node.Op = string(f.bytes)
		case nodeInput:
			if len(f.bytes) > 0 && f.bytes[0] != '^' {
				node.Inputs = append(node.Inputs, string(f.bytes))
			}
		case nodeAttr:
			key, value := r.mapEntry(f.bytes)
			node.Attrs[key] = r.attr(value)
		}
	}
	return node
}

func (r *reader) attr(message []byte) (attr Attr) {
	for f := range r.fields(message) {
		switch f.number {
		case attrInt, attrBool, attrType:
			attr.Int = int64(f.value)
		case attrFloat:
			attr.Float = math.Float32frombits(uint32(f.value))
		case attrString:
			attr.Text = string(f.bytes)
		case attrFunc:
			attr.Text = string(r.last(f.bytes, funcName))
		case attrTensor:
			attr.tensor = f.bytes
		case attrList:
			for item := range r.fields(f.bytes) {
				if item.number == listInt {
					for n := range r.numbers(item, protowire.VarintType) {
						attr.Ints = append(attr.Ints, int64(n))
					}
				}
			}
		}
	}
	return attr
}

func (r *graphReader) function(message []byte) (name string, body *Body) {
	body = &Body{Nodes: r.nodes(message, functionNode)}
	returns := map[string]string{}
	for f := range r.fields(message) {
		if f.number == functionReturn {
			key, tensor := r.mapEntry(f.bytes)
			returns[key] = string(tensor)
		}
	}
	for f := range r.fields(r.last(message, functionSignature)) {
		switch f.number {
		case opName:
			name = string(f.bytes)
		case opInput:
			body.Args = append(body.Args, string(r.last(f.bytes, argName)))
		case opOutput:
			body.Results = append(body.Results, returns[string(r.last(f.bytes, argName))])
		}
	}
	return name, body
}

// Constant decodes a tensor attribute. Values of type int64 saturate to int32.
func (a Attr) Constant() (Constant, error) {
	var r reader
	var c Constant
	for f := range r.fields(a.tensor) {
		switch f.number {
		case tensorType:
			c.Type = DataType(f.value)
		case tensorFloats:
			for bits := range r.numbers(f, protowire.Fixed32Type) {
				c.Words = append(c.Words, uint32(bits))
			}
		case tensorInts, tensorInt64s, tensorBools:
			for n := range r.numbers(f, protowire.VarintType) {
				c.Words = append(c.Words, saturate(n))
			}
		}
	}
	sizes, _ := r.shape(r.last(a.tensor, tensorShape))
	for _, n := range sizes {
		c.Shape = append(c.Shape, int(n))
	}
	content := r.last(a.tensor, tensorContent)
	if r.err != nil {
		return c, damaged(r.err)
	}
	return c, c.complete(content)
}

// complete adds the values that the file holds as raw bytes, and checks them against the shape.
func (c *Constant) complete(content []byte) error {
	var width int
	switch c.Type {
	case Bool:
		width = 1
	case Float, Int32:
		width = 4
	case Int64:
		width = 8
	default:
		return fmt.Errorf("a constant has TensorFlow type %d, not float32, int32, int64 or bool: use `engine tensorflow`", c.Type)
	}
	size, ok := Size(c.Shape)
	if !ok || len(c.Words) > size || len(content) > 0 && (len(c.Words) > 0 || len(content) != size*width) {
		return damaged(fmt.Errorf("a constant does not have its shape %v", c.Shape))
	}
	for ; len(content) > 0; content = content[width:] {
		var bits [8]byte
		copy(bits[:], content[:width])
		value := binary.LittleEndian.Uint64(bits[:])
		if c.Type == Int64 {
			value = uint64(saturate(value))
		}
		c.Words = append(c.Words, uint32(value))
	}
	return nil
}

func saturate(n uint64) uint32 {
	return uint32(min(max(int64(n), math.MinInt32), math.MaxInt32))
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
