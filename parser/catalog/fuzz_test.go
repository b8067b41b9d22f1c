package catalog

import (
	"testing"

	"forewarn/test/testenv"
)

func FuzzSiteRules(f *testing.F) {
	f.Add("rules:\n  - from: slurmctld\n    role: down\n    delay: 5m\n    phrases: \"^lost {node} after # s*$\"\n", "lost n[1-2] after 7 s")
	f.Add("rules:\n  - label: error\n    match: [\"a*b*{word} {nid}\"]\n", "a b c 12")
	f.Fuzz(func(t *testing.T, rules, message string) {
		testenv.InProportion(t, len(rules)+len(message), func() {
			if c, err := Parse([]byte(rules)); err == nil {
				rule := c.Candidates(string(AppendSkeleton(nil, message))).Match(message, Anyone()).Rule()
				_, _ = rule.Subjects(message)
				rule.NID(message)
			}
		})
	})
}
