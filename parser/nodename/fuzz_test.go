package nodename

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"forewarn/test/testenv"
)

func FuzzHostList(f *testing.F) {
	f.Add("nid[0010-0012,0020],login1")
	f.Add("r[1-2]n[08-11]-ib, c0-0c0s1n2 nid 12 7@gni")
	f.Fuzz(func(t *testing.T, text string) {
		var list HostList
		testenv.InProportion(t, len(text), func() {
			list, _ = ParseHostList(text)
			Mentions(text)
		})
		if list.Len() > 1<<12 {
			return // it would only slow the search
		}
		names := list.Names()
		if len(names) != list.Len() || list.Weight() < len(names) || slices.ContainsFunc(names, func(name string) bool { return len(name) > MaxLength }) {
			t.Errorf("%q has %d names and weighs %d, and gave %q", text, list.Len(), list.Weight(), names)
		}
	})
}

func FuzzNodeMap(f *testing.F) {
	f.Add("10.128.0.5 nid00004 c0-0c0s1n0 # compute\n10.128.0.6 login1 ln1\n")
	f.Add("nid,xname,alias\n1000,x1000c0s0b0n0,cn1\n")
	f.Add("NID NIC-Addr Node Gemini X Y Z\n---- ----\n4 4 c0-0c0s1n0 c0-0c0s1g0 0 0 1\n")
	path := filepath.Join(f.TempDir(), "map")
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
		testenv.InProportion(t, len(text), func() {
			FromHosts(path)
			m, err := LoadMap(path)
			if err != nil {
				return
			}
			for nid, node := range m.listed.nodes {
				if back, _ := m.NID(node); back != nid {
					t.Errorf("nid %d is %s, whose nid is %d", nid, node, back)
				}
			}
		})
	})
}
