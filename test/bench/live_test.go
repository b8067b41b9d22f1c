package bench

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"forewarn/test/testenv"
)

// BenchmarkLiveFeed writes 200 lines a second, one at a time, and reports the share of one core that the whole process takes.
// Fluent Bit with no plugin is there to be subtracted. Syncs are counted where strace can attach.
func BenchmarkLiveFeed(b *testing.B) {
	text, err := os.ReadFile(simulated(b, "--format", "ex", "--nodes", "2048", "--days", "0.2").path)
	must(b, err)
	var messages []string
	for line := range strings.Lines(string(text)) {
		_, untimed, _ := strings.Cut(line, " ")
		messages = append(messages, untimed)
	}
	tail := func(b *testing.B, output func(dir, file string) []string) {
		log, err := os.Create(filepath.Join(b.TempDir(), "messages"))
		must(b, err)
		defer log.Close()
		f := newFluentBit(b, log.Name(), "0.2", []string{"path_key=path", "offset_key=offset"}, output)
		start(b, f.Cmd)
		(&liveFeed{to: log, messages: messages}).measure(b, f.Process.Pid, f.output)
	}
	b.Run("no-plugin", func(b *testing.B) { tail(b, toJSONFile) })
	b.Run("plugin", func(b *testing.B) { tail(b, toForewarn(b, "")) })
	for _, network := range []string{"tcp", "udp"} {
		b.Run("agent-"+network, func(b *testing.B) {
			dir, address := b.TempDir(), fmt.Sprint("127.0.0.1:", testenv.FreePort(b))
			config, output := filepath.Join(dir, "agent.yaml"), filepath.Join(dir, "out.jsonl")
			must(b, os.WriteFile(config, fmt.Appendf(nil, agentSettings, dir, output, address, network), 0o600))
			agent := exec.CommandContext(b.Context(), testenv.Binary(b, "forewarn"), "agent", "--config", config)
			start(b, agent)
			conn, err := net.Dial(network, address)
			must(b, err)
			defer conn.Close()
			(&liveFeed{to: conn, priority: "<30>", messages: messages}).measure(b, agent.Process.Pid, output)
		})
	}
}

const agentSettings = `state_dir: %s/state
sinks: [file: {path: %s}]
listen: {syslog: [{address: %q, transport: %s}]}
`

// start gives a process time to get ready.
func start(b *testing.B, cmd *exec.Cmd) {
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() }) // b's context has ended it by now
	time.Sleep(2 * time.Second)
}

type liveFeed struct {
	to       io.Writer
	priority string
	messages []string
	sent     int
}

func (f *liveFeed) run(b *testing.B, length time.Duration) {
	const interval = time.Second / 200
	began := time.Now()
	for i := range length / interval {
		time.Sleep(time.Until(began.Add(i * interval)))
		_, err := fmt.Fprintf(f.to, "%s%s %s", f.priority, time.Now().Format("2006-01-02T15:04:05.000000-07:00"), f.messages[f.sent%len(f.messages)])
		must(b, err)
		f.sent++
	}
}

func (f *liveFeed) measure(b *testing.B, pid int, output string) {
	const warmUp, timed, traced = 3 * time.Second, 15 * time.Second, 3 * time.Second
	f.run(b, warmUp)
	before := processorTime(b, pid)
	f.run(b, timed)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(processorTime(b, pid)-before)/float64(timed), "%-of-a-core")
	if syncs, err := countSyncs(b, pid, func() { f.run(b, traced) }); err != nil {
		b.Log("syncs were not counted:", err)
	} else {
		b.ReportMetric(float64(syncs)/traced.Seconds(), "syncs/s")
	}
	testenv.Eventually(b, "every line", func() bool { return countLines(b, output) >= f.sent })
}

// processorTime reads the clock that clock_getcpuclockid would name.
func processorTime(b *testing.B, pid int) time.Duration {
	var used unix.Timespec
	must(b, unix.ClockGettime(^int32(pid)<<3|2, &used))
	return time.Duration(used.Nano())
}

// syncCall also matches writes to the spool's segments and cursors, which are opened with O_DSYNC.
var syncCall = regexp.MustCompile(`sync\(|\.(segment|cursor)>`)

func countSyncs(b *testing.B, pid int, during func()) (int, error) {
	trace := filepath.Join(b.TempDir(), "trace")
	strace := exec.CommandContext(b.Context(), "strace", "-f", "-y", "-s", "0", "-e", "trace=fsync,fdatasync,pwrite64", "-o", trace, "-p", fmt.Sprint(pid))
	if err := strace.Start(); err != nil {
		return 0, err
	}
	during()
	_ = strace.Process.Signal(os.Interrupt) // it may have failed already
	if err := strace.Wait(); strace.ProcessState.ExitCode() == 1 {
		return 0, err
	}
	calls, err := os.ReadFile(trace)
	return len(syncCall.FindAll(calls, -1)), err
}
