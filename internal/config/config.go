// Package config reads the one YAML file that the plugin, the agent and the offline commands share.
// It is strict: an unknown key or a wrong value is an error that gives the file and line.
// Relative paths are taken from the file's folder.
package config

import (
	"fmt"
	"path/filepath"

	"forewarn/internal/textfile"
)

// Config is the whole configuration. The zero Config is valid for offline commands.
type Config struct {
	Site     `yaml:",inline"`
	Model    string `yaml:"model"`
	Engine   string `yaml:"engine"`
	StateDir string `yaml:"state_dir"`
}

// Load reads and checks the file at path. It asks for no sink, because offline commands need none.
func Load(path string) (*Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("cannot find the folder of %q: %w", path, err)
	}
	config := new(Config)
	if err := (decoder{file: path, folder: folder}).document(text, config); err != nil {
		return nil, err
	}
	return config, nil
}
