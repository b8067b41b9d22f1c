// Package backlog makes a plugin's default state folder follow its output when file, index or config changes.
//
// The folder is named after those keys, so it is renamed. That happens only where the folder and the output can belong
// to nothing but each other. Any other folder that holds a backlog is reported, and stays as it is.
package backlog

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"forewarn/internal/base/disk"
	"forewarn/internal/config"
	"forewarn/internal/config/fluentbit"
)

// Plan is what the next start of a Fluent Bit does to the default folders.
type Plan struct {
	Moves    map[string]string // from an old folder to the new
	Stranded []string          // folders with a backlog that no output takes up

	owners map[string]owner // by folder, of the outputs that have a default one
	left   map[string]owner // folders of this Fluent Bit that no output takes up
}

// Advice says what is at stake in a stranded folder, and the cure.
func Advice(folder string) string {
	return fmt.Sprintf("the state folder %q may hold undelivered logs, and no output is known to be its own, as after a change of "+
		"file, index, config or state_dir: set state_dir to it in the output that should deliver them, or delete it to give them up", folder)
}

// Survey changes nothing. It fails if an output's settings do, since that output's folder is then unknown.
func Survey(p fluentbit.Process) (Plan, error) {
	plan := Plan{Moves: map[string]string{}, owners: map[string]owner{}, left: map[string]owner{}}
	root := config.StateRoot()
	var used []os.FileInfo
	var homeless []string
	for _, output := range p.Plugins {
		cfg, err := config.FromPlugin(output.Key)
		if err != nil {
			return Plan{}, err
		}
		info, err := os.Stat(cfg.StateDir)
		if err == nil {
			used = append(used, info)
		}
		if isDefault(root, cfg.StateDir) {
			if plan.owners[cfg.StateDir] = ownerOf(p, output); errors.Is(err, os.ErrNotExist) {
				homeless = append(homeless, cfg.StateDir)
			}
		}
	}

	spare, unowned := map[string]*owner{}, 0
	entries, _ := os.ReadDir(root) // there is none before the first start
	for _, entry := range entries {
		folder := filepath.Join(root, entry.Name())
		info, err := os.Stat(folder)
		if err != nil || !isDefault(root, folder) {
			continue
		}
		was, _ := ownerFile(folder).Load() // a damaged record names no owner
		if was == nil {
			unowned++
		}
		if !slices.ContainsFunc(used, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			spare[folder] = was
		}
	}
	plan.pair(spare, homeless, func(old, now string) bool {
		if was := spare[old]; was != nil {
			return was.isIn(p) && !was.Left && was.mayBe(plan.owners[now])
		}
		return unowned == 1 && len(p.Plugins) == 1 && startedTogether(old, p)
	})
	plan.leave(spare, p)
	return plan, nil
}

func isDefault(root, folder string) bool {
	hash, found := strings.CutPrefix(folder, filepath.Join(root, "plugin-"))
	return found && len(hash) == 8 && strings.Trim(hash, "0123456789abcdef") == ""
}

// pair moves a folder that fits one output, which no other folder fits.
func (plan *Plan) pair(spare map[string]*owner, homeless []string, fits func(old, now string) bool) {
	heirs, claims := map[string][]string{}, map[string]int{}
	for old := range spare {
		for _, now := range homeless {
			if fits(old, now) {
				heirs[old] = append(heirs[old], now)
				claims[now]++
			}
		}
	}
	for old, fitting := range heirs {
		if len(fitting) == 1 && claims[fitting[0]] == 1 {
			plan.Moves[old] = fitting[0]
		}
	}
}

// leave says nothing of a folder that is in use, or whose owner is in another file that still exists.
func (plan *Plan) leave(spare map[string]*owner, p fluentbit.Process) {
	for _, folder := range slices.Sorted(maps.Keys(spare)) {
		was := spare[folder]
		if plan.Moves[folder] != "" || inUse(folder) {
			continue
		}
		if was.isIn(p) {
			plan.left[folder] = *was
		}
		if holdsBacklog(folder) && !was.isElsewhere(p) {
			plan.Stranded = append(plan.Stranded, folder)
		}
	}
}

// Follow is for a Fluent Bit that is about to start its outputs. It returns the folders that it has renamed.
func Follow(args []string, log *slog.Logger) (moved map[string]string) {
	p, err := fluentbit.Describe(args)
	if err != nil {
		return nil // the check of its settings says so
	}
	plan, err := Survey(p)
	if err != nil {
		return nil // and so does the output's start
	}
	for old, now := range plan.Moves {
		if err := whileUnused(old, func() error { return os.Rename(old, now) }); err != nil {
			delete(plan.Moves, old)
			log.Error(Advice(old), "error", err)
			continue
		}
		log.Info("the output's keys have changed, so its state folder has a new name", "from", old, "to", now)
		if err := disk.SyncFolder(filepath.Dir(now)); err != nil {
			log.Warn("cannot sync the renamed state folder", "error", err)
		}
	}
	for _, folder := range plan.Stranded {
		log.Error(Advice(folder))
	}
	for folder, was := range plan.left { // so that it does not go to an output that is added later
		was.Left = true
		plan.owners[folder] = was
	}
	for folder, o := range plan.owners {
		if inUse(folder) { // by another Fluent Bit with the same keys, so this one will not start
			continue
		}
		if err := errors.Join(os.MkdirAll(folder, disk.FolderMode), ownerFile(folder).Save(&o)); err != nil {
			log.Warn("cannot note whose the state folder is, so it may not follow a change of file, index or config", "error", err)
		}
	}
	return plan.Moves
}
