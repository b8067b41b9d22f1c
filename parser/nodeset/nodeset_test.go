package nodeset

import "testing"

func TestPatterns(t *testing.T) {
	node := []string{"c1-0c2s10n3", "nid00171"}
	for pattern, want := range map[string]bool{
		"c1-0c2s10n3": true, "C1-0C2S10N3.example.org": true, "c1-0c2s10n2": false,
		"c1-0": true, "c1-0c2": true, "c1-0c2s10": true, "c1-0c2s1": false, "c1-01": false,
		"nid171": true, "171": true, "17": false, "nid[000170-000180]": true, "login1, nid[00001-00170]": false,
		"nid001*": true, "c?-0c2*": true, "c[0-1]-0c2s*": true, "login*": false, "*": true, "ALL": true,
	} {
		if set, err := Parse(pattern); err != nil || set.Holds(node) != want {
			t.Errorf("%q: got %v, %v", pattern, !want, err)
		}
	}
	for _, pattern := range []string{"", "nid[1-", "nid[a-z]", "nid1 nid2", "nid1;nid2", `nid\d+`} {
		if _, err := Parse(pattern); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
