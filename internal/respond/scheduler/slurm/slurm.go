// Package slurm is the scheduler that is reached through Slurm's own commands.
package slurm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"forewarn/internal/respond/scheduler"
)

// Client says where Slurm is. The zero Client uses the PATH and Slurm's default configuration.
type Client struct {
	Path             string `yaml:"path"`
	ConfFile         string `yaml:"conf_file"`
	SignalBatchShell bool   `yaml:"signal_batch_shell"`
}

// Name is what operators call it.
func (Client) Name() string { return "Slurm" }

// Drain keeps new jobs off a node, and records why. Running jobs go on. The reason is how Slurm itself remembers which drains are ours.
func (c Client) Drain(ctx context.Context, node scheduler.Node, why string) error {
	_, err := c.run(ctx, "scontrol", "update", "NodeName="+node.Name(), "State=DRAIN", "Reason="+scheduler.Reason(why))
	return err
}

func (c Client) run(ctx context.Context, name string, args ...string) (string, error) {
	return scheduler.Program{
		Path: filepath.Join(c.Path, name), Env: c.environment(),
		IfMissing: "set slurm.path to the folder of Slurm's commands", IfSilent: "check that slurmctld is up",
	}.Run(ctx, args...)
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
