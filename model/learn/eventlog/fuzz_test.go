package eventlog

import (
	"encoding/binary"
	"hash/crc32"
	"testing"

	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/life"
	"forewarn/test/testenv"
)

// The frame gets a true checksum, or nothing would reach the decoder.
func FuzzHistory(f *testing.F) {
	note := pipeline.Note{Time: 7, Node: &pipeline.Node{Name: "cn1"}, Failure: &life.Failure{Node: "cn1", Time: 7}}
	f.Add(newEncoder().appendFrame(nil, []Entry{{Kind: Noted, Note: note}})[frameHeader:])
	f.Fuzz(func(t *testing.T, body []byte) {
		frame := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), crc32.ChecksumIEEE(body))
		testenv.InProportion(t, len(body), func() {
			if entries, _ := (&decoder{known: map[string]*pipeline.Node{}}).appendFrames(nil, append(frame, body...)); len(entries) > len(body) {
				t.Errorf("%d bytes gave %d entries", len(body), len(entries))
			}
		})
	})
}
