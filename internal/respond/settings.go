package respond

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"forewarn/internal/base/dates"
	"forewarn/internal/orders"
	"forewarn/internal/respond/drain"
	"forewarn/internal/respond/notify"
	"forewarn/internal/respond/quiet"
	"forewarn/internal/respond/scheduler"
	"forewarn/internal/respond/scheduler/command"
	"forewarn/internal/respond/scheduler/slurm"
	"forewarn/internal/respond/steer"
)

// Settings are the configuration's keys for what happens after an alert. With none, quiet feeds are only logged.
type Settings struct {
	System        string              `yaml:"system"`
	Notify        []notify.Settings   `yaml:"notify"`
	NotifyStarter bool                `yaml:"notify_starter"`
	MaxAge        time.Duration       `yaml:"max_age"`
	Silences      []Silence           `yaml:"silences"`
	Feeds         []quiet.Expectation `yaml:"feeds"`
	Slurm         *SlurmSettings      `yaml:"slurm"`
	Scheduler     *CommandSettings    `yaml:"scheduler"`
	// FailuresFile is the operators' record, for the watch list and so for steering.
	FailuresFile string `yaml:"failures_file"`
}

// SlurmSettings say where Slurm is, and what may be done through it.
type SlurmSettings struct {
	Client         slurm.Client `yaml:",inline"`
	drain.Settings `yaml:",inline"`
	Steering       steer.Settings `yaml:",inline"`
}

// CommandSettings name the commands of any other scheduler, and say what may be done through them.
type CommandSettings struct {
	Commands       command.Settings `yaml:",inline"`
	drain.Settings `yaml:",inline"`
}

// Silence keeps some nodes from paging anyone or being acted on, for a time.
type Silence struct {
	Nodes  []string `yaml:"nodes"`
	From   string   `yaml:"from"`
	Until  string   `yaml:"until"`
	Reason string   `yaml:"reason"`
}

// Validate checks the settings and reads the files that they name. It connects to nothing.
func (s *Settings) Validate() error {
	_, err := New(*s, Environment{Zone: time.UTC, Log: slog.New(slog.DiscardHandler)})
	return err
}

// scheduler returns the one that is configured, or nil, and what may be done through it.
func (s *Settings) scheduler(stateDir string) (scheduler.Scheduler, drain.Settings, error) {
	switch {
	case s.Slurm != nil && s.Scheduler != nil:
		return nil, drain.Settings{}, errors.New("slurm and scheduler are both given: keep one")
	case s.Slurm != nil:
		return s.Slurm.Client, s.Slurm.Settings, s.Slurm.Steering.Validate()
	case s.Scheduler != nil:
		return command.Client{Settings: s.Scheduler.Commands, StateDir: stateDir}, s.Scheduler.Settings, s.Scheduler.Commands.Validate()
	}
	return nil, drain.Settings{}, nil
}

func (s *Settings) maxAge() time.Duration { return cmp.Or(s.MaxAge, 15*time.Minute) }

func (s *Settings) window() drain.Window {
	return drain.Window{Behind: s.maxAge(), Ahead: min(s.maxAge(), maxAhead)}
}

func (s Silence) parse(zone *time.Location) (orders.Silence, error) {
	if len(s.Nodes) == 0 {
		return orders.Silence{}, errors.New(`a silence needs nodes: give patterns, or '*' for the whole machine`)
	}
	from, fromErr := readBound(s.From, zone)
	until, untilErr := readBound(s.Until, zone)
	window, nodesErr := orders.NewWindow(s.Nodes, from, until)
	err := cmp.Or(nodesErr, fromErr, untilErr)
	if err == nil && !until.IsZero() && !until.After(from) {
		err = fmt.Errorf("a silence from %q until %q covers no time: a date means the start of that day", s.From, s.Until)
	}
	return orders.Silence{Window: window, Signature: orders.Signature{Reason: cmp.Or(s.Reason, window.Patterns())}}, err
}

func readBound(text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return dates.Parse(text, zone)
}
