package repeats

import (
	"strconv"
	"testing"

	"forewarn/internal/deliver/document"
	"forewarn/internal/ingest/chunk"
	"forewarn/parser"
)

const perChunk = 1 << 14

func numberedChunk(number int) *chunk.Chunk {
	c := &chunk.Chunk{Records: make([]parser.Record, perChunk), Origins: make([]chunk.Origin, perChunk)}
	for i := range c.Records {
		text := strconv.Itoa(number*perChunk + i)
		c.Records[i], c.Origins[i] = parser.Record{Message: text}, chunk.Origin{File: "file", Offset: uint64(number*perChunk + i), Record: text}
	}
	return c
}

func TestAFailureOutlastsAFloodOfRefusedLines(t *testing.T) {
	var m, restored Memory
	for number := range 2*rememberedLines/perChunk + 2 {
		m.RefuseChunk("tag", document.ID{byte(number)}, numberedChunk(number))
		m.Await(func(i int) Note {
			if number == 0 && i == 7 {
				return Note{Findings: "a failure"}
			}
			return Note{}
		})
	}
	if _, err := restored.Restore(m.AppendState(nil)); err != nil || m.foreseen.lines.len() > 2*rememberedLines {
		t.Fatalf("%d lines are held: %v", m.foreseen.lines.len(), err)
	}
	notes := restored.TakeChunk("tag", document.ID{}, true, numberedChunk(0)).Foreseen
	if len(notes) != perChunk || notes[0] == nil || notes[0].Rated || notes[7].Findings != "a failure" {
		t.Errorf("got %d notes", len(notes))
	}
}

func TestReadingsAreBounded(t *testing.T) {
	var m Memory
	for number := range 2*rememberedLines/perChunk + 2 {
		m.TakeChunk("tag", document.ID{byte(number)}, true, numberedChunk(number))
	}
	for _, readings := range m.readings.files {
		if held := len(readings[0].lines); len(readings) != 1 || held > 2*rememberedLines || held < rememberedLines {
			t.Errorf("%d readings, the first of %d lines", len(readings), held)
		}
	}
}
