package fluentbit

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

// Process is what tells one Fluent Bit from another on its host, and its forewarn outputs.
type Process struct {
	Config  string   // the main file's absolute path; empty where the command line is the configuration
	Inputs  []string // a hash of what each reads
	Files   []string // those that it made for itself at its first start
	Plugins []Plugin
}

// Describe takes Fluent Bit's arguments, without the program's name.
func Describe(args []string) (p Process, err error) {
	c := new(configuration)
	run, sections := parseArguments(args)
	if run.Config != "" {
		if c, err = read(run.Config); err != nil {
			return p, err
		}
		if p.Config, err = filepath.Abs(run.Config); err != nil {
			return p, err
		}
	}
	c.sections = append(sections, c.sections...)
	for _, input := range c.all("input") {
		var reads []string
		for _, key := range []string{"name", "tag", "path", "db", "listen", "port", "unix_path"} {
			reads = append(reads, input.get(key).value)
		}
		p.Inputs = append(p.Inputs, fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", reads))))
		if db := input.get("db").value; db != "" {
			p.Files = append(p.Files, db)
		}
	}
	storage := c.service("storage.path").value
	streams, _ := os.ReadDir(storage) // there may be none
	for _, stream := range streams {
		p.Files = append(p.Files, filepath.Join(storage, stream.Name()))
	}
	p.Plugins = c.forewarnOutputs()
	return p, nil
}
