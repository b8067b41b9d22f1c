// Package agent is the sidecar: it takes logs over Forward, syslog or Kafka into a service, until it is told to stop.
package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"forewarn/agent/kafka"
	"forewarn/agent/listen"
	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/file"
	"forewarn/internal/service"
	"forewarn/internal/status"
	"forewarn/internal/status/metrics"
	"forewarn/internal/status/monitor"
)

// Run serves with a configuration that was loaded from path, and loads it again at each SIGHUP.
func Run(ctx context.Context, path string, cfg *config.Config, log *slog.Logger) error {
	stopping, restoreSignals := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	defer signal.Stop(reloads)

	core, err := service.Open(cfg, log)
	if err != nil {
		return err
	}
	s := &sidecar{config: cfg, service: core, log: log}
	s.listeners = listen.New(core, core.Unverified(), cfg.StateFolder(), log)
	s.monitor = status.NewMonitor(withListeners{core, s.listeners}, log, s.measure)
	core.Start()
	learner := learner{log: log}
	defer learner.close()
	if err = s.listeners.Apply(cfg.Listen, func() error { return s.joinGroup(cfg) }); err == nil {
		s.tellIntake()
		s.applyMonitor() // last, so that /readyz never answers before logs are taken
		s.monitor.Attend(cfg.StateFolder())
	}
	for err == nil && stopping.Err() == nil {
		learner.apply(stopping, s.config)
		select {
		case <-reloads:
			if err := s.reload(path); err != nil {
				log.Error("cannot reload, so the old settings still apply", "reason", err)
			}
		case <-stopping.Done():
		}
	}
	restoreSignals() // a second signal ends the process at once, and the spool keeps what was acknowledged
	return errors.Join(err, s.stop(ctx))
}

// LoadConfig gives the settings for a trial when there is no path.
func LoadConfig(path string) (*config.Config, error) {
	if path != "" {
		return config.Load(path)
	}
	cfg := &config.Config{Delivery: deliver.Settings{Sinks: []deliver.Sink{{File: &file.Settings{Path: "/dev/stdout"}}}}}
	cfg.StateDir = cfg.StateFolder() + "-stdout" // a trial must not touch the backlog of an agent that has a configuration
	return cfg, nil
}

// sidecar is a running agent.
type sidecar struct {
	config    *config.Config
	service   *service.Service
	listeners *listen.Listeners
	consumer  atomic.Pointer[kafka.Consumer] // nil unless a topic is read
	monitor   *monitor.Monitor
	log       *slog.Logger
}

func (s *sidecar) reload(path string) error {
	cfg, err := LoadConfig(path)
	if err == nil {
		err = s.listeners.Apply(cfg.Listen, func() error {
			s.leaveGroup()
			if err := s.service.Reload(cfg); err != nil {
				return errors.Join(err, s.joinGroup(s.config))
			}
			return s.joinGroup(cfg)
		})
	}
	if err == nil {
		s.config = cfg
		s.tellIntake()
		s.applyMonitor()
	}
	return err
}

// applyMonitor serves on loopback where the configuration is silent.
func (s *sidecar) applyMonitor() { s.monitor.Apply(cmp.Or(s.config.Monitor, new(monitor.Settings))) }

// stop gives the listeners at most half of drain_timeout, so that the sinks have time too.
func (s *sidecar) stop(ctx context.Context) error {
	s.monitor.Close()
	s.leaveGroup()
	timeout := cmp.Or(s.config.Delivery.DrainTimeout, deliver.DefaultDrainTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	firstHalf, cancel := context.WithTimeout(ctx, timeout/2)
	defer cancel()
	s.service.TakeLast()
	err := s.listeners.Close(firstHalf)
	s.log.Info("stopped listening", "counts", s.listeners.Stats())
	return errors.Join(err, s.service.Close(ctx))
}

func (s *sidecar) joinGroup(cfg *config.Config) error {
	if cfg.Listen.Kafka == nil {
		return nil
	}
	consumer, err := kafka.Consume(cfg.Listen.Kafka, s.service, s.log)
	s.consumer.Store(consumer)
	return err
}

func (s *sidecar) leaveGroup() {
	if consumer := s.consumer.Swap(nil); consumer != nil {
		consumer.Stop()
	}
}

// withListeners adds the listeners' problems to the service's.
type withListeners struct {
	*service.Service
	listeners *listen.Listeners
}

func (w withListeners) Overview() *service.Overview {
	o := w.Service.Overview()
	o.Problems = append(o.Problems, w.listeners.Problems(o.Now)...)
	return o
}

// measure adds the agent's own metrics to the service's.
func (s *sidecar) measure(scrape metrics.Scrape) {
	s.listeners.Stats().Measure(scrape)
	if consumer := s.consumer.Load(); consumer != nil {
		consumer.Measure(scrape)
	}
}
