package faults

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/test/testenv"
)

const (
	tag        = "cray"
	usualFloor = "1KiB" // so that a full disk is met by writes, and not only by the check before them
)

// site is one deployment: log files, Fluent Bit or its stand-in, Forewarn, a file sink and perhaps a store.
type site struct {
	t          *testing.T
	size       form
	way        scenario
	dir, state string

	processes []*process // the first holds Forewarn
	standIn   *standIn   // nil with a real Fluent Bit
	store     *store     // nil in an undisturbed run
	disk      disk

	logs    map[bool]*logFile // by whether a line is syslog
	records *os.File
	file    *tally
}

type logFile struct {
	*os.File
	size int
}

func newSite(t *testing.T, size form, way scenario, store *store) *site {
	dir, err := os.MkdirTemp("", "faults") // short enough to hold a socket
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	s := &site{t: t, size: size, way: way, dir: dir, state: dir, store: store, file: newTally(size.lines)}
	s.records = s.create("records.jsonl")
	console := &logFile{File: s.create("console.log")}
	if s.logs = map[bool]*logFile{false: console, true: console}; way.separateFiles {
		s.logs[true] = &logFile{File: s.create("messages.log")}
	}
	if small, err := mountSmallDisk(t); err == nil {
		s.disk, s.state = small, small.path
	} else {
		t.Log("a raised min_free stands in for a full disk, since none can be mounted:", err)
		s.disk = raisedFloor{s}
	}
	s.configure(usualFloor)
	s.arrange()
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) create(name string) *os.File {
	file, err := os.Create(s.path(name))
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, file.Close()) })
	return file
}

func (s *site) configure(floor string) {
	settings := fmt.Sprintf("state_dir: %s/state\nspool_size: %s\nmin_free: %s\n", s.state, cmp.Or(s.way.spoolSize, "128MiB"), floor)
	if s.way.agent {
		settings += fmt.Sprintf("listen: {forward: {address: 'unix:%s'}}\nmonitor: {address: '127.0.0.1:%d'}\n",
			s.path("agent.sock"), testenv.FreePort(s.t))
	}
	settings += "sinks:\n  - file: {path: records.jsonl}\n"
	if s.store != nil {
		settings += fmt.Sprintf("  - elasticsearch: {url: '%s', index: %s}\n", s.store.proxy, s.store.index)
	}
	must(s.t, os.WriteFile(s.path("forewarn.yaml"), []byte(settings), 0o644))
}

// arrange chooses the processes. Fluent Bit is set up as in examples, with hot reload and quicker retries.
func (s *site) arrange() {
	add := func(name, started, reloaded string, command func() *exec.Cmd) {
		s.processes = append(s.processes, &process{t: s.t, name: name, started: started, reloaded: reloaded, command: command})
	}
	output, args := "Name forewarn; config "+s.path("forewarn.yaml"), []string{"-c", s.path("fluent-bit.conf")}
	if s.way.agent {
		output = "Name forward; Require_ack_response On; Unix_Path " + s.path("agent.sock")
		add("the agent", "agent.sock", "msg=reloaded", func() *exec.Cmd {
			return exec.Command(s.size.program, "agent", "--config", s.path("forewarn.yaml"))
		})
	}
	must(s.t, os.WriteFile(s.path("fluent-bit.conf"), []byte(
		testenv.Section("SERVICE", "Flush 0.2; Grace 1; Hot_Reload On; scheduler.base 1; scheduler.cap 2; storage.path "+s.path("chunks"))+
			testenv.Section("INPUT", "Name tail; Tag "+tag+"; Path "+s.path("*.log")+"; DB "+s.path("tail.db")+
				"; Path_Key path; Offset_Key offset; Read_from_Head On; Buffer_Max_Size 1M; storage.type filesystem")+
			testenv.Section("OUTPUT", output+"; Match *; Retry_Limit no_limits; Workers 1")), 0o644))

	switch {
	case s.way.fluentBit:
		if !s.way.agent {
			args = append([]string{"-e", testenv.Binary(s.t, "out_forewarn.so")}, args...)
		}
		const backlogListed = "Shutdown Grace Period"
		add("Fluent Bit", backlogListed, "successful reload done", func() *exec.Cmd {
			return exec.Command(testenv.FluentBit(s.t), args...)
		})
	case s.way.agent:
		s.standIn = forwardStandIn(s.t, s.path("agent.sock"))
	default:
		var join func(*exec.Cmd)
		s.standIn, join = hostStandIn(s.t)
		program := testenv.PluginHost(s.t, testenv.Binary(s.t, "out_forewarn_race.a"))
		add("the host", "[forewarn] started", "[forewarn] started", func() *exec.Cmd {
			host := exec.Command(program, append([]string{"-e", ""}, args...)...)
			join(host)
			return host
		})
	}
}

func (s *site) start() {
	for _, p := range s.processes {
		p.start()
	}
}

// write logs lines a few at a time, whether or not anything is reading them.
func (s *site) write(lines []string) {
	for ; len(lines) > 0; time.Sleep(10 * time.Millisecond) {
		batch := lines[:min(s.size.linesAtOnce, len(lines))]
		lines = lines[len(batch):]
		s.writeTo(s.logs[false], batch)
		if s.way.separateFiles {
			s.writeTo(s.logs[true], batch)
		}
	}
}

func (s *site) writeTo(file *logFile, batch []string) {
	var text []byte
	for _, line := range batch {
		if s.logs[isSyslog(line)] != file {
			continue
		}
		if s.standIn == nil {
			text = append(text, line...)
		} else {
			text = testenv.AppendTailed(text, strings.TrimSuffix(line, "\n"), file.Name(), file.size)
		}
		file.size += len(line)
	}
	if s.standIn == nil {
		_, err := file.Write(text)
		must(s.t, err)
	} else if len(text) > 0 {
		s.standIn.chunks <- text
	}
}

// awaitStored waits until each sink has about so many lines.
func (s *site) awaitStored(lines int) bool {
	return awaitProgress(lines, func() int {
		s.file.follow(s.t, s.records)
		return s.file.events
	}) && (s.store == nil || awaitProgress(lines, s.store.documents))
}

// finish stops the site, checks what its sinks hold, and returns the F1 of its alerts.
func (s *site) finish(l *logs) float64 {
	s.awaitStored(len(l.lines)) // what is missing is reported below
	if s.store != nil {
		awaitProgress(s.file.events+len(s.file.alerts), s.store.documents)
	}
	for i := range s.processes {
		s.processes[len(s.processes)-1-i].terminate()
	}
	s.file.follow(s.t, s.records)
	s.file.expectEachOnce(s.t, "the file")
	if s.store != nil {
		index := s.store.contents(len(l.lines))
		if index.expectEachOnce(s.t, "the index"); len(index.alerts) != len(s.file.alerts) {
			s.t.Errorf("the index has %d alert documents, and the file %d", len(index.alerts), len(s.file.alerts))
		}
		s.t.Logf("the index holds %d events and %d alert documents; %d requests were spoiled", index.events, len(index.alerts), s.store.spoiled.Load())
	}
	log := s.processes[0].transcript()
	for _, sign := range []string{"DATA RACE", "recovered from a panic", "damaged", "were rejected", "NO PREDICTIONS", "old settings"} {
		if at := strings.Index(log, sign); at >= 0 && (sign != "damaged" || !s.way.damagesState) {
			s.t.Errorf("Forewarn logged: %.4000s", log[at:])
		}
	}
	return l.f1(s.file.alerts)
}

func (s *site) expectThatFaultsWereFelt() {
	for _, sign := range []string{"refusing new logs", "cannot deliver"} {
		if !strings.Contains(s.processes[0].transcript(), sign) {
			s.t.Errorf("Forewarn never logged %q", sign)
		}
	}
}
