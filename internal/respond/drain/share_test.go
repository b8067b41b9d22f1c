package drain

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"forewarn/internal/respond/scheduler"
	"forewarn/internal/respond/scheduler/command"
	"forewarn/test/testenv"
)

func alertOnSixOfAHundred(t *testing.T, caps Settings, turns Turns) *rig {
	r := &rig{t: t, dir: t.TempDir(), time: time.Now()}
	client := command.Client{Settings: command.Settings{DrainCommand: []string{"true", "{node}"}, Nodes: []string{"n[0-99]"}}, StateDir: r.dir}
	var err error
	r.Drainer, err = New(caps, client, r.dir, window, func(Case, *scheduler.Cluster) string { return "" },
		func() time.Time { return r.time }, slog.New(slog.NewTextHandler(&r.said, nil)))
	testenv.Must(t, err)
	r.SetTurns(turns)
	r.load()
	r.poll(t.Context())
	for i := range 6 {
		r.Follow(r.alertOn(fmt.Sprint("n", i)))
		r.settle(t.Context())
	}
	return r
}

func TestTheDefaultHourlyCapLetsEachAgentWithAPartitionDrain(t *testing.T) {
	for want, turns := range map[int64]Turns{2: {[]int32{0, 1}, 4}, 1: {[]int32{0, 5}, 10}, 0: {nil, 1}} {
		r := alertOnSixOfAHundred(t, Settings{Drain: true, MaxPercent: new(100.0)}, turns)
		if got := r.Stats(); got.Drains != want || got.Shortfall != "" {
			t.Errorf("an agent with %v: got %+v, want %d drains", turns, got, want)
		}
	}
}

func TestAgentsThatCannotCountEachOthersDrainsDivideTheCaps(t *testing.T) {
	for name, caps := range map[string]Settings{
		"max_per_hour": {MaxPerHour: new(uint(5)), MaxNodes: new(uint(99)), MaxPercent: new(100.0)},
		"max_nodes":    {MaxPerHour: new(uint(99)), MaxNodes: new(uint(5)), MaxPercent: new(100.0)},
		"max_percent":  {MaxPerHour: new(uint(99)), MaxNodes: new(uint(99)), MaxPercent: new(5.0)},
	} {
		caps.Drain = true
		for want, turns := range map[int64]Turns{5: {}, 3: {[]int32{0, 1, 2}, 4}, 1: {[]int32{3}, 4}, 0: {[]int32{0}, 6}} {
			r := alertOnSixOfAHundred(t, caps, turns)
			said := r.said.String()
			if shortfall := r.Stats().Shortfall; strings.Contains(shortfall, "raise "+name+" to 6") != (want == 0) || want == 0 && strings.Count(said, shortfall) != 1 {
				t.Errorf("under %s, an agent with %v has the shortfall %q:\n%s", name, turns, shortfall, said)
			}
			if got := r.Stats().Drains; got != want || !strings.Contains(said, name) || strings.Contains(said, "share") != (turns.Total > 0) {
				t.Errorf("under %s, an agent with %v drained %d nodes, want %d:\n%s", name, turns, got, want, said)
			}
		}
	}
}
