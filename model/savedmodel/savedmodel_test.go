package savedmodel

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	graphpb "github.com/wamuir/graft/tensorflow/core/framework/graph_go_proto"
	nodepb "github.com/wamuir/graft/tensorflow/core/framework/node_def_go_proto"
	modelpb "github.com/wamuir/graft/tensorflow/core/protobuf/for_core_protos_go_proto"
	"google.golang.org/protobuf/proto"

	"forewarn/model/engine"
)

func sample(t *testing.T) (file []byte, want *Model) {
	t.Helper()
	graphDef, err := proto.Marshal(&graphpb.GraphDef{Node: []*nodepb.NodeDef{{Name: "ids", Op: "Placeholder"}}})
	if err != nil {
		t.Fatal(err)
	}
	ids, risk := Port{Tensor: "ids:0", Int: true, Shape: []int64{-1, 2}}, Port{Tensor: "risk:0"}
	want = &Model{graphDef, map[string]Signature{
		"predict": {Inputs: map[string]Port{"ids": ids}, Outputs: map[string]Port{"risk": risk, "ids": ids}},
		"other":   {Inputs: map[string]Port{}, Outputs: map[string]Port{"risk": risk}},
	}}
	if file, err = Marshal(graphDef, want.Signatures); err != nil {
		t.Fatal(err)
	}
	return file, want
}

func TestMarshalWritesWhatTensorFlowReads(t *testing.T) {
	file, _ := sample(t)
	var model modelpb.SavedModel
	if err := proto.Unmarshal(file, &model); err != nil {
		t.Fatal(err)
	}
	meta := model.GetMetaGraphs()[0]
	signature := meta.GetSignatureDef()["predict"]
	ids := signature.GetInputs()["ids"]
	if meta.GetMetaInfoDef().GetTags()[0] != "serve" || meta.GetGraphDef().GetNode()[0].GetName() != "ids" ||
		signature.GetMethodName() != predictMethod || signature.GetOutputs()["risk"].GetDtype().String() != "DT_FLOAT" ||
		ids.GetName() != "ids:0" || ids.GetDtype().String() != "DT_INT32" || ids.GetTensorShape().GetDim()[0].GetSize() != -1 {
		t.Errorf("TensorFlow reads %v", &model)
	}
}

func TestRoundTripAndStableBytes(t *testing.T) {
	file, want := sample(t)
	if got, err := Unmarshal(file); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for range 20 {
		if again, _ := sample(t); !bytes.Equal(again, file) {
			t.Fatal("the same model gave other bytes")
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	file, _ := sample(t)
	for _, data := range [][]byte{nil, file[:len(file)-1], make([]byte, 100), []byte("version https://git-lfs.github.com/spec/v1\n")} {
		if _, err := Unmarshal(data); err == nil || !strings.Contains(err.Error(), "saved_model.pb") {
			t.Errorf("%q gave %v", data, err)
		}
	}
}

func TestBindingNamesWhatIsWrong(t *testing.T) {
	_, model := sample(t)
	try := func(signature, key string, inputs ...engine.Tensor) error {
		binding, err := model.Bind(signature, []string{key}, []string{"risk"})
		if err != nil {
			return err
		}
		return binding.Check(inputs)
	}
	if err := try("predict", "ids", engine.Tensor{Shape: []int{1, 2}, Ints: []int32{1, 2}}); err != nil {
		t.Error(err)
	}
	for want, err := range map[string]error{
		`no signature "serve", only ["other" "predict"]`: try("serve", "ids"),
		`no "id", only ["ids"]`:                          try("predict", "id"),
		"got 0 inputs":                                   try("predict", "ids"),
		"the model takes [-1 2]":                         try("predict", "ids", engine.Tensor{Shape: []int{2}, Ints: []int32{1, 2}}),
		"has 0 int32 values":                             try("predict", "ids", engine.Tensor{Shape: []int{1, 2}, Floats: []float32{1, 2}}),
		"not shape [-1 2]":                               try("predict", "ids", engine.Tensor{Shape: []int{-1, 2}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
