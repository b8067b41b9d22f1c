// Live-demo sends "forewarn simulate --live" to a real agent until it is interrupted, and says where the status page is.
// The agent takes free ports of loopback and a temporary folder, so it can run beside another.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const configuration = `
state_dir: state
min_free: 1MiB
only: alerts
sinks: [{file: {path: alerts.jsonl}}]
listen: {syslog: [{address: "127.0.0.1:0", transport: tcp}]}
monitor: {address: "127.0.0.1:0"}
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "live-demo:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New(`give the path of forewarn, or run "make demo-live"`)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	folder, err := os.MkdirTemp("", "forewarn-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "forewarn.yaml")
	if err := os.WriteFile(path, []byte(configuration), 0o600); err != nil {
		return err
	}

	agent := command(ctx, args[0], "agent", "--config", path)
	log, err := agent.StderrPipe()
	if err != nil {
		return err
	}
	if err := agent.Start(); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = agent.Wait() // it was told to end
	}()
	syslog, page, err := addresses(bufio.NewScanner(log))
	if err == nil {
		fmt.Printf("Open %s to watch a simulated Cray whose nodes fail every minute or so.\nCtrl-C stops it.\n", page)
		err = simulate(ctx, args[0], syslog)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	// In a group of its own it hears of Ctrl-C from us alone, and so never ends before we know why.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// addresses reads from the agent's log which ports it took, and goes on to pass its errors along.
func addresses(log *bufio.Scanner) (syslog, page string, err error) {
	listening, serving := regexp.MustCompile(`protocol=syslog .*address=(\S+)`), regexp.MustCompile(`url=(\S+)`)
	for syslog == "" || page == "" {
		if !log.Scan() {
			return "", "", errors.New("the agent did not start")
		}
		if found := listening.FindStringSubmatch(log.Text()); found != nil {
			syslog = found[1]
		} else if found := serving.FindStringSubmatch(log.Text()); found != nil {
			page = found[1]
		}
		showError(log.Text())
	}
	go func() {
		for log.Scan() {
			showError(log.Text())
		}
	}()
	return syslog, page, nil
}

func showError(line string) {
	if !strings.Contains(line, " level=INFO ") && !strings.Contains(line, " level=WARN ") {
		fmt.Fprintln(os.Stderr, line)
	}
}

// simulate keeps to real time, so that the countdowns are true, and makes failures common instead.
func simulate(ctx context.Context, program, syslog string) error {
	connection, err := net.Dial("tcp", syslog)
	if err != nil {
		return err
	}
	defer connection.Close()
	cmd := command(ctx, program, "simulate", "--live", "1", "--nodes", "1536", "--failures", "1500", "--rate", "100", "--seed", "18")
	cmd.Stdout, cmd.Stderr = connection, os.Stderr
	return cmd.Run()
}
