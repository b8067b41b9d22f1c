package phrase_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"forewarn/parser/catalog"
	"forewarn/parser/phrase"
)

func newTable(t testing.TB, siteYAML ...[]byte) *phrase.Table {
	t.Helper()
	c, err := catalog.Parse(siteYAML...)
	if err != nil {
		t.Fatal(err)
	}
	return phrase.NewTable(c)
}

// groups holds one phrase a row.
func groups() [][]string {
	return [][]string{
		{"Kernel panic - not syncing: Fatal exception", "nid00743 login: Kernel panic - not syncing: Fatal exception", "Kernel_panic_-_not_syncing:_Fatal_exception"},
		{"Kernel panic - not syncing: Fatal exception in interrupt"},
		{"Kernel panic - not syncing: Fatal Machine check", "Kernel panic - not syncing: Fatal machine check"},
		{"Kernel panic - not syncing: Fatal machine check on current CPU"},
		{"Kernel panic - not syncing: softlockup: hung tasks"},
		{"Kernel panic - not syncing: hung_task: blocked tasks", "Kernel panic - not syncing: hung task: blocked tasks"},
		{"pcieport 0000:00:03.0: PCIe Bus Error: severity=Corrected, type=Data Link Layer", "ghal 0000:ab:00.0: PCIe Bus Error: severity=Correctable, type=Physical Layer"},
		{"pcieport 0000:00:03.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Data Link Layer"},
		{"pcieport 0000:00:03.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Data Link Layer"},
		{"NVRM: Xid (PCI:0000:9b:00): 79, pid=1, name=a, GPU has fallen off the bus.", "NVRM: Xid (PCI:0000:cb:00): 79, GPU has fallen off the bus."},
		{"NVRM: Xid (PCI:0000:9b:00): 13, pid=1, name=a, GPU has fallen off the bus."},
		{"HWERR[17]:0x661e:Correctable Error:Info1=0x1", "HWERR[c0-0c1s8a0n0][5970]:0x661E:Correctable Error:Info1=0x2:Info2=0x3"},
		{"HWERR[17]:0x661f:Correctable Error:Info1=0x1"},
		{"EDAC MC0: 1 CE memory read error on DIMM_A", "EDAC MC1: 12 CE memory scrubbing error on DIMM_B"},
		{"EDAC MC0: 1 UE memory read error on DIMM_A"},
		{"cxi_core 0000:c3:00.0: cxi3[hsn3]: C_EC_UNCOR_NS: C1_PCT error: tct_cam_ucor (42)", "cxi_core 0000:ad:00.0: cxi0[hsn0]: C_EC_UNCOR_NS: C1_PCT error: tct_cam_ucor (42)"},
		{"cxi_core 0000:c3:00.0: cxi3[hsn3]: C_EC_CRIT: C1_PCT error: tct_cam_ucor (42)"},
		{"python invoked oom-killer: gfp_mask=0xd0, order=0", "Web Content invoked oom-killer: gfp mask=0x6200ca(GFP_HIGHUSER_MOVABLE)"},
		{"Killed process 9 (a.out) apid 3 total-vm:5kB", "Out of memory: Killed process 19 (vasp_std) total-vm:1kB, UID:0"},
		{"lmp[12]: segfault at 0 ip 00007f sp 00007e error 4 in libc.so[7f+1]", "wrf.exe[1]: segfault at ffffffff ip 1 sp 2 error 6"},
		{"lmp[12] trap invalid opcode ip:40 sp:7f error:0 in lmp[4+1]", "traps: namd[3] trap invalid opcode ip:1 sp:2 error:0"},
		{"BUG: Bad page state in process lmp pfn:1a", "BUG: Bad page state in process kworker/u8:1  pfn:ab"},
		{"lmp: page allocation failure: order:0, mode:0x50", "kswapd0: page allocation failure. order:4"},
		{"INFO: task lmp:1 blocked for more than 120 seconds.", "INFO: task jbd2/sda-8:22 blocked for more than 480 seconds."},
		{"BUG: soft lockup - CPU#1 stuck for 22s! [lmp:1]", "watchdog: BUG: soft lockup - CPU#10 stuck for 26s! [tp_osd_tp:11370]"},
		{"BUG: unable to handle kernel NULL pointer dereference at 002c", "BUG: kernel NULL pointer dereference, address: 0000"},
		{"LustreError: 11-0: snx11035-OST0005-osc-ffff88: Communicating with 10.1.1.5@o2ib, operation ost_connect failed with -19.", "LustreError: 11-0: home-MDT0000-mdc-ffff88: operation mds_close to node 10.1.1.5@kfi failed: rc = -107"},
		{"LustreError: 1:0:(file.c:10:ll_close()) scratch-clilmv-ffff88: cannot close /a/b_c", "LustreError: 2:0:(file.c:31:ll close()) home-clilmv-ffff99: cannot close /d"},
		{"LustreError: 1:0:(file.c:10:ll_open()) scratch-clilmv-ffff88: cannot open /a"},
		{"DVS: verify_filesystem: error -112 encountered while mounting /home", "error 255DVS: verify filesystem: error -5 encountered while mounting /a/b"},
		{" [<ffffffff81419b6a>] panic+0x94/0x1d2", "? out_of_memory+0x4f0/0x4f0", "dump_stack_lvl+0x44/0x5b [dvs]", "<IRQ>"},
		{"RAX: 0000000000000000 RBX: 0000000000000020 RCX: fffffffffffffff4", "R10: ffffffffffffffff R11: 01 R12: 02", "RIP: 0010:oom_kill+0x1/0x2"},
		{"fan 3 state=dead", "fand[77]: fan 12 state=dead"},
		{"fan 3 state=alive"},
		{"lease from 10.0.0.1 () at Wed Jul 27 10:59:53 2005", "lease from 10.0.0.2 (a.example.org) at Mon Aug  1 01:00:00 PDT 2005"},
		{"stalled process 12 (python) comm=python on 0000:ae:00.0 id=fffe", "stalled process 7 (lmp) comm=lmp on 0000:01:00.0 id=0018"},
		{"lost peers n1 n2 n3", "lost peers n4"},
	}
}

func TestGroups(t *testing.T) {
	table := newTable(t)
	seen := map[phrase.ID]string{}
	for _, group := range groups() {
		first := table.Lookup(group[0])
		if other, merged := seen[first.ID]; merged {
			t.Errorf("%q and %q merge as %q", other, group[0], first.Template)
		}
		seen[first.ID] = group[0]
		for _, message := range group[1:] {
			if p := table.Lookup(message); p.ID != first.ID {
				t.Errorf("%q is %q, want %q", message, p.Template, first.Template)
			}
		}
	}
}

// Trained models and stored documents hold ids. If this fails, they no longer fit.
func TestIDsAreStable(t *testing.T) {
	table := newTable(t)
	for message, want := range map[string]string{
		"python invoked oom-killer: order=0":     "6bc3d6fb715cb978 <*> invoked oom-killer",
		"NVRM: Xid (PCI:0000:9b:00): 79, GPU":    "51df52173b38b787 NVRM: Xid (<*>): 79,",
		"mounted /dev/sda1 on /mnt in 3 ms (rw)": "1a3e4f065c026603 mounted <*> on <*> in <*> ms (rw)",
	} {
		p := table.Lookup(message)
		if got := p.ID.String() + " " + p.Template; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		var read phrase.ID
		if err := read.UnmarshalText([]byte(p.ID.String())); err != nil || read != p.ID {
			t.Errorf("%v read back as %v: %v", p.ID, read, err)
		}
	}
}

// novel returns the nth of a run of messages that all have their own phrases.
func novel(n int) string {
	word := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(n))
	return "worker " + word + " could not renew the lease on /scratch/run12 after 30 seconds"
}

func TestMemoryIsBoundedAndForgettingChangesNothing(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	table := newTable(t)
	before := heap()
	for n := range 100_000 {
		table.Lookup(novel(n))
		table.Lookup(fmt.Sprintf("HWERR[1]:0x%x:Error", n))
	}
	if grown := heap() - before; grown > 10<<20 {
		t.Errorf("the table grew by %d MB", grown>>20)
	}
	fresh := newTable(t)
	for _, group := range groups() {
		if got, want := table.Lookup(group[0]), fresh.Lookup(group[0]); got.ID != want.ID {
			t.Errorf("got %q, want %q", got.Template, want.Template)
		}
	}
}

func TestHitsDoNotAllocate(t *testing.T) {
	table, all := newTable(t), groups()
	if n := testing.AllocsPerRun(10, func() {
		for _, group := range all {
			table.Lookup(group[0])
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzLookupIsPure(f *testing.F) {
	for _, group := range groups() {
		f.Add(group[0], group[len(group)-1])
	}
	f.Add("", "\x00\x01\xff"+strings.Repeat("é_", 300))
	rules, err := catalog.Load()
	if err != nil {
		f.Fatal(err)
	}
	used := phrase.NewTable(rules)
	f.Fuzz(func(t *testing.T, earlier, message string) {
		used.Lookup(earlier)
		used.Lookup(string(catalog.AppendSkeleton(nil, message)))
		got, want := used.Lookup(message), phrase.NewTable(rules).Lookup(message)
		if got.ID != want.ID || *got.Rule != *want.Rule || !utf8.ValidString(got.Template) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		_, _ = got.Rule.Subjects(message)
		got.Rule.NID(message)
	})
}

func BenchmarkHit(b *testing.B) {
	var messages []string
	for _, group := range groups() {
		messages = append(messages, group...)
	}
	table := newTable(b)
	for i := 0; b.Loop(); i++ {
		table.Lookup(messages[i%len(messages)])
	}
}

func BenchmarkMiss(b *testing.B) {
	messages := make([]string, 1<<18)
	for n := range messages {
		messages[n] = novel(n)
	}
	table := newTable(b)
	for i := 0; b.Loop(); i++ {
		table.Lookup(messages[i%len(messages)])
	}
}
