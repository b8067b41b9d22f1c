package fluentbit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MissingLibraries warns of the plugin libraries that the configuration at path names, and that are not on this host.
// It is apart from Lint, since a plugin that runs has been found. It leaves an unreadable configuration to Lint.
func MissingLibraries(path string) []Finding {
	c, err := read(path)
	if err != nil {
		return nil
	}
	l := linter{configuration: c}
	l.checkLibraries(c)
	for _, service := range c.all("service") {
		for _, p := range service.properties {
			if p.key == "plugins_file" && p.unset == "" {
				l.checkPluginsFile(p)
			}
		}
	}
	return l.findings
}

// checkPluginsFile looks where Fluent Bit does: in the working folder, and then beside the main file.
func (l *linter) checkPluginsFile(p property) {
	path := p.value
	if isAbsent(path) && !filepath.IsAbs(path) {
		path = filepath.Join(l.root, path)
	}
	listed := &configuration{variables: map[string]string{}, root: filepath.Dir(path)}
	if err := listed.readFile(path); err != nil {
		l.report(p.Position, Warning, "the file that lists the plugins cannot be read (%v), so Fluent Bit would load none of them: "+
			"correct its path, or remove this line and start Fluent Bit with -e %s", err, packagedLibrary)
		return
	}
	l.checkLibraries(listed)
}

const packagedLibrary = "/usr/lib/forewarn/out_forewarn.so"

func (l *linter) checkLibraries(c *configuration) {
	for _, plugins := range c.all("plugins") {
		for _, p := range plugins.properties {
			// The dynamic linker has its own places to look for a bare name.
			if p.key != "path" || !strings.Contains(p.value, "/") || !isAbsent(p.value) {
				continue
			}
			remedy := "install it, or correct this path"
			if strings.Contains(filepath.Base(p.value), pluginName) {
				remedy += "; Forewarn's packages put it at " + packagedLibrary
			}
			l.report(p.Position, Warning, "there is no library %q, so Fluent Bit cannot load that plugin: %s", p.value, remedy)
		}
	}
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
