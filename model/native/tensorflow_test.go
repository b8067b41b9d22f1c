//go:build tensorflow

package native

import (
	"maps"
	"testing"

	"forewarn/model/tensorflow"
)

func TestAgreesWithTensorFlow(t *testing.T) {
	examples := operationExamples()
	maps.Copy(examples, networks(7))
	examples["long recurrence"] = func(b *builder) []value { return recurrent(b, 2, 200) }
	examples["long cache"] = func(b *builder) []value { return decoder(b, 2, 1024) }
	for name, graph := range examples {
		t.Run(name, func(t *testing.T) {
			e := build(t, graph)
			want := run(t, e.open(t, tensorflow.Load), e.inputs)
			forEachSet(t, func(t *testing.T, load loader) {
				wantClose(t, e.outKeys, run(t, e.open(t, load), e.inputs), want)
			})
		})
	}
}

func BenchmarkTensorFlow(b *testing.B) { benchmarkNetworks(b, tensorflow.Load) }
