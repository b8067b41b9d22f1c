//go:build tensorflow

package learn

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"forewarn/internal/eval/operators"
	"forewarn/internal/pipeline"
	"forewarn/internal/pipeline/alert"
	"forewarn/internal/pipeline/life"
	"forewarn/model"
	"forewarn/model/train"
	"forewarn/parser"
	"forewarn/parser/catalog"
	"forewarn/parser/stamp"
	"forewarn/test/testenv"
)

var must = testenv.Must

func parsed(t *testing.T, lines []string) []parser.Record {
	rules, err := catalog.Load()
	must(t, err)
	p, err := parser.New(parser.Options{Zone: time.UTC, Catalog: rules})
	must(t, err)
	records, source := make([]parser.Record, len(lines)), parser.NewSource("console")
	for i, line := range lines {
		p.Parse(&source, line, 0, &records[i])
	}
	return records
}

func trained(t *testing.T, arch model.Arch, lines []string) *model.Folder {
	records, corpus := parsed(t, lines), train.NewCorpus(life.Horizon, new(operators.Ledger))
	pipe, err := pipeline.New(pipeline.Options{})
	must(t, err)
	out, err := pipe.Process(records)
	must(t, err)
	corpus.Add(records, out)
	result, err := corpus.Train(t.Context(), train.Options{
		Arch: arch, LeadClasses: model.DefaultLeadClasses(), FalseAlarmsPerDay: -1, Threshold: 0.5, Workers: 2,
		From: records[0].Time, To: records[len(records)-1].Time, Progress: func(float64) {},
	})
	must(t, err)
	return result.Folder
}

// pumpFolders holds what each architecture makes of the same 44 failures, since training takes most of these tests' time.
var pumpFolders = map[model.Arch]*struct {
	sync.Mutex
	folder *model.Folder
}{model.Hazard: {}, model.Desh: {}, model.TimeMachine: {}}

// knowingPumps returns a model of a new machine's first failures, and that machine.
func knowingPumps(t *testing.T, arch model.Arch) (*model.Model, *testenv.Machine) {
	machine, kept := testenv.NewMachine(), pumpFolders[arch]
	lines := machine.Failures(44, testenv.PumpChain)
	kept.Lock()
	defer kept.Unlock()
	if kept.folder == nil {
		kept.folder = trained(t, arch, lines)
	}
	m, err := kept.folder.Load("")
	must(t, err)
	return m, machine
}

// outcome is what a replay with learning gave.
type outcome struct {
	alerts    []string
	predicted []bool // for each failure
	false     int
	promoted  []*model.Model
}

// replayed drains each node whose alert begins with a line of the given chain, if any.
func replayed(t *testing.T, m *model.Model, lines []string, chunk int, drain []string) (o outcome) {
	pipe, err := pipeline.New(pipeline.Options{Model: m})
	must(t, err)
	r := NewReplay(pipe, m, model.Given{}, "", new(operators.Ledger), func(at stamp.Time, verdict train.Verdict, promoted *model.Model) {
		if t.Log(at, verdict.Reason); promoted != nil {
			o.promoted = append(o.promoted, promoted)
		}
	})
	for records := range slices.Chunk(parsed(t, lines), chunk) {
		must(t, r.Process(t.Context(), records, func(_ []parser.Record, out *pipeline.Output) error {
			for _, a := range out.Alerts {
				o.alerts = append(o.alerts, fmt.Sprint(a.ID, a.State, a.Model, a.Prediction))
				if a.State == alert.Expired {
					o.false++
				}
				if a.State == alert.Firing && slices.Contains(drain, a.Evidence[0].Message) {
					pipe.Intervene(a.Node)
				}
			}
			for _, failure := range out.Failures {
				o.predicted = append(o.predicted, failure.Warning == life.Predicted)
			}
			return nil
		}))
	}
	must(t, r.Close())
	return o
}

func TestEachArchitectureLearnsANewChainAndKeepsTheOld(t *testing.T) {
	for _, arch := range []model.Arch{model.Hazard, model.Desh, model.TimeMachine} {
		t.Run(string(arch), func(t *testing.T) {
			t.Parallel()
			parent, machine := knowingPumps(t, arch)
			// The old chain stays away until the new one is learned, so only the memory can keep it.
			lines := slices.Concat(machine.Failures(36, testenv.RingChain), machine.Failures(4, testenv.PumpChain))
			o := replayed(t, parent, lines, 1000, nil)
			if len(o.promoted) == 0 || slices.Contains(o.predicted[:12], true) || slices.Contains(o.predicted[30:], false) || o.false > 2 {
				t.Fatalf("%d promotions and %d false alarms; predicted %v", len(o.promoted), o.false, o.predicted)
			}
			child := o.promoted[0]
			for _, word := range parent.Words {
				if word.Precursor && child.Vocabulary[word.ID].Token != word.Token {
					t.Errorf("%q lost its token", word.Template)
				}
			}
			if c := child.Training.Comparison; c.Against != parent.ID || len(c.NewPrecursors) != 3 || child.Threshold != parent.Threshold {
				t.Errorf("threshold %v after %+v", child.Threshold, c)
			}
		})
	}
}

func TestNeitherLaterLinesNorChunksChangeAnAlert(t *testing.T) {
	t.Parallel()
	starter, err := model.Load("", "")
	must(t, err)
	lines := testenv.NewMachine().Failures(36, testenv.PumpChain)
	whole, part := replayed(t, starter, lines, len(lines), nil), replayed(t, starter, lines[:len(lines)*9/10], 7, nil)
	if len(part.alerts) == 0 || len(part.alerts) >= len(whole.alerts) || !slices.Equal(part.alerts, whole.alerts[:len(part.alerts)]) {
		t.Errorf("all lines gave\n%s\nand the first of them\n%s", strings.Join(whole.alerts, "\n"), strings.Join(part.alerts, "\n"))
	}
	if own := whole.promoted[0]; own.Starter || own.Training.Failures+own.Training.Comparison.Failures > 36 {
		t.Errorf("the starter's successor %s has the record %+v", own.ID, own.Training)
	}
}

func TestDrainedNodesAreNeitherTaughtNorJudged(t *testing.T) {
	t.Parallel()
	machine := testenv.NewMachine()
	starter, err := model.Load("", "")
	must(t, err)
	parent := replayed(t, starter, machine.Failures(30, testenv.PumpChain), 1000, nil).promoted[0]

	// The drains work: the nodes of the known chain live.
	lines := machine.Failures(48, testenv.PumpChain, testenv.RingChain)
	saved := map[string]bool{}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		node := strings.Fields(line)[1]
		saved[node] = saved[node] || strings.Contains(line, "pumpd")
		return saved[node] && strings.Contains(line, "panic")
	})
	o := replayed(t, parent, slices.Concat(lines, machine.Failures(2, testenv.PumpChain)), 1, testenv.PumpChain)
	if len(o.promoted) == 0 || slices.Contains(o.predicted[len(o.predicted)-4:], false) {
		t.Fatalf("%d promotions; predicted %v", len(o.promoted), o.predicted)
	}
	if c := o.promoted[0].Training.Comparison; c.Before.False+c.After.False > 0 {
		t.Errorf("drained nodes counted as false alarms: %+v", c)
	}
}
