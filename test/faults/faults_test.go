// Package faults tests the promise of docs/operate.md from end to end: numbered lines go from log files to a real
// OpenSearch through random faults. The short form runs race-built binaries; "make faults" runs the full one.
package faults

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"forewarn/test/testenv"
)

var (
	full = flag.Bool("full", false, "send a million lines through 50 faults, with the real Fluent Bit")
	seed = flag.Uint64("seed", 1, "chooses the faults, their order and their lengths")
)

// tolerance is how far faults may move F1.
const tolerance = 0.02

// form is the size of the test.
type form struct {
	lines, faults, linesAtOnce int
	longestFault               time.Duration
	simulation                 []string
	program                    string
}

func chosenForm(t *testing.T) form {
	if *full {
		testenv.FluentBit(t)
		simulation := []string{"--nodes", "768", "--days", "14", "--failures", "40", "--rate", "0.5"}
		return form{1_000_000, 50, 250, 3 * time.Second, simulation, testenv.Binary(t, "forewarn")}
	}
	simulation := []string{"--nodes", "96", "--days", "1.5", "--failures", "30", "--rate", "0.02"}
	return form{30_000, 8, 200, time.Second, simulation, testenv.Binary(t, "forewarn-race")}
}

// scenario is a way of deploying Forewarn.
type scenario struct {
	name                            string
	agent, separateFiles, fluentBit bool
	killsStore                      bool // beside the proxy's outages; a restart is slow
	damagesState                    bool
	spoolSize                       string // if not the usual
}

func TestEveryLineIsStoredOnce(t *testing.T) {
	size, haveFluentBit := chosenForm(t), os.Getenv("FLUENT_BIT") != ""
	logs := simulate(t, size)
	for _, way := range []scenario{
		{name: "plugin", fluentBit: *full, killsStore: *full}, // only our host can run it under the race detector
		{name: "separate-files", separateFiles: true, fluentBit: haveFluentBit},
		{name: "agent", agent: true, fluentBit: haveFluentBit},
	} {
		t.Run(way.name, func(t *testing.T) {
			if !*full { // which kills the one OpenSearch
				t.Parallel()
			}
			calm := newSite(t, size, way, nil)
			calm.start()
			calm.write(logs.lines)
			undisturbed := calm.finish(logs)

			s := newSite(t, size, way, newStore(t))
			s.start()
			s.disturb(logs.lines, rand.New(rand.NewPCG(*seed, uint64(len(way.name)))))
			disturbed := s.finish(logs)
			s.expectThatFaultsWereFelt()

			t.Logf("%d lines, %d failures; F1 is %.3f in replay, %.3f undisturbed and %.3f through %d faults",
				len(logs.lines), len(logs.failures), logs.replayF1, undisturbed, disturbed, size.faults)
			tolerance := tolerance
			if !*full && way.fluentBit { // it reorders chunks, and among so few failures each lost alert costs 0.02
				tolerance = 0.1
			}
			if math.Abs(disturbed-undisturbed) > tolerance {
				t.Errorf("the faults moved F1 by more than %v", tolerance)
			}
			if math.Abs(undisturbed-logs.replayF1) > tolerance {
				t.Errorf("the undisturbed run's F1 is more than %v from replay's", tolerance)
			}
		})
	}
}

// fault begins a kind of trouble, and returns what ends it.
type fault struct {
	name  string
	begin func() (end func())
}

func (s *site) faults(random *rand.Rand) []fault {
	faults := []fault{
		{"a full disk", func() func() { return s.onceFelt("refusing new logs", s.disk.fill(random.Int64N(64<<10))) }},
		{"an outage of the store", func() func() { return s.onceFelt("cannot deliver", s.store.suffer(outage)) }},
		{"lost replies", func() func() { return s.store.suffer(lostReplies) }},
		{"partial bulks", func() func() { return s.store.suffer(partialBulks) }},
	}
	for _, p := range s.processes {
		faults = append(faults, fault{"kill -9 of " + p.name, p.kill}, fault{"SIGHUP to " + p.name, p.reload})
	}
	return faults
}

// onceFelt delays a repair until the fault has been logged, since its random length may be too short for a busy machine.
func (s *site) onceFelt(sign string, repair func()) func() {
	return func() {
		for until := time.Now().Add(10 * time.Second); !strings.Contains(s.processes[0].transcript(), sign) && time.Now().Before(until); {
			time.Sleep(50 * time.Millisecond)
		}
		repair()
	}
}

// disturb writes the lines in as many rounds as there are faults. A round waits only for the one before the last, so a
// fault meets documents on their way, and often the recovery from another.
func (s *site) disturb(lines []string, random *rand.Rand) {
	kinds := s.faults(random)
	plan := slices.Clone(kinds) // each at least once
	if s.way.killsStore {
		plan = append(plan, fault{"kill -9 of OpenSearch", s.store.kill})
	}
	for len(plan) < s.size.faults {
		plan = append(plan, kinds[random.IntN(len(kinds))])
	}
	random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })

	for i, f := range plan {
		first := i * len(lines) / len(plan)
		round := lines[first : (i+1)*len(lines)/len(plan)]
		begin, end := random.IntN(len(round)/2), len(round)-random.IntN(len(round)/4)
		s.write(round[:begin])
		s.t.Logf("%s fault %d, at line %d: %s", time.Now().Format(time.TimeOnly), i+1, first+begin, f.name)
		repair := f.begin()
		s.write(round[begin:end])
		time.Sleep(time.Duration(random.Int64N(int64(s.size.longestFault))))
		repair()
		s.write(round[end:])
		if !s.awaitStored(first) {
			s.t.Fatalf("no more than %d of %d lines arrive", s.file.events, first)
		}
	}
}
