package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"forewarn/test/testenv"
)

// parsers holds the one regular expression of the parse-only pipeline: time, host and message.
const parsers = `[PARSER]
    Name        line
    Format      regex
    Regex       ^(?:<\d+>1 )?(?<time>[^ ]+) (?<host>[^ ]+) (?<message>.*)$
    Time_Key    time
    Time_Format %Y-%m-%dT%H:%M:%S.%L%z
`

// fluentBit is a real Fluent Bit that tails one file.
type fluentBit struct {
	*exec.Cmd
	log    bytes.Buffer
	output string // the file of JSON lines
}

func newFluentBit(b *testing.B, path, flush string, tailKeys []string, output func(dir, file string) []string) *fluentBit {
	b.Helper()
	dir := b.TempDir()
	f := &fluentBit{output: filepath.Join(dir, "out.jsonl")}
	must(b, os.WriteFile(filepath.Join(dir, "parsers.conf"), []byte(parsers), 0o600))
	args := []string{"-q", "-f", flush, "-R", filepath.Join(dir, "parsers.conf"), "-i", "tail", "-p", "path=" + path, "-p", "read_from_head=on"}
	args = withKeys(args, tailKeys...)
	f.Cmd = exec.CommandContext(b.Context(), testenv.FluentBit(b), append(args, output(dir, f.output)...)...)
	f.Stderr = &f.log
	return f
}

func toJSONFile(dir, file string) []string {
	return []string{"-o", "file", "-m", "*", "-p", "format=plain", "-p", "path=" + dir, "-p", "file=" + filepath.Base(file)}
}

func withKeys(args []string, keys ...string) []string {
	for _, key := range keys {
		args = append(args, "-p", key)
	}
	return args
}

// toForewarn gives the plugin a file sink. It uses the starter if model is empty.
func toForewarn(b *testing.B, model string) func(dir, file string) []string {
	plugin := toForewarnAlone(b, model)
	return func(dir, file string) []string { return withKeys(plugin(dir, file), "file="+file) }
}

// toForewarnAlone leaves the sinks to keys.
func toForewarnAlone(b *testing.B, model string, keys ...string) func(dir, file string) []string {
	plugin := testenv.Binary(b, "out_forewarn.so")
	return func(dir, _ string) []string {
		args := withKeys([]string{"-e", plugin, "-o", "forewarn", "-m", "*"}, keys...)
		return withKeys(args, "retry_limit=no_limits", "model="+model, "state_dir="+filepath.Join(dir, "state"))
	}
}

// drain runs a pipeline over the whole input, checks that no line was dropped, and returns lines per CPU-second.
func drain(b *testing.B, in input, output func(dir, file string) []string, tailKeys ...string) float64 {
	b.Helper()
	f := newFluentBit(b, in.path, "0.1", append(tailKeys, "exit_on_eof=on"), output)
	if err := f.Run(); err != nil {
		b.Fatalf("%v\n%s", err, &f.log)
	}
	if written := countLines(b, f.output); written < in.lines {
		b.Fatalf("%d of %d lines came out\n%s", written, in.lines, &f.log)
	}
	must(b, os.RemoveAll(filepath.Dir(f.output)))
	return float64(in.lines) / costOf(f.ProcessState).cpuSeconds
}

// residentMB reads a running process's resident memory.
func (f *fluentBit) residentMB(b *testing.B) float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", f.Process.Pid))
	must(b, err)
	var size, resident int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	must(b, err)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}
