package fluentbit

import (
	"strings"
	"testing"
)

func TestConsoleFilesNeedTheirNames(t *testing.T) {
	for input, warns := range map[string]bool{
		"Tag cray.c\n    Path /var/log/conman/console.*":                  true,
		"Tag cray.c\n    Path /log/messages, /var/consoles/*":             true,
		"Tag cray.c\n    Path /log/console.x3000c0s19b4n0":                true,
		"Tag cray.c\n    Path /var/log/conman/*.log\n    Path_Key path":   false,
		"Tag cray.*\n    Path /var/log/conman/console.*":                  false,
		"Tag cray.x3000c0s19b4n0\n    Path /log/console.x3000c0s19b4n0":   false,
		"Tag cray.c\n    Path /var/log/conman/conman.log, /log/console-*": false,
	} {
		var want []string
		if warns {
			want = []string{"f.conf:7: warning...would be found: set Path_Key path"}
		} else if !strings.Contains(input, "Path_Key") {
			want = []string{"f.conf:4: warning...stores it twice: set Path_Key path"}
		}
		got, err := lint(t, "f.conf", strings.NewReplacer("Tag  cray.*\n    Path /log/p0-[0-9]*/console-*", input, "Path_Key path", "").Replace(soundClassic))
		expect(t, got, err, want...)
	}
}
