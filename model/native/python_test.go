package native

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"forewarn/model/engine"
	"forewarn/model/savedmodel"
	"forewarn/model/tensorflow"
)

func TestModelTrainedInPython(t *testing.T) {
	python := os.Getenv("FOREWARN_PYTHON")
	if python == "" {
		t.Skip("set FOREWARN_PYTHON to a Python that has TensorFlow")
	}
	folder := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), python, "testdata/export.py", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return data
	}
	var answers struct{ Inputs, Outputs []engine.Tensor }
	must(t, json.Unmarshal(read("answers.json"), &answers))

	check := func(t *testing.T, load loader) {
		graph, err := load(read("frozen/saved_model.pb"))
		must(t, err)
		keys := []string{"risk", "lead", "class"}
		f, err := graph.Function("serving_default", []string{"phrases", "features"}, keys)
		must(t, err)
		wantClose(t, keys, run(t, f, answers.Inputs), answers.Outputs)
		must(t, graph.Close())
		if _, err := load(read("unfrozen/saved_model.pb")); !errors.Is(err, savedmodel.ErrNotFrozen) {
			t.Errorf("the unfrozen model gave %v", err)
		}
	}
	forEachSet(t, check)
	if tensorflow.Available {
		t.Run("tensorflow", func(t *testing.T) { check(t, tensorflow.Load) })
	}
}
