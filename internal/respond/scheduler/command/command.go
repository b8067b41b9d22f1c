// Package command is any scheduler whose commands a site names, such as PBS, Flux or Kubernetes.
//
// Such a scheduler cannot say which drains are ours, so each leaves a file named for its node, and the caps count those.
// The file goes when drained_command no longer lists the node. Where there is no such command, an operator removes it.
package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"forewarn/internal/base/disk"
	"forewarn/internal/respond/scheduler"
	"forewarn/parser/nodename"
	"forewarn/parser/nodeset"
)

// Client knows of no job and no reservation.
type Client struct {
	Settings
	StateDir string // without one, no drain is known to be ours
}

// Name is that of the program that drains.
func (c Client) Name() string { return filepath.Base(c.DrainCommand[0]) }

func (c Client) folder() string { return filepath.Join(c.StateDir, "drained") }

// Poll lists the nodes, and forgets those of our drains that have been undone.
func (c Client) Poll(ctx context.Context, now time.Time) (*scheduler.Cluster, error) {
	names, err := expand(c.Nodes)
	if len(c.NodesCommand) > 0 {
		names, err = list(ctx, c.NodesCommand)
	}
	if err != nil {
		return nil, err
	}
	out, ours, err := c.drained(ctx)
	if err != nil {
		return nil, err
	}
	cluster := scheduler.NewCluster(now)
	cluster.OwnDrainsOnly = true
	for _, name := range names {
		key, state := nodeset.Key(name), scheduler.InService
		if out[key] || ours[key] {
			state = scheduler.Drained
		}
		if isNodeName(name) {
			cluster.AddNode(strings.Clone(name), state, ours[key])
		}
	}
	if size, _ := cluster.Size(); size == 0 {
		return nil, errors.New("nodes_command lists no nodes: each of its lines must begin with a name or a host list")
	}
	return cluster, nil
}

// drained returns the nodes that the scheduler has out of service, and those that we drained, by nodeset.Key.
func (c Client) drained(ctx context.Context) (out, ours map[string]bool, err error) {
	out, ours = map[string]bool{}, map[string]bool{}
	var files []fs.DirEntry
	if c.StateDir != "" { // before the listing, which is then the later word
		if files, err = os.ReadDir(c.folder()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("cannot count Forewarn's drains: %w", err)
		}
	}
	if len(c.DrainedCommand) > 0 {
		names, err := list(ctx, c.DrainedCommand)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			out[nodeset.Key(name)] = true
		}
	}
	for _, file := range files {
		if key := nodeset.Key(file.Name()); out[key] || len(c.DrainedCommand) == 0 {
			ours[key] = true
		} else if err := os.Remove(filepath.Join(c.folder(), file.Name())); err != nil {
			return nil, nil, fmt.Errorf("cannot note that a node was resumed: %w", err)
		}
	}
	return out, ours, nil
}

// Drain counts the node before the command runs, and goes on counting it if the outcome is unknown.
func (c Client) Drain(ctx context.Context, node scheduler.Node, why string) error {
	file, reason := filepath.Join(c.folder(), node.Name()), scheduler.Reason(why)
	if err := errors.Join(os.MkdirAll(c.folder(), 0o700), disk.Replace(file, []byte(reason+"\n"))); err != nil {
		return fmt.Errorf("cannot count the drain, and nothing is done uncounted: %w", err)
	}
	fill := strings.NewReplacer(nodeMark, node.Name(), reasonMark, reason)
	var words []string
	for _, word := range c.DrainCommand {
		words = append(words, fill.Replace(word))
	}
	_, err := run(ctx, words)
	if err != nil && !errors.Is(err, scheduler.ErrNoAnswer) {
		return errors.Join(err, os.Remove(file))
	}
	return err
}

// MissingRights can tell only whether the program may be run.
func (c Client) MissingRights(context.Context) (string, error) {
	if _, err := exec.LookPath(c.DrainCommand[0]); err != nil {
		return "", fmt.Errorf("drain_command cannot be run: %w", err)
	}
	return "", nil
}

func run(ctx context.Context, words []string) (string, error) {
	return scheduler.Program{Path: words[0], IfMissing: "give its full path", IfSilent: "check that the scheduler is up"}.Run(ctx, words[1:]...)
}

// list takes the first word of each line for a name or a host list.
func list(ctx context.Context, words []string) ([]string, error) {
	output, err := run(ctx, words)
	if err != nil {
		return nil, err
	}
	var lists []string
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); len(fields) > 0 {
			lists = append(lists, fields[0])
		}
	}
	return expand(lists)
}

func expand(lists []string) ([]string, error) {
	return nodename.ExpandHostList(strings.Join(lists, ","))
}

// isNodeName also refuses such as 1-500, which Flux takes for a range of ranks.
func isNodeName(name string) bool {
	return scheduler.IsOneNode(name) && strings.Trim(name, "0123456789-") != ""
}
