package deliver

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/deliver/document/documenttest"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/test/testenv"
)

// The tests here run themselves again as a child process, which finds its folder in this variable.
const childDir = "FOREWARN_TEST_CHILD"

func child(t *testing.T, dir string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), childDir+"="+dir), env...)
	return cmd
}

// lastCommit recovers the states, which must count up without a gap.
func lastCommit(t *testing.T, d *Delivery) (last int) {
	check(t, d.Recover(func(state []byte) error {
		n, err := strconv.Atoi(string(state))
		if last != 0 && n != last+1 {
			t.Fatalf("state %d follows %d", n, last)
		}
		last = n
		return err
	}))
	return last
}

// appendAndCheckpoint does what the service does with each chunk.
func appendAndCheckpoint(d *Delivery, commit Commit) error {
	err := d.Append(commit)
	if err == nil && d.CheckpointDue() {
		_ = d.Checkpoint(commit.State) // it stays due
	}
	return err
}

func TestExactlyOnceAcrossKills(t *testing.T) {
	const events = 200
	settings := func(dir, url string) Settings {
		return Settings{SpoolSize: 32 * disk.MiB, DrainTimeout: 5 * time.Minute, Sinks: []Sink{
			fileSink(filepath.Join(dir, "out.jsonl")), {Elasticsearch: &elasticsearch.Settings{URL: url, Index: "kills"}},
		}}
	}
	if dir := os.Getenv(childDir); dir != "" {
		d := started(t, dir, settings(dir, os.Getenv("URL")))
		for n := lastCommit(t, d) + 1; ; n++ {
			for appendAndCheckpoint(d, numbered(n, events)) != nil {
				time.Sleep(time.Millisecond)
			}
			fmt.Println(n)
		}
	}

	dir, url, acknowledged := t.TempDir(), testenv.OpenSearch(t), 0
	warm := started(t, dir, settings(dir, url))
	check(t, warm.Append(numbered(1, events)))
	check(t, warm.Close(t.Context()))
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		cmd := child(t, dir, "URL="+url)
		stdout, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		lines := bufio.NewScanner(stdout)
		for range random.IntN(8) {
			lines.Scan()
			acknowledged, err = strconv.Atoi(lines.Text())
			check(t, err)
		}
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		check(t, cmd.Process.Kill())
		_ = cmd.Wait() // killed
	}
	d := started(t, dir, settings(dir, url))
	last := lastCommit(t, d)
	for d.Stats().Sinks[1].Backlog > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	check(t, d.Close(t.Context()))
	if last < acknowledged {
		t.Fatalf("commit %d was acknowledged, but the last is %d", acknowledged, last)
	}
	wantOnce(t, read(t, filepath.Join(dir, "out.jsonl")), last, events)
	if got := testenv.Count(t, "kills", "*"); got != last*(events+1) {
		t.Errorf("the index has %d documents, want %d", got, last*(events+1))
	}
}

// onSmallDisk runs test in a child process that has a file system of 4 MiB to itself.
func onSmallDisk(t *testing.T, test func(dir string)) {
	if dir := os.Getenv(childDir); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"); err != nil {
			t.Skip(err)
		}
		test(dir)
		return
	}
	cmd := child(t, t.TempDir())
	cmd.Args = append(cmd.Args, "-test.v", "-test.timeout=2m")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("needs a user namespace in which to mount a small file system: %v\n%s", err, output)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestAFullDiskLosesAndTearsNothing(t *testing.T) {
	onSmallDisk(t, func(dir string) {
		path, ballast := filepath.Join(dir, "out.jsonl"), filepath.Join(dir, "ballast")
		check(t, os.WriteFile(ballast, make([]byte, 3*disk.MiB+100*disk.KiB), 0o600))
		settings := Settings{MinFree: 1, Sinks: []Sink{fileSink(path)}}
		d, err := Open(dir, settings, logger(t), nil)
		check(t, err)
		n := 0
		for ; err == nil; n++ {
			err = d.Append(numbered(n+1, 500))
		}
		if !errors.Is(err, ErrFull) || !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("got %v", err)
		}
		d.Start()
		for !errors.Is(d.Stats().Sinks[0].Err, syscall.ENOSPC) {
			time.Sleep(time.Millisecond)
		}
		check(t, d.Close(t.Context()))
		if text := read(t, path); len(text) > 0 && text[len(text)-1] != '\n' {
			t.Error("the file ends in half a line")
		}

		d = started(t, dir, settings) // on a disk that is still full
		check(t, os.Remove(ballast))
		check(t, d.Append(numbered(n, 500)))
		check(t, d.Close(t.Context()))
		wantOnce(t, read(t, path), n, 500)
	})
}

func TestASpoolLargerThanItsDiskKeepsFlowingAboveTheFloor(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "out.jsonl")
	onSmallDisk(t, func(dir string) {
		d := started(t, dir, Settings{MinFree: 2 * disk.MiB, Sinks: []Sink{fileSink(elsewhere)}})
		for n := 1; n <= 60; n++ {
			for appendAndCheckpoint(d, numbered(n, 500)) != nil {
				time.Sleep(time.Millisecond)
			}
			check(t, disk.CheckFree(dir, 1700*disk.KiB))
		}
		check(t, d.Close(t.Context()))
		wantOnce(t, read(t, elsewhere), 60, 500)
	})
}

func TestACheckpointFreesTheDiskWhileSinksAreIdle(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "out.jsonl")
	onSmallDisk(t, func(dir string) {
		d := started(t, dir, Settings{MinFree: 2 * disk.MiB, Sinks: []Sink{fileSink(elsewhere)}})
		for n := 1; d.Room() == nil; n++ {
			check(t, d.Append(numbered(n, 500)))
		}
		testenv.Eventually(t, "the sink", func() bool { return d.Stats().Sinks[0].Backlog == 0 })
		check(t, d.Checkpoint([]byte("state")))
		testenv.Eventually(t, "room", func() bool { return d.Room() == nil })
		check(t, d.Close(t.Context()))
	})
}

func TestStandardOutputMayBeASocket(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		d := started(t, dir, Settings{Sinks: []Sink{fileSink("/dev/stdout")}})
		check(t, errors.Join(d.Append(numbered(1, 2000)), d.Close(t.Context())))
		syscall.Exit(0) // before the test's own output
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	check(t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
	defer ours.Close()
	cmd := child(t, t.TempDir())
	cmd.Stdout = theirs
	check(t, errors.Join(cmd.Start(), theirs.Close()))
	text, err := io.ReadAll(ours)
	check(t, errors.Join(err, cmd.Wait()))
	wantOnce(t, text, 1, 2000)
}

func TestAPipeThatNobodyReadsHoldsUpNeitherAlertsNorClose(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "pipe")
	check(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	defer pipe.Close()
	d := started(t, dir, Settings{DrainTimeout: time.Millisecond, Sinks: []Sink{fileSink(path)}})
	check(t, d.Append(Commit{Events: documenttest.Pack(documents("event", 1, 20_000))}))
	lines := bufio.NewScanner(pipe)
	lines.Scan()
	check(t, d.Append(Commit{Alerts: documents("alert", 2, 1)}))
	for seen := 0; lines.Scan() && !bytes.Contains(lines.Bytes(), []byte("alert")); seen++ {
		if time.Sleep(100 * time.Microsecond); seen > 10_000 {
			t.Fatal("the alert is behind the events")
		}
	}
	check(t, d.Close(t.Context()))
	if d.Stats().Sinks[0].Backlog == 0 {
		t.Error("unread events have left the spool")
	}
}
