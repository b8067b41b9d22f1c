package history

import (
	"strings"
	"testing"

	"forewarn/internal/base/varint"
)

func TestAQuoteHasTheLatestLineAndEveryLineCounted(t *testing.T) {
	var h History
	say := func(seconds float64, text string) {
		h.Add(halfHour(4), Line{Phrase: 1, Time: at(seconds), Text: text}, func() uint8 { return 0 })
	}
	say(10, "first")
	say(20, "second")
	say(20.1, "in the same burst")
	say(5, "late")
	want := Quote{Phrase: 1, First: at(5), Last: at(20.1), Text: "in the same burst", Lines: 4}
	run := h.Runs()[0]
	stored := Run{Phrase: run.Phrase, First: run.First, Last: run.Last, Text: run.Text, Count: run.Count}
	stored.ReadRepeats(&varint.Reader{Rest: run.AppendRepeats(nil)})
	for _, got := range Quotes([]Run{run, stored}) {
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}

	long, second := "x"+strings.Repeat("é", 200), 21.0
	if allocations := testing.AllocsPerRun(100, func() { second += 0.7; say(second, long) }); allocations > 0 {
		t.Errorf("a line of a flood costs %v allocations", allocations)
	}
	if got := Quotes(h.Runs())[0].Text; got != long[:textBytes-1]+"…" {
		t.Errorf("a long line became %q", got)
	}
}
