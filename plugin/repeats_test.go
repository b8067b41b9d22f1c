package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// Putting back an earlier copy of tail's database stands for a kill between its reading lines and noting so.
// Fluent Bit before 5.0.3 then gives those lines other offsets.
func TestLinesThatTailReadsAgainAfterAKillAreStoredOnce(t *testing.T) {
	r := newRealRig(t)
	const twin = "2024-03-04T10:00:01+00:00 c0-0c0s1n1 a line that the file has four times"
	r.write("console", "")
	var written int
	write := func(lines ...string) {
		file, err := os.OpenFile(r.path("console"), os.O_APPEND|os.O_WRONLY, 0)
		must(t, err)
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
		must(t, err)
		must(t, file.Close())
		written += len(lines)
	}
	runUntil := func(last string, signal syscall.Signal) {
		r.start("", section("INPUT", "Name tail; Path $DIR/console; DB $DIR/tail.db; DB.journal_mode DELETE; Read_from_Head On; Path_Key path; Offset_Key offset"),
			forewarn("file out.jsonl; Retry_Limit no_limits"))
		r.await(last, func() bool {
			out := r.read("out.jsonl")
			return strings.Contains(out, last) && strings.Count(out, "\n") >= written
		})
		r.signal(signal)
		r.awaitExit()
	}
	write(consoleLines(0, 100)...)
	runUntil("line 99", syscall.SIGTERM)
	earlier := r.read("tail.db")

	write(append(consoleLines(100, 100), twin, twin)...)
	runUntil("line 199", syscall.SIGKILL)

	must(t, os.WriteFile(r.path("tail.db"), []byte(earlier), 0o644))
	write(append(consoleLines(200, 1000), twin)...)
	runUntil("line 1199", syscall.SIGTERM)
	r.awaitLog("duplicate_lines=102 ", 1)
	earlier = r.read("tail.db")

	write(append([]string{twin}, consoleLines(1200, 100)...)...)
	runUntil("line 1299", syscall.SIGKILL)

	must(t, os.WriteFile(r.path("tail.db"), []byte(earlier), 0o644))
	write(consoleLines(1300, 1)...)
	runUntil("line 1300", syscall.SIGTERM)
	copies := map[string]int{}
	for _, d := range r.documents("out.jsonl") {
		copies[d.Message]++
	}
	if all := len(r.documents("out.jsonl")); all != written || len(copies) != written-3 {
		t.Errorf("%d lines gave %d documents, %d of them distinct", written, all, len(copies))
	}
}
