package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// StateFolder returns state_dir, or the agent's default.
func (c *Config) StateFolder() string { return cmp.Or(c.StateDir, defaultStateDir("agent")) }

// defaultStateDir is never a temporary folder: it holds logs that have been acknowledged.
func defaultStateDir(instance string) string {
	fromSystemd, _, _ := strings.Cut(os.Getenv("STATE_DIRECTORY"), ":")
	switch home := os.Getenv("HOME"); {
	case fromSystemd != "":
		return filepath.Join(fromSystemd, instance)
	case os.Geteuid() == 0 || home == "":
		return filepath.Join("/var/lib/forewarn", instance)
	default:
		return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local/state")), "forewarn", instance)
	}
}
