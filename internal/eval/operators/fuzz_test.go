package operators

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"forewarn/parser/nodename"
	"forewarn/test/testenv"
)

func FuzzLedger(f *testing.F) {
	f.Add("time,node,class\n2024-03-04T12:00:00Z,nid[00004-00005],panic\n", false)
	f.Add("start,end,node\n2024-03-04 12:00,1709560000,c0-0c0s1n0\n", true)
	path := filepath.Join(f.TempDir(), "records.csv")
	f.Fuzz(func(t *testing.T, text string, excludes bool) {
		const longestList = 1 << 18 // the site's own host lists are expanded in full, so each name counts as a byte
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
		failures, excluded := []string{path}, []string(nil)
		if excludes {
			failures, excluded = excluded, failures
		}
		testenv.InProportion(t, len(text)+4*longestList, func() { _, _ = LoadLedger(failures, excluded, time.UTC, nodename.NewMap()) })
	})
}
