package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/config"
	"forewarn/model"
	"forewarn/model/learn/registry"
)

// registryFlags name the plugin or agent whose learning a command is about.
type registryFlags struct{ config, stateDir string }

func (f *registryFlags) register(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&f.config, "config", "", "the plugin's or agent's YAML `file`, for its state_dir")
	cmd.PersistentFlags().StringVar(&f.stateDir, "state-dir", "", "the plugin's or agent's state `folder` (default: that of --config, or the agent's)")
}

func (f *registryFlags) settings() (*config.Config, error) {
	if f.config == "" {
		return new(config.Config), nil
	}
	return config.LoadOffline(f.config)
}

func (f *registryFlags) registryOf(cfg *config.Config) registry.Registry {
	return registry.In(cmp.Or(f.stateDir, cfg.StateFolder()))
}

// models are those that a `model` command is about. Either part may be nil.
type models struct {
	registry registry.Registry
	state    *registry.State // of a plugin or agent that has had learning on
	folder   *modelFolder
}

// models goes by the folder alone if one is named.
func (f *registryFlags) models(dir string) (m models, err error) {
	cfg, err := f.settings()
	if err != nil {
		return m, err
	}
	if dir == "" {
		m.registry, dir = f.registryOf(cfg), cfg.Model
		switch m.state, err = m.registry.State(); {
		case err == nil:
			dir = cmp.Or(m.state.Base.Dir, dir)
		case !errors.Is(err, registry.ErrNotEnrolled):
			return m, err
		case dir == "":
			return m, fmt.Errorf("%w; with learning off, name the model's folder with --model", err)
		}
	}
	if dir == "" {
		return m, nil
	}
	m.folder = &modelFolder{alerting: cfg.Alerting}
	m.folder.Place, err = model.PlaceOf(dir)
	return m, err
}

func modelCommand() *cobra.Command {
	var flags registryFlags
	var dir string
	cmd := &cobra.Command{
		Use: "model", Short: "Show which model is in use, switch to a new one, or go back", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	flags.register(cmd)
	cmd.PersistentFlags().StringVar(&dir, "model", "", "act on this `folder` that train wrote, and not on learned models")
	add := func(use, short string, args cobra.PositionalArgs, run func(models, io.Writer, []string) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			m, err := flags.models(dir)
			if err != nil {
				return err
			}
			return run(m, cmd.OutOrStdout(), args)
		}})
	}
	add("status", "Show the model in use and its threshold, how the candidate compares, and past changes", cobra.NoArgs, models.show)
	add("promote [ID]", "Switch to the new model that is waiting (the candidate); with an ID, only if it is that model", cobra.MaximumNArgs(1), models.promote)
	add("rollback", "Return to the model that was in use before the last promotion or training", cobra.NoArgs, models.rollback)
	return cmd
}

func notTheCandidate(id string) error {
	return fmt.Errorf("%q is not the candidate: `forewarn model status` shows which is", id)
}

// promote never takes a model that training refused for the learner's candidate, unless its id is given.
func (m models) promote(w io.Writer, ids []string) error {
	if m.state == nil || m.folder != nil && len(ids) > 0 && ids[0] == idIn(m.folder.Candidate) {
		return m.folder.promote(w, ids)
	}
	return changeModel(w, m.registry, func(state *registry.State) error {
		if len(ids) > 0 && ids[0] != state.Candidate {
			return notTheCandidate(ids[0])
		}
		return m.registry.Promote(state, operator(), time.Now())
	})
}

// rollback undoes the latest change. A training that the service has not taken up yet is later than any promotion.
func (m models) rollback(w io.Writer, _ []string) error {
	if m.state == nil || m.folder != nil && exists(m.folder.Previous) && (len(m.state.Promoted) == 0 || idIn(m.folder.Dir) != m.state.Base.ID) {
		return m.folder.rollback(w)
	}
	return changeModel(w, m.registry, func(state *registry.State) error { return state.Rollback(operator(), time.Now()) })
}

// operator names who runs the command, for the log of changes.
func operator() string {
	name := "user " + strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return cmp.Or(os.Getenv("SUDO_USER"), name)
}

func changeModel(w io.Writer, s registry.Registry, change func(*registry.State) error) error {
	var changed *registry.State
	if err := s.Update(func(state *registry.State) error { changed = state; return change(state) }); err != nil {
		return err
	}
	last := changed.Log[len(changed.Log)-1]
	_, err := fmt.Fprintf(w, "%s serves in place of %s. A running plugin or agent changes over within a second.\n", last.To, last.From)
	if err == nil && changed.Paused && changed.AutoPromote {
		_, err = fmt.Fprintln(w, "Automatic promotion is paused until the next `forewarn model promote`.")
	}
	return err
}

// shownChanges is how much of the log the status holds.
const shownChanges = 20

func (m models) show(w io.Writer, _ []string) error {
	t := newTable(w)
	if m.folder != nil {
		m.folder.show(t)
	}
	if m.state != nil {
		showLearning(t, m.registry, m.state)
	}
	return t.Flush()
}

func showLearning(t table, s registry.Registry, state *registry.State) {
	t.line("Configured\t%s, %s", state.Base.ID, cmp.Or(state.Base.Dir, "the starter"))
	id := state.Serving()
	serving, err := s.Load(state, id, model.Native)
	switch {
	case id == state.Base.ID:
		t.line("Serving\t%s, as configured", id)
	case err != nil:
		t.line("Serving\tthe model before %s, which is damaged; run `forewarn model rollback`: %v", id, err)
	default:
		t.line("Serving\t%s, learned here and kept in %s", id, s.Folder(id))
	}
	if err == nil {
		t.line("Threshold\t%s", thresholdText(serving, state.Given))
	}
	t.line("Learning\t%s", learningMode(state))
	if !state.Checked.IsZero() {
		t.line("Last look\t%s UTC: %s", state.Checked.UTC().Format(time.DateTime), state.Finding)
	} else if state.Enabled {
		t.line("Last look\tnone yet; beside a plugin, run `forewarn learn` from a timer")
	}

	if state.Candidate == "" {
		t.line("Candidate\tnone")
	} else if m, err := s.Load(state, state.Candidate, model.Native); err != nil {
		t.line("Candidate\t%s, which would be refused: %v", state.Candidate, err)
	} else if c := m.Training.Comparison; c != nil {
		t.line("Candidate\t%s waits for `forewarn model promote`", m.ID)
		t.line("\nOn the %d failures from %s, which neither had learned from:\n", c.Failures, periodText(m.Training.HeldOut, c.To))
		t.line("\tCAUGHT\tFALSE ALARMS\tF1")
		t.line("%s\t%d\t%.0f\t%.3f", c.Against, c.Before.Caught, c.Before.False, c.Before.F1)
		t.line("%s\t%d\t%.0f\t%.3f\n", m.ID, c.After.Caught, c.After.False, c.After.F1)
		for _, template := range c.NewPrecursors {
			t.line("New warning: %.100s", printable(template))
		}
	}
	if len(state.Log) > 0 {
		t.line("\nTIME (UTC)\tCHANGE\tFROM\tTO\tBY")
	}
	for _, change := range state.Log[max(len(state.Log)-shownChanges, 0):] {
		t.line("%s\t%s\t%s\t%s\t%s", change.Time.UTC().Format(time.DateTime), change.What, change.From, change.To, change.By)
	}
}

func learningMode(state *registry.State) string {
	switch {
	case !state.Enabled:
		return "off"
	case !state.AutoPromote:
		return "on, with promotion by hand"
	case state.Paused:
		return "on; automatic promotion is paused by a rollback"
	}
	return "on, with automatic promotion"
}
