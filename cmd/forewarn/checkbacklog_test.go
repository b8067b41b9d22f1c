package main

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document"
	"forewarn/internal/deliver/spool"
	"forewarn/test/testenv"
)

func TestCheckWarnsOfTheBacklogOfARemovedSink(t *testing.T) {
	dir := t.TempDir()
	sink := func(name string) string { return "file " + filepath.Join(dir, name) }
	live, err := spool.Open(filepath.Join(dir, "spool"), spool.Options{
		MaxSize: disk.MiB, Consumers: []string{sink("kept"), sink("dead"), sink("healthy")}, Log: slog.New(slog.DiscardHandler),
	})
	testenv.Must(t, err)
	defer func() { testenv.Must(t, live.Close()) }()
	commit := spool.Commit{Events: new(document.Packed), Alerts: new(document.Batch)}
	commit.Alerts.Add(document.ID{1}, 1, []byte("{}\n"))
	testenv.Must(t, live.Append(commit))
	testenv.Must(t, live.Cursors()[2].Save(spool.Progress{Lanes: [2]spool.Position{live.End(), live.End()}}))

	for other, warns := range map[string]bool{"healthy": true, "dead": false, "new": false} {
		path := filepath.Join(dir, "forewarn.yaml")
		testenv.Must(t, os.WriteFile(path, fmt.Appendf(nil, "state_dir: .\nsinks: [{file: {path: kept}}, {file: {path: %s}}]\n", other), 0o600))
		var output bytes.Buffer
		status := execute([]string{"check", "--config", path}, nil, &output, &output)
		if text := output.String(); status != 0 || strings.Contains(text, "no longer listed") != warns || strings.Contains(text, sink("dead")+" is no longer") != warns {
			t.Errorf("with the sinks kept and %s, the status is %d:\n%s", other, status, text)
		}
	}
}
