// Package instance is the life of the plugin's instances inside one Fluent Bit process: start, flush, reload and exit.
// It lets no panic out, and knows nothing of C.
package instance

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"forewarn/internal/base/guard"
	"forewarn/internal/config"
	"forewarn/internal/config/backlog"
	"forewarn/internal/config/fluentbit"
	"forewarn/internal/service"
	"forewarn/internal/status"
	"forewarn/internal/status/monitor"
)

// Process outlives a hot reload, which ends every instance and starts new ones. Fluent Bit's calls of its methods
// never overlap.
type Process struct {
	log  *slog.Logger
	args []string

	invocation        fluentbit.Invocation
	current, previous []*config.Config // by instance, in the order of the outputs
	reloading         bool
}

// NewProcess takes Fluent Bit's arguments, without the program's name.
func NewProcess(log *slog.Logger, args []string) *Process { return &Process{log: log, args: args} }

// Settings is Fluent Bit's side of one instance that is starting.
type Settings interface {
	// Key returns a key of the output's section, or "".
	Key(name string) string
	// DropWorkers makes Fluent Bit flush this output from its engine thread, and reports whether it could.
	DropWorkers() bool
}

// Start opens an instance. It logs why when it returns nil.
func (p *Process) Start(settings Settings) *Instance {
	log := p.log.With("instance", len(p.current))
	instance := &Instance{log: log}
	var opened *service.Service
	err := guard.Func(func() (err error) {
		if len(p.current) == 0 {
			p.inspect()
			p.followBacklogs()
		}
		// Fluent Bit starts a Go output's workers twice and stops them once, so a reload leaves threads on freed memory.
		if p.invocation.HotReload && !settings.DropWorkers() {
			log.Error("a hot reload crashes this Fluent Bit if this output has workers: set Workers 0, or Hot_Reload off")
		}
		if opened, err = p.open(settings, log); err == nil {
			opened.SetIntake("They come from the Fluent Bit that this plugin runs in: check that an input is reading, and that its Tag fits this output's Match.")
			opened.Start()
			instance.monitor = status.NewMonitor(opened, log, nil)
			cfg := p.current[len(p.current)-1]
			instance.monitor.Apply(cfg.Monitor)
			instance.monitor.Attend(cfg.StateFolder())
		}
		return err
	})()
	if err != nil {
		log.Error("cannot start: " + err.Error())
		return nil
	}
	instance.service.Store(opened)
	return instance
}

// inspect reports what is wrong in Fluent Bit's own configuration, which its interface hides from a plugin.
func (p *Process) inspect() {
	if p.invocation = fluentbit.Inspect(p.args); p.invocation.Config == "" {
		return
	}
	findings, err := fluentbit.Lint(p.invocation.Config)
	if err != nil {
		p.log.Warn("Fluent Bit's settings were not checked: " + err.Error())
	}
	for _, finding := range findings {
		level := slog.LevelWarn
		if finding.Severity == fluentbit.Error {
			level = slog.LevelError
		}
		p.log.Log(context.Background(), level, finding.Position.String()+": "+finding.Message)
	}
}

// followBacklogs also tells the settings from before a reload, which open may fall back on, where their folders are now.
func (p *Process) followBacklogs() {
	moved := backlog.Follow(p.args, p.log)
	for _, cfg := range p.previous {
		cfg.StateDir = cmp.Or(moved[cfg.StateDir], cfg.StateDir)
	}
}

// open falls back on the settings from before a reload, because a failed start would end Fluent Bit.
func (p *Process) open(settings Settings, log *slog.Logger) (opened *service.Service, err error) {
	cfg, err := config.FromPlugin(settings.Key)
	if err == nil {
		opened, err = service.Open(cfg, log)
	}
	if number := len(p.current); number < len(p.previous) {
		if old := p.previous[number]; err == nil && old.Model != cfg.Model && opened.ModelError() != nil {
			err = errors.Join(opened.ModelError(), opened.Close(context.Background()))
		}
		if err != nil {
			log.Error("keeping the old settings: " + err.Error())
			cfg = p.previous[number]
			opened, err = service.Open(cfg, log)
		}
	}
	if err == nil {
		p.current = append(p.current, cfg)
	}
	return opened, err
}

// WillStop says whether the stops that follow are for a hot reload.
func (p *Process) WillStop(reloading bool) { p.reloading = reloading }

// Stop closes an instance. Before a reload it does not wait for the sinks, since the next instance takes over.
func (p *Process) Stop(instance *Instance) {
	if len(p.current) > 0 {
		p.current, p.previous = nil, p.current
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if p.reloading {
		cancel()
	}
	if err := guard.Func(func() error { return instance.close(ctx) })(); err != nil {
		instance.log.Error(err.Error())
	}
}

// Instance is one output.
type Instance struct {
	log     *slog.Logger
	service atomic.Pointer[service.Service] // cleared at Stop, because the binding holds every Instance for ever
	monitor *monitor.Monitor                // likewise
}

func (i *Instance) close(ctx context.Context) error {
	i.monitor.Close()
	i.monitor = nil
	return i.service.Swap(nil).Close(ctx)
}

// Flush stores a chunk, and may be called by several workers at once.
func (i *Instance) Flush(tag string, entries []byte) error {
	// Fluent Bit calls on a coroutine's stack of a few pages. C code that Go calls from here, such as
	// libtensorflow, would run on that stack; another goroutine has a real thread's.
	done := make(chan error)
	go func() {
		var err error
		if fault := guard.Func(func() error { err = i.service.Load().IngestChunk(tag, entries, ""); return nil })(); fault != nil {
			i.log.Error("cannot take a chunk", "error", fault)
			err = fault
		}
		done <- err
	}()
	return <-done
}
