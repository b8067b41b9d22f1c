package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"
)

// StateFolder returns state_dir, or the agent's default.
func (c *Config) StateFolder() string { return cmp.Or(c.StateDir, defaultStateDir("agent")) }

// PluginStateDir is the default for an instance with these keys. It does not depend on the order of the outputs,
// which could send one's backlog to another's sink, nor on url, so that correcting that moves nothing.
// Package backlog renames the folder when the keys change.
func PluginStateDir(config, file, index string) string {
	return defaultStateDir(fmt.Sprintf("plugin-%08x", uint32(xxh3.HashString(cmp.Or(config, file+" "+index)))))
}

// StateRoot holds the default folders.
func StateRoot() string { return defaultStateDir("") }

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
