package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"forewarn/internal/base/disk"
	"forewarn/internal/config"
	"forewarn/internal/config/backlog"
	"forewarn/internal/config/fluentbit"
	"forewarn/internal/deliver"
	"forewarn/internal/respond"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
)

const sinkCheckTimeout = 15 * time.Second

func checkCommand() *cobra.Command {
	var configPath, fluentBitPath string
	cmd := &cobra.Command{
		Use:   "check [--config FILE] [--fluent-bit FILE] [LOGS...]",
		Short: "Check a configuration, try its outputs, and find risky Fluent Bit settings",
		Long: "Validate a configuration, load its model, catalog and node maps, and try Kafka, each sink, each receiver and the scheduler.\n" +
			"With --fluent-bit, do that for each forewarn output, and find mistyped keys and settings that lose logs.\n" +
			"With LOGS, say which of the warning messages that the model knows no longer appear, and which it reads in their place.\n" +
			"Errors give a non-zero exit status; warnings do not.\n\n" +
			"It stores nothing and binds no port, so it can run beside a live agent.",
		Args: func(_ *cobra.Command, args []string) error {
			for _, arg := range args {
				if slices.Contains([]string{".yaml", ".yml", ".conf"}, filepath.Ext(arg)) {
					return fmt.Errorf("cannot tell what kind of file %q is: put --config or --fluent-bit before it", arg)
				}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if configPath == "" && fluentBitPath == "" {
				return errors.New("there is nothing to check: give --config FILE, --fluent-bit FILE, or both")
			}
			c := checklist{out: cmd.OutOrStdout(), logs: logs{cmd: cmd, paths: paths}}
			for _, settings := range loadSettings(configPath, fluentBitPath) {
				c.checkSettings(cmd.Context(), settings)
			}
			if fluentBitPath != "" {
				c.checkFluentBit(fluentBitPath)
			}
			if c.failed {
				return errors.New("the check found errors")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&configPath, "config", "", "Forewarn's YAML `file`")
	cmd.Flags().StringVar(&fluentBitPath, "fluent-bit", "", "Fluent Bit's main configuration `file`, classic or YAML")
	return cmd
}

// checklist prints one line for each result.
type checklist struct {
	out    io.Writer
	failed bool
	logs   logs // it may have no paths
}

func (c *checklist) print(severity fluentbit.Severity, text string) {
	c.failed = c.failed || severity == fluentbit.Error
	_, _ = fmt.Fprintf(c.out, "%-8s %s\n", severity, text)
}

func (c *checklist) passes(subject string, err error) bool {
	if err != nil {
		c.print(fluentbit.Error, subject+": "+err.Error())
		return false
	}
	c.print("ok", subject)
	return true
}

// loadedSettings are those of a YAML file, or of a plugin instance with the file that it names.
type loadedSettings struct {
	subject string
	plugin  bool
	unset   string // a variable without which they could not be loaded
	cfg     *config.Config
	err     error
}

// loadSettings must come before any output, since it may start the command again.
func loadSettings(configPath, fluentBitPath string) (all []loadedSettings) {
	var plugins []fluentbit.Plugin
	if fluentBitPath != "" {
		plugins, _ = fluentbit.Plugins(fluentBitPath) // checkFluentBit reports the error
	}
	for _, plugin := range plugins {
		s := loadedSettings{subject: fmt.Sprint("the plugin's settings at ", plugin.Position), plugin: true, unset: plugin.Unset}
		if s.unset == "" {
			s.cfg, s.err = config.FromPlugin(plugin.Key)
			if sameFile(config.PluginFile(plugin.Key), configPath) {
				configPath = "" // alone, it would seem to lack the model and sinks that the plugin's keys add
			}
		}
		all = append(all, s)
	}
	if configPath != "" {
		cfg, err := config.Load(configPath)
		all = slices.Insert(all, 0, loadedSettings{subject: "configuration", cfg: cfg, err: err})
	}
	for i, s := range all {
		if s.err == nil && s.cfg != nil && s.cfg.Engine == model.TensorFlow {
			all[i].err = needTensorFlow("the tensorflow engine")
		}
	}
	return all
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (c *checklist) checkSettings(ctx context.Context, s loadedSettings) {
	if s.unset != "" {
		c.print(fluentbit.Warning, fmt.Sprintf("%s were not tried, since ${%s} is not set: run this with Fluent Bit's environment", s.subject, s.unset))
		return
	}
	if !c.passes(s.subject, s.err) {
		return
	}
	cfg := s.cfg
	if s.plugin {
		c.checkStateFolder(cfg.StateDir)
	}
	var modelCatalog []byte
	m := c.checkModel(cfg)
	if m != nil {
		defer m.Close()
		modelCatalog = m.Catalog()
	}
	var partitions int
	if source := cfg.Listen.Kafka; source != nil && !s.plugin {
		partitions = c.checkSource(ctx, source, m)
	}
	options, nodes, err := cfg.Open(modelCatalog)
	if err == nil {
		_, err = parser.New(options)
	}
	if c.passes("catalog, node maps and formats", err) {
		if m != nil {
			c.checkRules(m, options.Catalog)
			c.checkPrecursors(m, cfg, options, nodes)
		}
		c.checkResponse(ctx, cfg.Response, options.Zone, nodes, partitions)
	}

	if len(cfg.Delivery.Sinks) == 0 {
		c.print(fluentbit.Warning, "there are no sinks, so the agent would not start, nor the plugin without a file or url: list one under sinks")
	}
	ctx, cancel := context.WithTimeout(ctx, sinkCheckTimeout)
	defer cancel()
	var sinks []string
	for _, result := range deliver.Check(ctx, cfg.Delivery) {
		sinks = append(sinks, result.Sink)
		if c.passes("sink "+result.Sink, result.Err) {
			c.checkSinkTopic(ctx, result.Sink, cfg.Delivery.Sinks)
		}
	}
	if len(sinks) > 0 {
		c.checkRemovedSinks(cfg.StateFolder(), sinks)
	}
}

func (c *checklist) checkRemovedSinks(stateDir string, sinks []string) {
	backlogs := deliver.Abandoned(stateDir, sinks)
	for _, name := range slices.Sorted(maps.Keys(backlogs)) {
		c.print(fluentbit.Warning, fmt.Sprintf("sink %s is no longer listed, so a start or reload makes dead letters of the %v that waits for it, "+
			"in removed-sinks/ in state_dir: to deliver it instead, list the sink again, or add another in the same step", name, backlogs[name]))
	}
}

// checkStateFolder creates nothing, and only warns, since Fluent Bit may run as another user.
func (c *checklist) checkStateFolder(path string) {
	if err := unix.Access(disk.NearestExisting(path)+"/", unix.W_OK|unix.X_OK); err != nil {
		c.print(fluentbit.Warning, fmt.Sprintf("this user cannot write to state_dir %q (%v), and Fluent Bit does not start unless its user can: "+
			"create the folder for that user, or name another", path, err))
	}
}

func (c *checklist) checkResponse(ctx context.Context, settings respond.Settings, zone *time.Location, nodes *nodename.Map, partitions int) {
	for _, result := range respond.Check(ctx, settings, zone, nodes, partitions) {
		if result.Warning {
			c.print(fluentbit.Warning, result.Subject)
		} else {
			c.passes(result.Subject, result.Err)
		}
	}
}

// checkModel returns nil if there is no model to use.
func (c *checklist) checkModel(cfg *config.Config) *model.Model {
	if cfg.RouteOnly {
		return nil
	}
	m, _, err := model.LoadAlerting(cfg.Model, cfg.Engine, cfg.Alerting)
	if err != nil {
		c.passes("model", err)
		return nil
	}
	switch {
	case m.Silent != "":
		c.print(fluentbit.Warning, fmt.Sprintf("model %s raises no alerts: %s", m.ID, m.Silent))
	case m.Starter:
		c.print(fluentbit.Warning, "the starter model knows only simulated logs: run `forewarn train` on this site's logs, and set model")
	default:
		c.passes("model "+m.ID, nil)
	}
	return m
}

func (c *checklist) checkFluentBit(path string) {
	findings, err := fluentbit.Lint(path)
	if findings = append(findings, fluentbit.MissingLibraries(path)...); len(findings) == 0 {
		c.passes("Fluent Bit configuration", err)
	}
	for _, finding := range findings {
		c.print(finding.Severity, finding.Position.String()+": "+finding.Message)
	}
	c.checkBacklogs(path)
}

// checkBacklogs says nothing of a configuration that cannot be loaded, which has been reported.
func (c *checklist) checkBacklogs(path string) {
	process, err := fluentbit.Describe([]string{"--config", path})
	if err != nil || len(process.Plugins) == 0 {
		return
	}
	plan, _ := backlog.Survey(process)
	for _, old := range slices.Sorted(maps.Keys(plan.Moves)) {
		c.print("ok", fmt.Sprintf("the state folder %q follows its output, and becomes %q at the next start", old, plan.Moves[old]))
	}
	for _, folder := range plan.Stranded {
		c.print(fluentbit.Warning, backlog.Advice(folder))
	}
}
