package repeats

import (
	"testing"

	"forewarn/internal/ingest/chunk"
	"forewarn/parser"
	"forewarn/test/testenv"
)

func FuzzStoredMemory(f *testing.F) {
	var m Memory
	m.TakeChunk("tag", ChunkKey("tag", nil, "id"), true, &chunk.Chunk{
		Records: make([]parser.Record, 1), Origins: []chunk.Origin{{File: "console", Offset: 7, Record: "line"}},
	})
	f.Add(m.AppendState(nil))
	f.Fuzz(func(t *testing.T, state []byte) {
		testenv.InProportion(t, len(state), func() {
			var first, second Memory
			if _, err := first.Restore(state); err == nil {
				_, err = second.Restore(first.AppendState(nil))
				testenv.Must(t, err)
			}
		})
	})
}
