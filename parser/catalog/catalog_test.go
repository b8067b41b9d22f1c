package catalog_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"forewarn/parser/catalog"
)

func parse(t *testing.T, siteYAML ...string) *catalog.Catalog {
	t.Helper()
	var texts [][]byte
	for _, text := range siteYAML {
		texts = append(texts, []byte(text))
	}
	c, err := catalog.Parse(texts...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func match(c *catalog.Catalog, message string) catalog.Match {
	return c.Candidates(string(catalog.AppendSkeleton(nil, message))).Match(message, catalog.Anyone())
}

func meaning(c *catalog.Catalog, message string) string {
	rule := match(c, message).Rule()
	subjects, _ := rule.Subjects(message)
	words := append([]string{rule.Role.String(), rule.Label.String(), string(rule.Class)}, subjects.Names()...)
	if rule.Operator {
		words = append(words, "operator")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func checkMeanings(t *testing.T, c *catalog.Catalog, meanings map[string][]string) {
	t.Helper()
	for want, messages := range meanings {
		for _, message := range messages {
			if got := meaning(c, message); got != want {
				t.Errorf("%q: got %q, want %q", message, got, want)
			}
		}
	}
}

func TestBuiltInRules(t *testing.T) {
	checkMeanings(t, parse(t), map[string][]string{
		"terminal error panic":      {"Kernel panic - not syncing: Attempted to kill init!", "[<ffffffff81>] schedule+0x1/0x2Kernel panic - not syncing: x"},
		"terminal error mce":        {"L0SYSD_MCE: socket 1 core 5 bank 0 status 0xf6", "L0SYSD MCE: socket 1", "Kernel panic - not syncing: Fatal local machine check"},
		"terminal error hardware":   {"Processor has catastrophic error! CATERR assertion mask: 0x1", "EXTERNAL_MCE_TOOL"},
		"terminal error job":        {"Kernel panic - not syncing: Out of memory: system-wide panic_on_oom is enabled"},
		"terminal error operator":   {"Stop NMI detected on CPU 0", "Kernel panic - not syncing: Debug NMI", "Kernel panic - not syncing: sysrq triggered crash"},
		"down error c4-3c1s7n3":     {"<node_health:5.1> APID:3 (xtcheckhealth) WARNING: Node c4-3c1s7n3 (5471) is down and will not be checked!", "ec_node_failed|src:::c0-0c0s0n1|pri:0x1|svc:::c4-3c1s7n3"},
		"down error nid01 nid02 n7": {"error: Nodes nid[01-02],n7 not responding, setting DOWN"},
		"rebooted error Login-1":    {"validate_node_specs: Node Login-1 unexpectedly rebooted boot_time=1"},
		"down error x1c0s0b0n0":     {"Heartbeat overdue 31 seconds for 'x1c0s0b0n0' (declared dead), last status: 'OK'"},
		"up unknown x1c0s0b0n0":     {"Heartbeat restarted for 'x1c0s0b0n0'", "Node x1c0s0b0n0 now responding"},
		"mention unknown x1c0s0b0n0": {
			"Heartbeat overdue 11 seconds for 'x1c0s0b0n0' (might be dead)", "error: Nodes x1c0s0b0n0 not responding",
			"cb_node_unavailable: node x1c0s0b0n0 found in unavailable event", "DVS: file_node_down: removing x1c0s0b0n0 from list of available servers",
		},
		"mention unknown nid00012": {"LNet: Received down event for nid 12"},
		"shutdown safe": {
			"Unloading nic compatibility device", "System halted.", "[  OK  ] Reached target Shutdown.", "systemd[1]: Reached target Shutdown.",
			"Reached target System Shutdown.", "Stopped target multi-user.target - Multi-User System.", "System is rebooting.",
			"reboot: Restarting system", "systemd-shutdown[1]: Powering off.", "INIT: Switching to runlevel: 6",
		},
		"firmware safe": {"Wait4Boot: JUMP: KernelStart 0x100000", ">>Start PXE over IPv4 on MAC: B4-2E-99-DF-EC-47."},
		"boot safe":     {"Linux version 5.14.21-default", "dracut-initqueue[420]: DVS: node map generated."},
		"startup safe":  {"Startup finished in 9.1s (kernel) + 40s (initrd) + 1min (userspace) = 2min."},
		"none unknown": {
			"Reached target Shutdown.", "systemd[4711]: Reached target Shutdown.", "Stopped target Basic System.", "Stopped target Main User Target.",
			"Startup finished in 85ms.", "slurmd is stopped", "Stopping MUNGE authentication service...", "INIT: Switching to runlevel: 3",
			"root : TTY=pts/0 ; PWD=/root ; USER=root ; COMMAND=/bin/grep Kernel panic - not syncing console",
			"Call Trace:", "RCADSVCS : shutdown", "calibrating delay loops: 4000", "The system is going down for reboot at Fri 10:00!",
		},
		"none error":            {"<node_health:3.0> APID:42 (xtnhc) FAILURES: (Admindown) Apinit_Ping"},
		"none error gpu":        {"NVRM: Xid (PCI:0000:9b:00): 63, Row Remapper", "amdgpu 0000:c1:00.0: amdgpu: GPU reset begin!"},
		"none error slingshot":  {"cxi_core 0000:c3:00.0: cxi3[hsn3]: C_EC_CRIT: C1_PCT error"},
		"none error hardware":   {"LNet: Quiesce start: critical hardware error", "HWERR[1]:0x4b11:Uncorrectable MBE"},
		"stuck error panic":     {"watchdog: BUG: soft lockup - CPU#10 stuck for 26s! [a:1]", "rcu: INFO: rcu_sched self-detected stall on CPU"},
		"none unknown hardware": {"LNet: Quiesce start: hardware quiesce", "ttLNet: Quiesce start: hardware quiesce"},
		"none safe":             {"[<ffffffffa09e5790>] oom_kill_process+0x1c0/0x14a0", "CR2: 002c CR3: 01 CR4: 02", "pam_unix(sshd:session): session opened for user ann by (uid=0)"},
	})
}

func TestSiteRulesComeFirst(t *testing.T) {
	c, err := catalog.Load("../../examples/catalog.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const lost = "NVRM: Xid (PCI:0000:9b:00): 63, pid=1"
	for _, c := range []*catalog.Catalog{c, parse(t, string(c.Site())), parse(t, string(c.Text()))} {
		checkMeanings(t, c, map[string][]string{
			"terminal error gpu": {lost},
			"none error gpu":     {"NVRM: Xid (PCI:0000:9b:00): 263, pid=63,", "NVRM: Xid (PCI:0000:9b:00): 7, pid=1"},
			"shutdown unknown":   {"Stop NMI detected on CPU 0"},
			"none error cooling": {"Coolant  flow_low on pump west"},
			"none safe":          {"site-prolog|12|nid00001"},
		})
		if got, want := match(c, lost).Template(nil), match(parse(t), lost).Template(nil); got != want {
			t.Errorf("a site rule renamed %q to %q", want, got)
		}
	}
	if twice := parse(t, string(c.Site()), string(c.Site())); !bytes.Equal(twice.Site(), c.Site()) {
		t.Errorf("the same rules given twice became:\n%s", twice.Site())
	}
}

func TestNumbersThatDecideStayInTheTemplate(t *testing.T) {
	c := parse(t, "rules:\n- {match: 'pump fault 7', role: terminal}\n- {match: 'valve fault {code}'}")
	var templates []string
	for _, message := range []string{"pump fault 7", "pump fault 71", "valve fault 1", "valve fault 2"} {
		templates = append(templates, match(c, message).Template(func() string { return "masked" }))
	}
	if want := []string{"masked [pump fault 7]", "masked", "masked [1]", "masked [2]"}; !slices.Equal(templates, want) {
		t.Errorf("got %q, want %q", templates, want)
	}
}

func TestNID(t *testing.T) {
	c := parse(t)
	for message, want := range map[string]string{
		"Sending ec_node_info with boot code 0 (NODE_INFO_OS_BOOT) for nid 5471": "5471  true",
		"nid 6076: Linux version 2.6.32":                                         "6076  true",
		"LNet: Added LNI 743@gni1 [16/512/0/0]":                                  "743  true",
		"WARNING: Node c4-3c1s7n3 (5471) is down and will not be checked!":       "5471 c4-3c1s7n3 true",
		"LNet: Added LNI 10.0.0.7@o2ib [8/256/0/180]":                            "0  false",
		"LNet: Received down event for nid 12":                                   "0  false",
	} {
		nid, host, ok := match(c, message).Rule().NID(message)
		if got := fmt.Sprintf("%d %s %v", nid, host, ok); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestBadCatalogsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing yet":                                         "holds no rules",
		"rules:\n- mach: pump fault":                            "line 2: field mach",
		"version: 3\nrules: []":                                 "upgrade",
		"rules:\n- role: terminal":                              "rule 1: it has no pattern",
		"rules:\n- {match: pump fault, role: dead}":             "use one of none, terminal",
		"rules:\n- {match: pump fault, class: '=1+1'}":          "is not a name",
		"rules:\n- {match: '* #'}":                              "match too much",
		"rules:\n- {match: 'pump.*fault'}":                      "regular expression",
		"rules:\n- {match: pump fault, role: down}":             "mark where they are named",
		"rules:\n- {match: 'pump {node}', role: terminal}":      "role down",
		"rules:\n- {match: 'pump {host} fault'}":                "no placeholder",
		"rules:\n- {match: fault, role: terminal, label: safe}": "cannot be safe",
		"rules:\n- {match: fault, role: boot, unusable: true}":  "use role terminal",
		"rules:\n- {match: fault, from: 'kernel, init'}":        "is no speaker",
		"rules:\n- {match: fault, facilities: local8}":          "use one of kern, user",
		"rules:\n- {match: fault, hosts: 'a b'}":                "hosts: ",
		"rules:\n- {match: 'fault {code}', codes: '7, 8'}":      "is no code",
		"rules:\n- {match: fault, codes: 7}":                    "mark where the code stands",
		"rules:\n- {match: fault, role: terminal, delay: 5}":    "such as 30s",
		"rules:\n- {match: fault, delay: 5m}":                   "delay does not go with",
		"rules:\n- match:\n  - NVRM: Xid":                       "put patterns in quotes",
	} {
		if _, err := catalog.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSkeleton(f *testing.F) {
	f.Add("nid00012 at ffff88a0, c0-0c0s3n2 Wait4Boot \xb1\xb9 /:@` deadbeef 9")
	word := regexp.MustCompile(`[0-9A-Za-z]+`)
	f.Fuzz(func(t *testing.T, message string) {
		want := word.ReplaceAllStringFunc(message, func(w string) string {
			switch digit := strings.IndexAny(w, "0123456789"); {
			case digit < 0:
				return w
			case strings.Trim(w[:digit], "abcdefABCDEF") == "":
				return "0"
			default:
				return w[:digit] + "0"
			}
		})
		if got := string(catalog.AppendSkeleton([]byte("a"), message)); got != "a"+want {
			t.Errorf("got %q, want %q", got[1:], want)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := catalog.Load(); err != nil {
			b.Fatal(err)
		}
	}
}

func TestCatalogsAsPeopleSaveThem(t *testing.T) {
	const clean = "rules:\n  - match: \"pompe gelée\"\n    role: terminal\n"
	load := func(text string) (*catalog.Catalog, error) {
		path := filepath.Join(t.TempDir(), "catalog.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return catalog.Load(path)
	}
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last newline": strings.TrimSpace(clean),
		"blank lines":     strings.ReplaceAll(clean, "\n", "\n\n"),
		"Latin-1":         strings.ReplaceAll(clean, "é", "\xe9"),
		"NULs":            clean + "\x00\x00",
		"other case":      strings.NewReplacer("terminal", "Terminal", "pompe", "POMPE").Replace(clean),
		"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
	} {
		if c, err := load(text); err != nil || match(c, "pompe gelée").Rule().Role != catalog.Terminal {
			t.Errorf("%s: the rule does not apply; the error is %v", name, err)
		}
	}
	for want, text := range map[string]string{
		"curly quote": strings.Replace(strings.Replace(clean, `"`, "“", 1), `"`, "”", 1),
		"not tabs":    strings.ReplaceAll(clean, "  ", "\t"),
		"field Match": strings.Replace(clean, "match", "Match", 1),
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
