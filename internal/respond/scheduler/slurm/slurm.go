// Package slurm is the scheduler that is reached through Slurm's own commands, with no shell and with bounded time and output.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"forewarn/internal/respond/scheduler"
)

const (
	commandTimeout = 20 * time.Second
	maxOutput      = 64 << 20
	maxComplaint   = 4 << 10
)

// reasonPrefix marks our drains, so that Slurm itself remembers which they are.
const reasonPrefix = "forewarn:"

// Client says where Slurm is. The zero Client uses the PATH and Slurm's default configuration.
type Client struct {
	Path             string `yaml:"path"`
	ConfFile         string `yaml:"conf_file"`
	SignalBatchShell bool   `yaml:"signal_batch_shell"`
}

// Name is what operators call it.
func (Client) Name() string { return "Slurm" }

// Drain keeps new jobs off a node, and records why. Running jobs go on.
func (c Client) Drain(ctx context.Context, node scheduler.Node, why string) error {
	_, err := c.run(ctx, "scontrol", "update", "NodeName="+node.Name(), "State=DRAIN", "Reason="+reasonPrefix+" "+plain(why))
	return err
}

// plain leaves what is harmless in Slurm's state files and in the scripts that read its output.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune(" %,.-", r) {
			return r
		}
		return '_'
	}, text[:min(len(text), 200)])
}

func (c Client) run(ctx context.Context, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, fmt.Errorf("no answer within %v", commandTimeout))
	defer cancel()
	output, complaint := cappedBuffer{limit: maxOutput}, cappedBuffer{limit: maxComplaint}
	cmd := exec.CommandContext(ctx, filepath.Join(c.Path, name), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.environment(), &output, &complaint, time.Second
	err := cmd.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("cannot find %s: set slurm.path to the folder of Slurm's commands", cmd.Path)
	case output.overflowed:
		return "", fmt.Errorf("%s printed more than %d MiB: check that it is Slurm's", cmd.Path, maxOutput>>20)
	case err != nil && ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w: check that slurmctld is up", name, context.Cause(ctx))
	case err != nil:
		return "", fmt.Errorf("%s failed (%w) and said %.300q: try it as this user", name, err, bytes.TrimSpace(complaint.text))
	}
	return string(output.text), nil
}

// environment leaves out the variables by which a person's profile filters or redirects the commands.
func (c Client) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		tool, _, _ := strings.Cut(variable, "_")
		return slices.Contains([]string{"SINFO", "SQUEUE", "SCONTROL", "SCANCEL"}, tool) || strings.HasPrefix(variable, "SLURM_CLUSTERS=")
	})
	if c.ConfFile != "" {
		env = append(env, "SLURM_CONF="+c.ConfFile)
	}
	return append(env, "SLURM_TIME_FORMAT=%s")
}

// cappedBuffer refuses what is past its limit, which ends the command.
type cappedBuffer struct {
	text       []byte
	limit      int
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = len(b.text)+len(p) > b.limit; b.overflowed {
		return 0, bytes.ErrTooLarge
	}
	b.text = append(b.text, p...)
	return len(p), nil
}
