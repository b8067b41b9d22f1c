package fluentbit

import "testing"

func TestMissingLibraries(t *testing.T) {
	const classic, listed = "[SERVICE]\n    Plugins_File plugins.conf\n", "[PLUGINS]\n    Path lib/out_forewarn.so\n"
	const yaml = soundYAML + "plugins:\n  - lib/out_forewarn.so\n"
	for name, c := range map[string]struct{ files, want []string }{
		"classic":             {files: []string{"etc/f.conf", classic, "etc/plugins.conf", listed, "lib/out_forewarn.so", ""}},
		"classic, missing":    {[]string{"etc/f.conf", classic, "etc/plugins.conf", listed}, []string{"etc/plugins.conf:2: warning...packages put it at"}},
		"working folder wins": {[]string{"etc/f.conf", classic, "etc/plugins.conf", "", "plugins.conf", listed}, []string{"plugins.conf:2: warning...no library"}},
		"no list":             {[]string{"f.conf", classic}, []string{"f.conf:2: warning...cannot be read"}},
		"bare name":           {files: []string{"f.conf", classic, "plugins.conf", "[PLUGINS]\n    Path out_forewarn.so\n"}},
		"loaded with -e":      {files: []string{"f.conf", soundClassic}},
		"YAML":                {files: []string{"f.yaml", yaml, "lib/out_forewarn.so", ""}},
		"YAML, missing":       {[]string{"f.yaml", yaml}, []string{`f.yaml:12: warning...no library "lib/out_forewarn.so"`}},
		"YAML list":           {[]string{"f.yaml", "service: {plugins_file: p.yaml}\n", "p.yaml", "plugins: [/absent/out_other.so]\n"}, []string{"p.yaml:1: warning...no library"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := lint(t, c.files...)
			expect(t, MissingLibraries(c.files[0]), err, c.want...)
		})
	}
}
