package service

import (
	"slices"
	"sync"
	"testing"

	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/document/documenttest"
)

func TestARetriedOrReplayedChunkIsStoredOnce(t *testing.T) {
	s, chunk := newSite(t).open(), packed(1, sameLine, sameLine)
	for _, between := range []func(){func() {}, s.crash, s.restart, s.crash, func() {}} {
		s.ingest(chunk)
		between()
	}
	s.ingest(packed(2, sameLine, sameLine))
	must(t, s.IngestChunk("another tag", chunk, ""))
	if stats := s.Stats(); stats.DuplicateChunks != 1 || stats.Lines != 4 {
		t.Errorf("since the last start: %+v", stats)
	}
	s.expectDocuments(6)
}

func TestEqualChunksWithWholeSeconds(t *testing.T) {
	s, chunk := newSite(t).open(), packed(0, sameLine)
	s.ingest(chunk)
	s.ingest(chunk)
	s.crash()
	for range 3 { // two replays, and a new one
		s.ingest(chunk)
	}
	s.expectDocuments(3)
}

func TestTheSendersIDTellsARetryFromARepeat(t *testing.T) {
	s := newSite(t).open()
	for _, id := range []string{"a", "b", "a", "b"} {
		must(t, s.IngestChunk("cray", packed(0, sameLine), id))
	}
	s.expectDocuments(2)
}

func TestIDsComeFromTheInputAlone(t *testing.T) {
	idsOf := func(chunks ...[]byte) (ids []document.ID) {
		s := newSite(t).open()
		for _, chunk := range chunks {
			s.ingest(chunk)
			for _, entry := range documenttest.Unpack(&s.events).Entries {
				ids = append(ids, entry.ID)
			}
		}
		return ids
	}
	file := []string{sameLine, sameLine, sameLine}
	repeats := [][]byte{packed(1, sameLine, sameLine), packed(0, sameLine), packed(0, sameLine)}
	first := idsOf(append(repeats, located(1, "f", file, 0, 3))...)
	second := idsOf(append(repeats, located(2, "f", file, 0, 1), located(3, "f", file, 1, 3))...)
	distinct := map[document.ID]bool{}
	for _, id := range first {
		distinct[id] = true
	}
	if !slices.Equal(first, second) || len(distinct) != 7 {
		t.Errorf("got %x\nand %x", first, second)
	}
}

func TestLinesReadAgainInOtherChunks(t *testing.T) {
	file := numbered("line", 100)
	file[45] = "a torn line with no header"
	for name, restart := range map[string]func(*site){"crash": (*site).crash, "restart": (*site).restart, "of the sender": func(*site) {}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t).open()
			s.ingest(located(1, "console", file, 30, 60))
			restart(s)
			s.ingest(located(2, "console", file, 40, 100))
			s.ingest(located(1, "console", file, 0, 35)) // the backlog comes after new data
			if stats := s.Stats(); stats.DuplicateLines != 25 {
				t.Errorf("got %+v", stats)
			}
			s.expectDocuments(100)
		})
	}
}

func TestLinesReadAgainAfterAnotherFilesChunk(t *testing.T) {
	s, file := newSite(t).open(), numbered("line", 100)
	s.ingest(located(1, "console1", file, 50, 100))
	s.ingest(located(1, "console2", file, 0, 10))
	s.ingest(located(2, "console1", file, 50, 100))
	s.expectDocuments(60)
}

func TestARotatedFileIsNew(t *testing.T) {
	s := newSite(t).open()
	for i, word := range []string{"old", "new"} { // the same offsets and times, and the same first line
		s.ingest(located(1+i, "console", append([]string{"<ConMan> Console opened"}, numbered(word, 10)...), 0, 11))
	}
	s.expectDocuments(22)
}

func TestRecordsThatShareAnOffsetStaySeparate(t *testing.T) {
	s, one := newSite(t).open(), located(1, "console", []string{sameLine}, 0, 1)
	s.ingest(slices.Concat(one, one, one))
	s.expectDocuments(3)
}

func TestRawLinesAreAlwaysNew(t *testing.T) {
	s := newSite(t).open()
	for range 2 {
		must(t, s.IngestLines("syslog", "10.0.0.1", []string{sameLine, sameLine}))
	}
	s.expectDocuments(4)
}

func TestSeveralWorkers(t *testing.T) {
	s := newSite(t).open()
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for i := range 20 {
				if err := s.IngestChunk("cray", packed(1+i, numbered("line", 50)...), ""); err != nil {
					t.Error(err)
				}
				s.Stats()
			}
		})
	}
	workers.Wait()
	s.expectDocuments(20 * 50)
}

// restarted packs lines[from:to] as a tail does that began at lines[start] and counts its offsets from there.
func restarted(nanoseconds int, lines []string, start, from, to int) []byte {
	return located(nanoseconds, "console", lines[start:], from-start, to-start)
}

func TestLinesReadAgainWithOffsetsFromZero(t *testing.T) {
	file := numbered("line", 100)
	file[45], file[50], file[51], file[59], file[60] = "a torn line with no header", sameLine, sameLine, sameLine, sameLine
	first, second := restarted(1, file, 0, 0, 30), restarted(1, file, 0, 30, 60)
	for name, chunks := range map[string][][]byte{
		"in order":       {first, second, restarted(2, file, 40, 40, 100)},
		"in two chunks":  {first, second, restarted(2, file, 40, 40, 55), restarted(2, file, 40, 55, 100)},
		"backlog last":   {first, restarted(2, file, 40, 40, 100), second},
		"from the start": {first, second, restarted(2, file, 0, 0, 100)},
		"twice":          {first, second, restarted(2, file, 40, 40, 80), restarted(3, file, 65, 65, 100)},
	} {
		for _, between := range []func(*site){(*site).crash, (*site).restart} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t).open()
				for _, chunk := range chunks {
					s.ingest(chunk)
					between(s)
				}
				s.expectDocuments(100)
			})
		}
	}
}

func TestTwoTimesAreEnoughToKnowARepeatThatStartsInALine(t *testing.T) {
	s, file := newSite(t).open(), live("c0-0c0s1n1", "one", "two", "three", "four", "five")
	s.ingest(restarted(1, file, 0, 0, 4))
	file[1] = "wo"
	s.ingest(restarted(2, file, 1, 1, 5))
	s.expectDocuments(6)
}

func TestEqualLinesThatAreNewAreKeptWhateverTheirOffsets(t *testing.T) {
	flood, block := slices.Repeat([]string{sameLine}, 40), live("c0-0c0s1n1", "one", "two", "three")
	bursts, blocks := slices.Repeat(numbered("trace", 10), 5), slices.Concat(block, []string{sameLine}, block)
	same := append(numbered("a", 1), sameLine, numbered("b", 1)[0], sameLine)
	for name, test := range map[string]struct {
		file        []string
		start, from int // of the second chunk
	}{
		"one line":               {flood[:2], 1, 1},
		"a flood":                {flood, 20, 20},
		"bursts":                 {bursts, 25, 25},
		"at the same offset":     {same, 2, 2},
		"a block, without start": {blocks, 0, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s, ids := newSite(t).open(), map[document.ID]bool{}
			for _, chunk := range [][]byte{restarted(1, test.file, 0, 0, test.from), restarted(2, test.file, test.start, test.from, len(test.file))} {
				s.ingest(chunk)
				for _, entry := range documenttest.Unpack(&s.events).Entries {
					ids[entry.ID] = true
				}
				s.crash()
			}
			if s.expectDocuments(len(test.file)); len(ids) != len(test.file) {
				t.Errorf("a store would keep %d documents", len(ids))
			}
		})
	}
}
