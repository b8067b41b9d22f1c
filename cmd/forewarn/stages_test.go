package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"forewarn/internal/pipeline"
	"forewarn/parser"
	"forewarn/test/testenv"
)

func stagedLogs(t *testing.T, path string, args ...string) *logs {
	t.Helper()
	var flags historyFlags
	cmd := new(cobra.Command)
	cmd.SetContext(t.Context())
	flags.register(cmd)
	testenv.Must(t, cmd.ParseFlags(args))
	input, _, err := flags.open(cmd, []string{path})
	testenv.Must(t, err)
	return input
}

func TestTheLastStageSeesTheNodeMapOfItsOwnLines(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "2024-03-04T00:00:00.%06d+00:00 c0-0c0s1n2 LNet: Added LNI %d@gni [16/8192/0/0]\n", i, i/100)
	}
	path := filepath.Join(t.TempDir(), "console")
	testenv.Must(t, os.WriteFile(path, []byte(text.String()), 0o644))
	tickets := ticketFile(t, "time,node\n2024-01-01 10:00,n1\n")
	for _, flag := range []string{"--failures", "--exclude"} {
		input := stagedLogs(t, path, flag, tickets)
		input.workers = 2
		var nids []int
		_, err := input.process(nil, func(_ []parser.Record, out *pipeline.Output) error {
			for i := range out.Events {
				nids = append(nids, out.Events[i].NID)
			}
			if nid, _ := input.nodes.NID("c0-0c0s1n2"); nid != nids[len(nids)-1] {
				return fmt.Errorf("with %s, the map says nid %d after a line that says %d", flag, nid, nids[len(nids)-1])
			}
			return nil
		})
		testenv.Must(t, err)
		if len(nids) != 20_000 || !slices.IsSorted(nids) || nids[len(nids)-1] != 199 {
			t.Errorf("got %d events, in order: %v", len(nids), slices.IsSorted(nids))
		}
	}
}

func TestAnErrorOfTheLastStageEndsTheWaitForAPipe(t *testing.T) {
	pipe, feed := io.Pipe()
	defer func() { testenv.Must(t, feed.Close()) }()
	go func() { _, _ = io.WriteString(feed, "2024-03-04T00:00:00.000000+00:00 c0-0c0s1n2 hello\n") }()
	input := stagedLogs(t, "-")
	input.workers = 2
	input.cmd.SetIn(pipe)
	full := errors.New("the disk is full")
	if _, err := input.process(nil, func([]parser.Record, *pipeline.Output) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v, want the stage's own error", err)
	}
}
