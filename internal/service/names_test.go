package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestANewNodeMapLosesNoOpenAlert(t *testing.T) {
	const cname, omen = "c0-0c0s1n0", "Debug NMI detected on CPU 0"
	for _, names := range [][2]string{{cname, "nid00004"}, {"nid00004", cname}, {cname, "login1"}, {"login1", cname}} {
		for _, takeUp := range []func(*site){(*site).crash, (*site).restart, func(s *site) { must(t, s.Reload(s.setting)) }} {
			s, nodeMap := newSite(t).open(), filepath.Join(t.TempDir(), "nodes.csv")
			must(t, s.IngestLines("console", "", live(names[0], omen)))
			must(t, s.IngestLines("console", "", live(names[1], "Machine check events logged")))
			must(t, os.WriteFile(nodeMap, []byte("node,nid,alias\n"+cname+",4,login1\n"), 0o600))
			s.setting = s.settings("out.jsonl")
			s.setting.NodeMaps = []string{nodeMap}
			takeUp(s)
			must(t, s.IngestLines("console", "", live(names[1], "nscd: fine")))
			s.crash()
			must(t, s.IngestLines("console", "", live(cname, "Kernel panic - not syncing: Fatal exception")))
			got := strings.Join(s.finish("out.jsonl"), "\n")
			if fired, confirmed := strings.Count(got, `"state":"firing"`), strings.Count(got, `"state":"confirmed"`); fired != 1 || confirmed != 1 {
				t.Errorf("under the names %v, %d alerts fired and %d were confirmed", names, fired, confirmed)
			}
		}
	}
}
