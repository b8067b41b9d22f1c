package file

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

func manyLines(mark string, size int) string {
	var lines strings.Builder
	for random := rand.New(rand.NewPCG(1, uint64(size))); lines.Len() < size; {
		fmt.Fprintf(&lines, "<%s%s>\n", mark, strings.Repeat(".", random.IntN(100)))
	}
	return lines.String()
}

func TestDirectWritesAreAlignedWholeLines(t *testing.T) {
	lines := []byte(manyLines("", 3<<20))
	for _, offset := range []int64{0, 1, 511, 4096, 1<<40 + 77} {
		from, to := directPart(lines, offset)
		if (offset+int64(from))%4096 != 0 || (to-from)%sectorSize != 0 || to-from < minDirectBytes || lines[from] != '<' || lines[to-1] != '\n' {
			t.Errorf("at %d, bytes %d to %d go directly", offset, from, to)
		}
	}
	if from, to := directPart(lines[:minDirectBytes-1], 0); from != to {
		t.Errorf("bytes %d to %d of a small batch go directly", from, to)
	}
}

func TestLargeBatchesOfTwoWritersStayWholeLines(t *testing.T) {
	path, batches := filepath.Join(t.TempDir(), "out.jsonl"), map[string]string{"a": manyLines("a", 3<<20), "b": manyLines("b", 2<<20)}
	const rounds = 4
	var writers sync.WaitGroup
	for _, lines := range batches {
		file := newFile(t, path, 0)
		writers.Go(func() {
			for range rounds {
				if _, err := file.Send(t.Context(), text(lines)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	content, err := os.ReadFile(path)
	check(t, err)
	got := map[string][]byte{}
	for line := range bytes.Lines(content) {
		if len(line) > 1 { // a writer ends a line that it finds half written
			got[string(line[1])] = append(got[string(line[1])], line...)
		}
	}
	for mark, lines := range batches {
		if string(got[mark]) != strings.Repeat(lines, rounds) {
			t.Errorf("the lines of %s are not as they were sent", mark)
		}
	}
}

func TestALargeBatchThatDoesNotFitLeavesNothing(t *testing.T) {
	path, lines := filepath.Join(t.TempDir(), "out.jsonl"), manyLines("", 3<<20)
	file := newFile(t, path, 0)
	send(t, file, text("first\n"))
	var unlimited unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &unlimited))
	for _, limit := range []int{2 << 20, 2<<20 + 1, len(lines)} {
		check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(limit), Max: unlimited.Max}))
		_, err := file.Send(t.Context(), text(lines))
		if check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unlimited)); err == nil {
			t.Errorf("%d bytes fit in %d", len(lines), limit)
		}
		wantContent(t, path, "first\n")
	}
}

func TestNoLineWaitsInTheCacheBehindOneThatIsOnDisk(t *testing.T) {
	path, lines := filepath.Join(t.TempDir(), "out.jsonl"), manyLines("", 3<<20)
	file := newFile(t, path, 0)
	send(t, file, text("first\n"))
	send(t, file, text(lines))
	from, to := directPart([]byte(lines), int64(len("first\n")))
	var pages unix.Cachestat_t
	if err := unix.Cachestat(uint(file.file.Fd()), &unix.CachestatRange{Len: uint64(from)}, &pages, 0); err != nil || !file.direct || from == to {
		t.Skip("this kernel does not tell, or this file system gets no direct writes:", err)
	}
	if pages.Dirty+pages.Writeback > 0 {
		t.Errorf("a power cut would leave zeros in %d pages before the direct write", pages.Dirty+pages.Writeback)
	}
}
