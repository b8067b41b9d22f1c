package scheduler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	commandTimeout = 20 * time.Second
	maxOutput      = 64 << 20
	maxComplaint   = 4 << 10
)

// ReasonPrefix marks our drains in the scheduler's record.
const ReasonPrefix = "forewarn:"

// Program is one of a scheduler's commands. It runs with no shell, and with bounded time and output.
type Program struct {
	Path string
	Env  []string // nil for this process's own

	IfMissing, IfSilent string // what an operator should then do
}

// ErrNoAnswer means that a program was ended before it said whether it had done its work.
var ErrNoAnswer = errors.New("no answer")

// Run returns what the program printed.
func (p Program) Run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	output, complaint := cappedBuffer{limit: maxOutput}, cappedBuffer{limit: maxComplaint, lenient: true}
	cmd := exec.CommandContext(ctx, p.Path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.Env, &output, &complaint, time.Second
	switch err, name := cmd.Run(), filepath.Base(p.Path); {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("cannot find %s: %s", cmd.Path, p.IfMissing)
	case output.overflowed:
		return "", fmt.Errorf("%s printed more than %d MiB: check that it is the right program", cmd.Path, maxOutput>>20)
	case err != nil && ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w within %v: %s", name, ErrNoAnswer, commandTimeout, p.IfSilent)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // that is success, by a program that left a child running
		return "", fmt.Errorf("%s failed (%w) and said %.300q: try it as this user", name, err, bytes.TrimSpace(complaint.text))
	}
	return string(output.text), nil
}

// cappedBuffer refuses what is past its limit, which ends the command, or if lenient drops it.
type cappedBuffer struct {
	text                []byte
	limit               int
	lenient, overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - len(b.text)
	if b.overflowed = len(p) > room && !b.lenient; b.overflowed {
		return 0, bytes.ErrTooLarge
	}
	b.text = append(b.text, p[:min(len(p), room)]...)
	return len(p), nil
}

// Reason is what a scheduler is told of a drain. It cannot be taken for an option.
func Reason(why string) string { return ReasonPrefix + " " + plain(why) }

// IsOneNode refuses whatever a command could take for an option, a path, several nodes, or the machine that it runs on.
func IsOneNode(name string) bool {
	return name != "" && plain(name) == name && !strings.ContainsAny(name, " %,") && name[0] != '-' && name[0] != '.' &&
		!strings.EqualFold(name, "ALL") && !strings.EqualFold(name, "localhost")
}

// plain leaves what is harmless in a scheduler's state files and in the scripts that read its output.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune(" %,.-", r) {
			return r
		}
		return '_'
	}, text[:min(len(text), 200)])
}
