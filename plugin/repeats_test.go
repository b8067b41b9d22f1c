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
	start := func() {
		r.start("", section("INPUT", "Name tail; Path $DIR/console; DB $DIR/tail.db; DB.journal_mode DELETE; Read_from_Head On; Path_Key path; Offset_Key offset"),
			forewarn("file out.jsonl; Retry_Limit no_limits"))
	}
	deliver := func(lines ...string) {
		write(lines...)
		last := "line " + strings.Fields(lines[len(lines)-1])[4] + `"`
		r.await(last, func() bool { return strings.Contains(r.read("out.jsonl"), last) })
	}
	start()
	for round := range 2 {
		deliver(consoleLines(1000*round, 500)...)
		earlier := r.read("tail.db")
		deliver(append([]string{twin, twin}, consoleLines(1000*round+500, 500)...)...)
		r.signal(syscall.SIGKILL)
		r.awaitExit()
		must(t, os.WriteFile(r.path("tail.db"), []byte(earlier), 0o644))
		start()
	}
	deliver(consoleLines(2000, 1)...)
	r.stop()
	if strings.Contains(r.read("log"), "duplicate_lines=0 ") {
		t.Error("no line was known for a repeat")
	}
	copies := map[string]int{}
	for _, d := range r.documents("out.jsonl") {
		copies[d.Message]++
	}
	if all := len(r.documents("out.jsonl")); all != written || len(copies) != written-3 {
		t.Errorf("%d lines gave %d documents, %d of them distinct", written, all, len(copies))
	}
}
