package fluentbit

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says whether Forewarn can be run as configured.
type Severity string

const (
	// Error marks a setting that does not do what it says, or that hangs or crashes Fluent Bit.
	Error Severity = "error"
	// Warning marks a setting that works until something else fails.
	Warning Severity = "warning"
)

// Finding is one fault of a configuration. Its message says what is at stake, and the remedy.
type Finding struct {
	Position
	Severity Severity
	Message  string
}

func (f Finding) String() string { return fmt.Sprintf("%s: %s: %s", f.Position, f.Severity, f.Message) }

const pluginName = "forewarn"

// Lint reads the configuration at path, with its includes, and returns its faults in the order of their lines.
// It judges the outputs that may lead to Forewarn, which are the plugin and forward, and the inputs that feed them.
func Lint(path string) ([]Finding, error) {
	c, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the Fluent Bit configuration: %w", err)
	}
	l := linter{configuration: c, plugins: c.all("output", pluginName), outputs: c.all("output", pluginName, "forward")}
	l.checkOutputNames(path)
	for _, plugin := range l.plugins {
		l.checkPluginKeys(plugin)
		l.checkMatch(plugin)
	}
	l.checkStateFolders()
	l.checkDaemon()
	for _, output := range l.outputs {
		l.checkValues(output)
		l.checkWorkers(output)
		l.checkRetries(output)
		l.checkDiscards(output)
	}
	l.checkInputs()
	l.checkEmitters()
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return l.findings, nil
}

type linter struct {
	*configuration
	plugins  []*section // instances of our plugin
	outputs  []*section // those, and forward outputs
	findings []Finding
}

func (l *linter) report(at Position, severity Severity, format string, args ...any) {
	l.findings = append(l.findings, Finding{Position: at, Severity: severity, Message: fmt.Sprintf(format, args...)})
}
