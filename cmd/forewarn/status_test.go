package main

import (
	"regexp"
	"strings"
	"testing"

	"forewarn/internal/eval/watchlist"
	"forewarn/internal/status/control"
	"forewarn/test/testenv"
)

func TestStatusNamesTheNodesAtRiskAndThoseToWatch(t *testing.T) {
	answer := `{"notable":[{"name":"low","condition":"up","risk":0.03},{"name":"high","condition":"up","risk":0.4},
		{"name":"alerted","condition":"up","risk":0.9,"alerted":true}]}`
	var out strings.Builder
	watched := []watchlist.Entry{{Node: "worn", Risk: 0.15, Reason: "It failed\x1b[2J twice."}}
	testenv.Must(t, printStatus(&out, []byte(answer), new(control.Steering), watched))
	want := regexp.MustCompile(`(?s)2 at some risk.*\nhigh +40%\nlow +3%\n.*\nworn +15% +It failed`)
	if got := out.String(); !want.MatchString(got) || strings.Contains(got, "alerted") || strings.Contains(got, "\x1b") {
		t.Errorf("got\n%s", got)
	}
}

func TestStatusMarksSilencedAlertsAndCountsUnprovenOnesAsThePageDoes(t *testing.T) {
	answer := `{"live":{"failures":9,"caught":2,"unproven":5},
		"alerts":[{"node":"paged","drained":true},{"node":"hushed","silenced":true}],"declining_alerts":[{"node":"worn","silenced":true}]}`
	var out strings.Builder
	testenv.Must(t, printStatus(&out, []byte(answer), new(control.Steering), nil))
	want := regexp.MustCompile(`2 of 9 failures, 5 unproven(?s:.*)DRAINED +SILENCED\npaged .* yes +no\nhushed .* no +yes\n\n.*DRAINED +SILENCED +WHY\nworn .* no +yes`)
	if !want.MatchString(out.String()) {
		t.Errorf("got\n%s", &out)
	}
}
