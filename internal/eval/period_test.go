package eval

import (
	"slices"
	"testing"
	"time"

	"forewarn/parser/stamp"
)

func TestOnlyTimeWithLogsIsJudged(t *testing.T) {
	const day = 24 * time.Hour
	start := stamp.Of(time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC))
	type stretch struct{ from, length, every time.Duration }
	stray := func(at time.Duration) stretch { return stretch{at, 0, 1} }
	for name, c := range map[string]struct {
		logs []stretch
		want time.Duration
	}{
		"no line":              {nil, 0},
		"steady":               {[]stretch{{0, day, time.Second}}, day},
		"strays on each side":  {[]stretch{stray(300 * day), {0, day, time.Second}, stray(-40 * day), stray(day + time.Hour)}, day},
		"short, with a stray":  {[]stretch{{0, 5 * time.Minute, time.Second}, stray(3 * time.Hour)}, 5 * time.Minute},
		"a stray within a gap": {[]stretch{{0, day, time.Minute}, stray(2 * day), {3 * day, day, time.Minute}}, 2 * day},
		"a quiet machine":      {[]stretch{{0, 9 * day, 2 * time.Hour}, stray(11 * day)}, 9 * day},
		"two lines far apart":  {[]stretch{stray(0), stray(30 * day)}, 0},
	} {
		var heard Heard
		for _, s := range c.logs {
			for at := s.from; at <= s.from+s.length; at += s.every {
				heard.Add(start.Add(at))
			}
		}
		if got := heard.Period().Days(); got != c.want.Hours()/24 {
			t.Errorf("%s: %v days, want %v", name, got, c.want)
		}
	}
}

func TestFeedsThatAreHoursApartAreHeardAsIfInOrder(t *testing.T) {
	const seconds, lead = 20_000, 40_000
	var inOrder, inTurns Heard
	for _, from := range []int{0, lead} {
		for second := range seconds {
			inOrder.Add(stamp.Time(from+second) * 1e6)
		}
	}
	for second := range seconds {
		inTurns.Add(stamp.Time(lead+second) * 1e6)
		inTurns.Add(stamp.Time(seconds-1-second) * 1e6)
	}
	if len(inTurns.minutes) > seconds/5 {
		t.Errorf("%d spans are kept of %d minutes", len(inTurns.minutes), 2*seconds/60)
	}
	if got, want := inTurns.Period(), inOrder.Period(); len(want) != 2 || !slices.Equal(got, want) {
		t.Errorf("heard %v, want %v", got, want)
	}
}
