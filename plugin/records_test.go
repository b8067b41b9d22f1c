package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tinylib/msgp/msgp"
)

func TestEveryEntryFormIsDelivered(t *testing.T) {
	const seconds = "\x65\xe5\x9b\x20"
	starts := []string{
		"\x92\x92\xd7\x00" + seconds + "\x00\x00\x00\x01\x80",
		"\xdd\x00\x00\x00\x02\xdd\x00\x00\x00\x02\xd7\x00" + seconds + "\x00\x00\x00\x01\xdf\x00\x00\x00\x00",
		"\x92\xce" + seconds, "\x92\x05", "\x92" + string(msgp.AppendFloat64(nil, 1709546400.5)),
		"\x92\xd7\x00" + seconds + "\x00\x00\x00\x01", "\x92\xc7\x08\x00" + seconds + "\x00\x00\x00\x01", "\x92\x92\xce" + seconds + "\x80",
	}
	entries := []byte("\x92\x92\xd7\x00\xff\xff\xff\xff\x00\x00\x00\x00\x80\x81\xa8resource\x80")
	for i, line := range consoleLines(0, len(starts)) {
		entries = msgp.AppendString(append(entries, starts[i]+"\x84\x07\xa1\xff\xa1k\x01\xa1k\x02\xa3log"...), line)
	}
	entries = append(entries, "\x92\x92\xd7\x00\xff\xff\xff\xfe\x00\x00\x00\x00\x80\x80"+starts[0]+"\x81\xa3cpu\x01"...)
	onBothHosts(t, func(t *testing.T, r *rig) {
		r.start("", forewarn("file out.jsonl"))
		r.send("cray", entries)
		r.stop()
		all := r.documents("out.jsonl")
		if len(all) != len(starts)+1 || all[len(starts)].Event.Kind != "pipeline_error" {
			t.Fatalf("got %+v", all)
		}
		for i, d := range all[:len(starts)] {
			if d.Event.Kind != "event" || d.Host.Name != fmt.Sprintf("c0-0c0s%dn1", i) || d.Timestamp != fmt.Sprintf("2024-03-04T10:00:00.%06dZ", i) {
				t.Errorf("entry %d gave %+v", i, d)
			}
		}
		r.awaitLog("stopped instance=0 lines=9 unparsed=1", 1)
	})
}

func TestInstancesKeepApart(t *testing.T) {
	onBothHosts(t, func(t *testing.T, r *rig) {
		r.start("", forewarn(`file "one.jsonl"  # as people write it`), forewarn("file two.jsonl; Workers 4"))
		r.sendLog(consoleLines(0, 5000), 100)
		r.stop()
		r.expectNumbered("one.jsonl", 5000)
		r.expectNumbered("two.jsonl", 5000)
		if folders, _ := os.ReadDir(r.path("state")); len(folders) != 2 {
			t.Errorf("the state folders are %v", folders)
		}
	})
}

func TestAChunkReplayedAfterAKillIsStoredOnce(t *testing.T) {
	onBothHosts(t, func(_ *testing.T, r *rig) {
		chunk := tailed(consoleLines(0, 100)...)
		r.start("", forewarn("file out.jsonl"))
		r.send("cray", chunk)
		r.awaitLines("out.jsonl", 100)
		r.signal(syscall.SIGKILL)
		r.awaitExit()

		r.start("", forewarn("file out.jsonl"))
		r.send("cray", chunk)
		r.send("other", tailed(consoleLines(100, 1)...))
		r.stop()
		r.expectNumbered("out.jsonl", 101)
	})
}

func TestEqualChunksWithWholeSecondsBothCount(t *testing.T) {
	onBothHosts(t, func(t *testing.T, r *rig) {
		r.start("", forewarn("file out.jsonl"))
		for count := 1; count <= 3; count++ {
			r.send("client", []byte("\x92\xce\x65\xe5\x9b\x20\x81\xa3log\xa4Oops"))
			r.awaitLines("out.jsonl", count)
		}
		r.stop()
		if all := r.documents("out.jsonl"); len(all) != 3 {
			t.Errorf("got %+v", all)
		}
	})
}

func TestRecordsFlowWithoutAModel(t *testing.T) {
	onBothHosts(t, func(t *testing.T, r *rig) {
		r.write("model/saved_model.pb", "damaged")
		r.start("", forewarn("file out.jsonl; model model"))
		r.send("cray", tailed(consoleLines(0, 10)...))
		r.stop()
		r.expectNumbered("out.jsonl", 10)
		r.awaitLog("[error] [forewarn] NO PREDICTIONS", 1)
		if id := r.documents("out.jsonl")[0].Forewarn.Model.ID; id != "" {
			t.Errorf("the documents name the model %q", id)
		}
	})
}

func TestLinesThatTailReadsAgainAreStoredOnce(t *testing.T) {
	r := newRealRig(t)
	tail := section("INPUT", "Name tail; Path $DIR/console; Read_from_Head On; Path_Key path; Offset_Key offset")
	for _, count := range []int{3000, 3500} { // with no DB, the second run starts from the top
		r.write("console", strings.Join(consoleLines(0, count), "\n")+"\n")
		r.start("", tail, forewarn("file out.jsonl"))
		r.awaitLines("out.jsonl", count)
		r.signal(syscall.SIGKILL)
		r.awaitExit()
	}
	r.expectNumbered("out.jsonl", 3500)
}

func TestSplitSyslogReadsLikeTheRawLine(t *testing.T) {
	r := newRealRig(t)
	r.write("parsers.conf", section("PARSER", `Name rfc5424; Format regex; Time_Key time; Time_Keep On; Time_Format %Y-%m-%dT%H:%M:%S.%L%z; `+
		`Regex ^<(?<pri>\d+)>1 (?<time>\S+) (?<host>\S+) (?<ident>\S+) (?<pid>\S+) (?<msgid>\S+) (?<extradata>\S+) (?<message>.*)$`))
	r.write("messages", "<30>1 2024-03-04T10:00:00.123456-08:00 c0-0c0s1n1 sshd 77 - -  Accepted publickey for root\n"+
		"<4>1 2024-03-04T10:00:01.5-08:00 c0-0c0s1n2 kernel - - - [ 3893.359185] Kernel panic - not syncing: Fatal exception\n")
	tail := "Name tail; Path $DIR/messages; Read_from_Head On; "
	r.start("Parsers_File parsers.conf", section("INPUT", tail+"Tag raw"), section("INPUT", tail+"Tag split; Parser rfc5424"),
		section("OUTPUT", "Name forewarn; Match raw; file raw.jsonl"), section("OUTPUT", "Name forewarn; Match split; file split.jsonl"))
	r.awaitLines("raw.jsonl", 2)
	r.awaitLines("split.jsonl", 2)
	if raw, split := r.read("raw.jsonl"), r.read("split.jsonl"); raw != split || slices.ContainsFunc(r.documents("raw.jsonl"), func(d doc) bool { return d.Event.Kind != "event" }) {
		t.Errorf("raw:\n%ssplit:\n%s", raw, split)
	}
}
