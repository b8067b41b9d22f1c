package postmortem

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"forewarn/internal/config"
	"forewarn/internal/ingest/logfile"
	"forewarn/model"
	"forewarn/parser/stamp"
)

const (
	panics = "Kernel panic - not syncing: Fatal exception"
	boots  = "Linux version 5.14.0-427.13.1.el9_4.x86_64 (builder@build) #1 SMP"
	memory = "EDAC MC3: 1 CE memory read error on CPU_SrcID#0_MC#3_Chan#1_DIMM#0 (channel:1 slot:0 page:0x%x offset:0x485 grain:32 syndrome:0x0)"
)

// read takes lines that begin with a time of day.
func read(t *testing.T, options Options, lines ...string) *Story {
	t.Helper()
	m, err := model.Load("", model.Native)
	if err != nil {
		t.Fatal(err)
	}
	parsing, nodes, err := (&config.Site{Timezone: "UTC"}).Open(m.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	options.Model, options.Nodes, options.Zone, options.Back = m, nodes, time.UTC, 6*time.Hour
	story, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, l := range lines {
		text.WriteString("2024-03-04T" + strings.Replace(l, " ", ".000000+00:00 ", 1) + "\n")
	}
	if _, err := logfile.Read(t.Context(), []string{"-"}, logfile.Options{Parser: parsing, Workers: 1, Stdin: strings.NewReader(text.String())}, story.Read); err != nil {
		t.Fatal(err)
	}
	return story
}

// expect looks for the parts between bars in order. One that begins with a minus must be nowhere.
func expect(t *testing.T, story *Story, wants string) {
	t.Helper()
	lines, err := story.Tell()
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(lines, "\n")
	rest, found := got, false
	for want := range strings.SplitSeq(wants, "|") {
		if unwanted, ok := strings.CutPrefix(want, "-"); ok {
			if strings.Contains(got, unwanted) {
				t.Fatalf("%q is in:\n%s", unwanted, got)
			}
		} else if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order:\n%s", want, got)
		}
	}
}

func at(hour, minute int) stamp.Time {
	return stamp.Of(time.Date(2024, 3, 4, hour, minute, 0, 0, time.UTC))
}

func TestAFloodBeforeAPanicIsToldAndFolded(t *testing.T) {
	var lines []string
	for i := range 511 {
		lines = append(lines, fmt.Sprintf("10:%02d:%02d n1 kernel: "+memory, i/60, i%60, i))
	}
	lines = append(lines, "12:00:00 n1 kernel: "+panics, "14:00:00 n2 kernel: hello")
	for _, when := range []stamp.Time{0, at(12, 0), at(13, 0)} {
		story := read(t, Options{Node: "n1", At: when}, lines...)
		expect(t, story, "n1 has failed|gave no warning|511 like this one|starter|511 like this until 10:08:30|page:0x1fe|"+panics+"|-at no risk")
		if len(story.own.runs) != 2 {
			t.Errorf("%d runs are kept for a flood and a panic", len(story.own.runs))
		}
	}
}

func TestAHangIsShownFromItsLastSignOfLife(t *testing.T) {
	expect(t, read(t, Options{Node: "n1"},
		"01:00:00 head slurmctld[1]: sched: Allocate JobId=5 NodeList=n[1-2] #CPUs=2 Partition=a",
		"01:30:00 head slurmctld[1]: _job_complete: JobId=5 done",
		"02:00:00 head slurmctld[1]: sched/backfill: _start_job: Started JobId=6_1(7) in a on n[1-4]",
		"02:00:01 n1 slurmd[2]: Launching batch job 7 for UID 1000",
		"02:00:02 head slurmctld[1]: sched: Allocate JobId=8 NodeList=n[10-11] #CPUs=2 Partition=a",
		"03:00:00 n1 kernel: last words",
		"20:00:00 head slurmctld[1]: error: Nodes n1 not responding, setting DOWN",
		"20:00:00 head slurmctld[1]: Killing JobId=6_1(7) on failed node n1",
	), "n1 has failed|until 2024-03-04 03:00:00|17.0 hours|6_1 on 4 nodes|ended by the node's failure|last words|[from head]|-5 on 2|-8 on 2|-7 of user")
}

func TestTheFailureIsChosenByTime(t *testing.T) {
	lines := []string{
		"01:00:00 n1 slurmd[2]: Launching batch job 7 for UID 1000",
		"02:00:00 n1 kernel: " + panics, "03:00:00 n1 kernel: " + boots,
		"03:20:00 n1 slurmd[2]: Launching batch job 8 for UID 1000", "03:30:00 n1 slurmstepd[4]: done with job",
		"05:00:00 n1 kernel: NVRM: Xid (PCI:0000:18:00): 79, pid=24730, name=namd, GPU has fallen off the bus.",
		"06:00:00 n1 cron[3]: still here", "09:00:00 n2 cron[3]: fine",
	}
	expect(t, read(t, Options{Node: "n1"}, lines...), "n1 is unusable|The last was 8 of user|earlier failures|02:00:00 UTC  It failed")
	expect(t, read(t, Options{Node: "n1", At: at(7, 0)}, lines...), "n1 is unusable")
	expect(t, read(t, Options{Node: "n1", At: at(2, 30)}, lines...), "n1 has failed|Later   it began to boot at 2024-03-04 03:00:00|7 of user 1000|no end on record|None.|came later")
	expect(t, read(t, Options{Node: "n1", At: at(4, 0)}, lines...), "at no risk|It had not failed by|02:00:00 UTC  It failed")
	expect(t, read(t, Options{Node: "n1", At: at(23, 0).Add(-24 * time.Hour)}, lines...), "say nothing of|-at no risk")
	expect(t, read(t, Options{Node: "n2"}, lines...), "never at risk|None.|cron: fine|-has failed")
}

func TestLinesUnderANameThatIsLearnedLaterAreTheNodes(t *testing.T) {
	lines := []string{
		"10:00:00 nid00004 kernel: said as a nid", "10:00:01 nid00005 kernel: said by a stranger", "10:01:00 c0-0c0s1n0 said as a cname",
		"11:00:00 c0-0c0s0n2 <node_health:5.1> APID:9 (xtcheckhealth) WARNING: Node c0-0c0s1n0 (4) is down and will not be checked!",
	}
	for _, name := range []string{"nid00004", "c0-0c0s1n0"} {
		expect(t, read(t, Options{Node: name}, lines...), "has failed|c0-0c0s1n0, nid00004|apid 9|said as a nid|said as a cname|-stranger")
	}
}

func TestNeighbours(t *testing.T) {
	lines := []string{"00:00:00 c9-0c0s0n0 hello"}
	for minute := range 600 {
		lines = append(lines, fmt.Sprintf("%02d:%02d:01 c8-0c0s%dn0 common chatter", minute/60, minute%60, minute%2))
	}
	expect(t, read(t, Options{Node: "c1-0c0s1n0"}, append(lines,
		"10:00:05 c1-0c0s1n0 common chatter", "10:00:10 c5-0c0s0n0 voltage sagged", "10:00:11 c1-0c0s1n0 voltage sagged", "10:00:12 c1-0c0s1n1 voltage sagged",
		"10:01:00 c1-0c0s1n0 "+panics, "10:02:00 c7-0c0s0n0 "+panics, "10:15:00 c1-0c0s1n2 "+panics, "10:20:00 c1-0c0s10n0 "+panics, "10:25:00 c6-0c0s0n0 "+panics,
	)...), "blade c1-0c0s1 |c1-0c0s1n2 (same blade) failed|c1-0c0s10n0 (same cabinet) failed|c7-0c0s0n0 failed|"+
		"Also logged by c5-0c0s0n0|c1-0c0s1n1 (same blade): voltage sagged|-c6-0c0s0n0|-c8-0c0s")
}

func TestAFaultThatTheCatalogKnowsIsAnError(t *testing.T) {
	const corrected = "[Hardware Error]: Machine check events logged"
	expect(t, read(t, Options{Node: "c1-0c0s1n0"}, "09:00:00 c1-0c0s1n1 "+corrected, "10:01:00 c1-0c0s1n0 "+panics),
		"c1-0c0s1n1 (same blade) logged 1 error|-hold no error")
}

func TestJobsOfPBSAndALPS(t *testing.T) {
	expect(t, read(t, Options{Node: "n1"},
		"01:00:00 head Server@head[1]: Job;1.head;Job Run at request of Scheduler@head on exec_vnode (n1:ncpus=1)",
		"01:10:00 head Server@head[1]: Job;1.head;Exit_status=0 resources_used.cput=00:00:01",
		"02:00:00 head Server@head[1]: Job;2.head;Job Run at request of Scheduler@head on exec_vnode (n2:ncpus=1)+(n1[0]:ncpus=1)",
		"02:00:01 head Server@head[1]: Job;3.head;Job Run at request of Scheduler@head on exec_vnode (n11:ncpus=1)",
		"02:10:00 n1 pbs_mom[1]: Job;4.head;Started, pid = 77",
		"03:00:00 n1 kernel: "+panics,
	), "Its jobs:|4.head, started|2.head, started|-1.head|-3.head")
	expect(t, read(t, Options{Node: "nid00004"},
		`01:00:00 login aprun[1]: apid=20, Starting, user=15, batch_id=38.sdb, cmd_line="aprun a.out", num_nodes=4, node_list=1,3-5, cwd="/"`,
		`01:00:01 login aprun[1]: apid=21, Starting, user=15, batch_id=39.sdb, cmd_line="aprun a.out", num_nodes=2, node_list=40-41, cwd="/"`,
		"03:00:00 nid00004 kernel: "+panics,
	), "apid 20 of batch job 38.sdb and user 15|-apid 21")
}

func TestRoutineLinesMakeWayForErrors(t *testing.T) {
	lines := []string{"07:00:00 n1 kernel: Out of memory: Killed process 5 (a.out) total-vm:1kB, anon-rss:1kB, file-rss:1kB"}
	for i := range 12 {
		lines = append(lines, fmt.Sprintf("%02d:%02d:00 n1 app[1]: tick %d", 8+i/3, i%3*20, i))
	}
	expect(t, read(t, Options{Node: "n1", At: at(12, 0), Lines: 4}, lines...), "Its lines|Out of memory|tick 9|tick 11|9 more lines|-tick 8")
}
