package nodename

import (
	"slices"
	"strings"
	"testing"
)

func TestLocate(t *testing.T) {
	for name, want := range map[string]Location{
		"c12-3c2s15n1":       {Cabinet: "c12-3", Chassis: 2, Slot: 15, Node: 1},
		"x1000c7s3b1n0":      {Cabinet: "x1000", Chassis: 7, Slot: 3, Board: 1},
		"X0090C07S03B1N01P0": {Cabinet: "x90", Chassis: 7, Slot: 3, Board: 1, Node: 1},
	} {
		if got, ok := Locate(name); !ok || got != want || IsComponent(name) {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
	}
	for name, component := range map[string]bool{
		"c4-3": true, "c0-0c0s8": true, "c0-0c1s8a0n0": true, "c0-0c0s0g1l07": true, "x3000c0s19b4": true, "x0c0r4b0": true, "s0": true,
		"": false, "c": false, "c1-": false, "nid00012": false, "c0-0c0s0n0x": false, "xeon1": false, "c99999999999999999999-0c0s0n0": false,
	} {
		if _, ok := Locate(name); ok || IsComponent(name) != component {
			t.Errorf("%q: located %v, component %v", name, ok, IsComponent(name))
		}
	}
}

func TestNormalize(t *testing.T) {
	for host, want := range map[string]string{
		"C1-0C2S03N1":                   "c1-0c2s3n1",
		"x01000c0s07b0n1h0.example.org": "x1000c0s7b0n1",
		"x1000c0s7b0n1-hsn2":            "x1000c0s7b0n1",
		"NID001048-nmn.local.":          "nid001048",
		"ncn-w001-mgmt":                 "ncn-w001-mgmt",
		"c001-002":                      "c001-002",
		"10.1.0.7":                      "10.1.0.7",
		strings.Repeat("a", 1000):       strings.Repeat("a", MaxLength),
	} {
		if got := Normalize(host); got != want {
			t.Errorf("%q: got %q, want %q", host, got, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		"::c1-0c0s14n3 on blade c1-0c0s1, node=c1-0c0s14n3[x]": "c1-0c0s14n3",
		"'x1000c0s0b0n1' and nid001048.":                       "x1000c0s0b0n1 nid001048",
		"nid 12, [NID 03497], 12345-77@gni1":                   "nid00012 nid03497 nid00077",
		"abc1-0c0s1n0 c1-0c0s1n0x gnid12 nid 10.1.0.7@tcp nid": "",
	} {
		if got := strings.Join(Mentions(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestExpandHostList(t *testing.T) {
	for list, want := range map[string][]string{
		"":                        nil,
		"nid[0098-0100,7],login1": {"nid0098", "nid0099", "nid0100", "nid7", "login1"},
		"x1c[0-1]s[9-10]b0n0":     {"x1c0s9b0n0", "x1c0s10b0n0", "x1c1s9b0n0", "x1c1s10b0n0"},
	} {
		if got, err := ExpandHostList(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", list, got, err)
		}
	}
	if got, err := ExpandHostList("n[1-262144]"); err != nil || len(got) != MaxHosts {
		t.Errorf("at the limit: got %d hosts, %v", len(got), err)
	}
	for list, want := range map[string]string{
		"nid[0-99999999]":            "over 262144 hosts",
		"a[0-999]b[0-999]c[0-999]":   "over 262144 hosts",
		"n[1-262144],m":              "over 262144 hosts",
		strings.Repeat("n[1]", 1000): "over 255 bytes",
		"nid[1-2":                    "brackets",
		"nid1]":                      "brackets",
		"nid[3-1]":                   `"3-1" is neither`,
		"nid[]":                      `"" is neither`,
	} {
		if _, err := ExpandHostList(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", list, err, want)
		}
	}
}
