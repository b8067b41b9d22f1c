package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/acting"
	"forewarn/internal/config"
	"forewarn/internal/delivery"
	"forewarn/internal/fluentbit"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/nodename"
)

const sinkCheckTimeout = 15 * time.Second

func checkCommand() *cobra.Command {
	var configPath, fluentBitPath string
	cmd := &cobra.Command{
		Use:   "check [--config FILE] [--fluent-bit FILE]",
		Short: "Validate a configuration, try its sinks, and find risky Fluent Bit settings",
		Long: "Validate a configuration, load its model, catalog and node maps, and try Kafka, each sink, each receiver and Slurm.\n" +
			"With --fluent-bit, also find mistyped keys and settings that lose logs there.\nErrors give a non-zero exit status; warnings do not.\n\n" +
			"It stores nothing and binds no port, so it can run beside a live agent.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if configPath == "" && fluentBitPath == "" {
				return errors.New("there is nothing to check: give --config FILE, --fluent-bit FILE, or both")
			}
			c := checklist{out: cmd.OutOrStdout()}
			if configPath != "" {
				c.checkConfig(cmd.Context(), configPath)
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

func (c *checklist) checkConfig(ctx context.Context, path string) {
	cfg, err := config.Load(path)
	if err == nil && cfg.Engine == model.TensorFlow {
		err = needTensorFlow("the tensorflow engine") // before any output, since it may start the command again
	}
	if !c.passes("configuration", err) {
		return
	}
	options, nodes, err := cfg.Open(c.checkModel(cfg))
	if err == nil {
		_, err = parser.New(options)
	}
	if c.passes("catalog, node maps and formats", err) {
		c.checkActing(ctx, cfg.Acting, options.Zone, nodes)
	}

	if len(cfg.Delivery.Sinks) == 0 {
		c.print(fluentbit.Warning, "there are no sinks, so the agent would not start, nor the plugin without a file or url: list one under sinks")
	}
	ctx, cancel := context.WithTimeout(ctx, sinkCheckTimeout)
	defer cancel()
	if source := cfg.Listen.Kafka; source != nil {
		c.passes("source "+source.Name(), source.Check(ctx))
	}
	for _, result := range delivery.Check(ctx, cfg.Delivery) {
		c.passes("sink "+result.Sink, result.Err)
	}
}

func (c *checklist) checkActing(ctx context.Context, settings acting.Settings, zone *time.Location, nodes *nodename.Map) {
	for _, result := range acting.Check(ctx, settings, zone, nodes) {
		if result.Warning {
			c.print(fluentbit.Warning, result.Subject)
		} else {
			c.passes(result.Subject, result.Err)
		}
	}
}

// checkModel returns the site rules that the model was trained with.
func (c *checklist) checkModel(cfg *config.Config) []byte {
	if cfg.RouteOnly {
		return nil
	}
	m, err := model.Load(cfg.Model, cfg.Engine)
	if err != nil {
		c.passes("model", err)
		return nil
	}
	defer m.Close()
	switch {
	case m.Silent != "":
		c.print(fluentbit.Warning, fmt.Sprintf("model %s raises no alerts: %s", m.ID, m.Silent))
	case m.Starter:
		c.print(fluentbit.Warning, "the starter model knows only simulated logs: run `forewarn train` on this site's logs, and set model")
	default:
		c.passes("model "+m.ID, nil)
	}
	return m.Catalog()
}

func (c *checklist) checkFluentBit(path string) {
	findings, err := fluentbit.Lint(path)
	if len(findings) == 0 {
		c.passes("Fluent Bit configuration", err)
	}
	for _, finding := range findings {
		c.print(finding.Severity, finding.Position.String()+": "+finding.Message)
	}
}
