package parser

import (
	"strings"
	"testing"

	"forewarn/parser/catalog"
)

func TestAFloodOfHostListsIsBoundedAndHidesNoRealNotice(t *testing.T) {
	rules, err := catalog.Load()
	if err != nil {
		t.Fatal(err)
	}
	const scheduler, lines = "[2024-05-06T07:08:09.000] error: Nodes ", 1500
	for line, most := range map[string]int{
		scheduler + "nid[00000-65535] not responding, setting DOWN":                                   mostNames + lines*namesPerLine,
		scheduler + strings.Repeat("n", 240) + "[00000-20000] not responding":                         mostNames / 8,
		scheduler + "nid[000-499] not responding":                                                     mostNames/2 + lines*namesPerLine,
		"<13>May  6 07:08:09 c0-0c0s0n1 alice: Nodes nid[00000-65535] not responding":                 0,
		"<27>May  6 07:08:09 c0-0c0s0n1 slurmctld: Nodes nid[00000-65535] not responding":             0,
		"<13>May  6 07:08:09 head01 slurmctld: Nodes nid[000000-999999] not responding, setting DOWN": 0,
	} {
		p, err := New(Options{Catalog: rules})
		if err != nil {
			t.Fatal(err)
		}
		var rec Record
		source, names := NewSource("slurmctld.log"), 0
		for range lines {
			p.Parse(&source, line, 1, &rec)
			names += len(rec.Subjects)
		}
		if names > most || most > 0 && !rec.LongList {
			t.Errorf("%.80q: %d names, and the last is marked %t", line, names, rec.LongList)
		}
		if p.Parse(&source, scheduler+"cn[00001-20000] not responding, setting DOWN", 1, &rec); len(rec.Subjects) != 20000 || rec.LongList {
			t.Errorf("%.80q: the notice after it has %d subjects", line, len(rec.Subjects))
		}
	}
}
