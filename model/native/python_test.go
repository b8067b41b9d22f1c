package native

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	check := func(t *testing.T, load loader, model string) {
		var answers struct{ Inputs, Outputs []engine.Tensor }
		must(t, json.Unmarshal(read(model+"/answers.json"), &answers))
		e := example{read(model + "/frozen/saved_model.pb"), []string{"phrases", "features"}, []string{"risk", "lead", "class"}, answers.Inputs}
		wantClose(t, e.outKeys, run(t, e.open(t, load), e.inputs), answers.Outputs)
		if _, err := load(read(model + "/unfrozen/saved_model.pb")); !errors.Is(err, savedmodel.ErrNotFrozen) {
			t.Errorf("the unfrozen model gave %v", err)
		}
	}
	forEachSet(t, func(t *testing.T, load loader) { check(t, load, "unrolled") })

	looped := example{file: read("looped/frozen/saved_model.pb"), inKeys: []string{"phrases", "features"}, outKeys: []string{"risk"}}
	if _, err := looped.try(Load); err == nil || !strings.Contains(err.Error(), useTensorFlow) {
		t.Errorf("the model with a loop gave %v", err)
	}
	if tensorflow.Available {
		t.Run("tensorflow", func(t *testing.T) {
			check(t, tensorflow.Load, "unrolled")
			check(t, tensorflow.Load, "looped")
		})
	}
}
