// Package steer makes the scheduler choose risky nodes last, by raising their weights, and puts the site's own back.
//
// A site's weight is on disk before it is raised, and each round starts from that record and from what the scheduler says,
// so a crash at any point loses nothing. A weight that is not as it was left here is the site's, and is never written back over.
package steer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/base/disk"
	"forewarn/internal/respond/scheduler"
)

const (
	// A steered node has raise added to the site's weight. So steered nodes keep their order, a person can read the
	// site's weight off the last nine digits, and one agent can tell another's nodes.
	raise   = 3_000_000_000
	maxSite = 999_999_999

	// risky is how many times the average risk a node must have.
	risky = 2
	// A steered node's risk counts for this much more, so that a node at the edge is not moved in and out.
	incumbency = 1.25

	// MaxCandidates is the most that are worth offering.
	MaxCandidates = 5000
)

// Settings say whether to steer, and how much.
type Settings struct {
	Steer        bool     `yaml:"steer"`
	SteerPercent *float64 `yaml:"steer_percent"` // a pointer, because 0 must not turn into the default
}

// Validate checks the settings.
func (s Settings) Validate() error {
	if percent := s.percent(); !(percent >= 0 && percent <= 25) {
		return fmt.Errorf("steer_percent is %v: give a number from 0 to 25", percent)
	}
	return nil
}

func (s Settings) percent() float64 { return *cmp.Or(s.SteerPercent, new(2.0)) }

// Candidate is a node that may be steered.
type Candidate struct {
	Names []string
	Times float64 // its risk, over the machine's average
}

// MayBeRisky reports whether a node with this many times the average risk is worth offering.
func MayBeRisky(times float64) bool { return times*incumbency >= risky }

// Steerer serves one goroutine at a time.
type Steerer struct {
	Settings  Settings
	DryRun    bool
	Scheduler scheduler.Weigher
	StateDir  string
	Log       *slog.Logger

	rehearsed []string // the nodes of the last dry run
}

// siteWeights are those of the steered nodes, by the scheduler's names.
type siteWeights map[string]uint32

func recordIn(stateDir string) disk.Record[siteWeights] {
	return disk.Record[siteWeights]{Path: filepath.Join(stateDir, "weights.json"), Format: 1}
}

// Raised returns the nodes whose weights are still to be put back, as the scheduler names them.
func Raised(stateDir string) ([]string, error) {
	record, err := recordIn(stateDir).Load()
	if err != nil {
		return nil, fmt.Errorf("%w; \"scontrol reconfigure\" puts the site's weights back", err)
	}
	return slices.Sorted(maps.Keys(record)), nil
}

// recall rebuilds a damaged record from the raised weights, which hold the site's own.
func (s *Steerer) recall(file disk.Record[siteWeights], weights *scheduler.Weights) (siteWeights, error) {
	record, err := file.Recover()
	if !errors.Is(err, disk.ErrDamaged) {
		return record, err
	}
	record = siteWeights{}
	for name, weight := range weights.Of {
		if weight >= raise && weight <= raise+maxSite {
			record[name] = weight - raise
		}
	}
	s.Log.Error("the record of steered nodes is damaged, so every raised weight is taken for ours", "nodes", len(record), "error", err)
	return record, file.Save(record)
}

// Steer raises the weights of the riskiest candidates, and puts back all others. With no candidates it puts back every one.
// It returns the first name of each candidate that stands steered.
func (s *Steerer) Steer(ctx context.Context, candidates []Candidate) (steered []string, err error) {
	if !s.Settings.Steer {
		candidates = nil
	}
	if raised, err := Raised(s.StateDir); !errors.Is(err, disk.ErrDamaged) && (err != nil || len(raised)+len(candidates) == 0) {
		return nil, err
	}
	file := recordIn(s.StateDir)
	lock := flock.New(file.Path + ".lock") // against `forewarn restore-weights`
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %q: %w", lock.Path(), err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	weights, err := s.Scheduler.Weights(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := s.recall(file, weights)
	if err != nil {
		return nil, err
	}
	record := s.stillRaised(stored, weights)
	chosen := s.choose(candidates, record, weights)
	if s.DryRun {
		s.rehearse(chosen)
		chosen = nil
	}

	raises, returns := moves{}, moves{}
	for node := range weights.Cluster.Nodes() {
		name := node.Name()
		site, raised := record[name]
		if _, wanted := chosen[name]; wanted && !raised {
			record[name] = weights.Of[name]
			raises[record[name]+raise] = append(raises[record[name]+raise], node)
		} else if raised && !wanted {
			returns[site] = append(returns[site], node)
		}
	}
	save := func() error {
		if maps.Equal(record, stored) {
			return nil
		}
		stored = maps.Clone(record)
		return file.Save(record)
	}
	// Weights go back first: that needs no room on the disk, and keeps the count under the cap throughout.
	if err := s.move(ctx, returns, "put back the site's weight", func(name string) { delete(record, name) }); err != nil {
		return nil, err
	}
	if err := save(); err != nil {
		return nil, fmt.Errorf("cannot record the site's weights, so none is raised: %w", err)
	}
	if err := s.move(ctx, raises, "raised the weight of risky nodes", func(string) {}); err != nil {
		return nil, err
	}
	return slices.Collect(maps.Values(chosen)), nil
}

// stillRaised leaves out the nodes whose weights the site or a reconfiguration has set since. It keeps those that are not listed now.
func (s *Steerer) stillRaised(stored siteWeights, weights *scheduler.Weights) siteWeights {
	record := siteWeights{}
	for name, site := range stored {
		if now, listed := weights.Of[name]; !listed || now == site+raise {
			record[name] = site
		} else if now != site {
			s.Log.Info("a steered node's weight was changed, and is taken for the site's own", "node", name, "was", site, "now", now)
		}
	}
	return record
}

// choose maps the scheduler's name of each node to steer to the candidate's.
func (s *Steerer) choose(candidates []Candidate, record siteWeights, weights *scheduler.Weights) map[string]string {
	room := int(math.Ceil(float64(len(weights.Of)) * s.Settings.percent() / 100))
	for name, weight := range weights.Of {
		if _, ours := record[name]; !ours && weight >= raise && weight <= raise+maxSite {
			room-- // another agent's
		}
	}
	type contender struct {
		node, candidate string
		times           float64
	}
	var contenders []contender
	for _, c := range candidates {
		node, listed := weights.Cluster.Find(c.Names)
		_, ours := record[node.Name()]
		if ours {
			c.Times *= incumbency
		}
		if listed && c.Times >= risky && (ours || weights.Of[node.Name()] <= maxSite) {
			contenders = append(contenders, contender{node.Name(), c.Names[0], c.Times})
		}
	}
	slices.SortStableFunc(contenders, func(a, b contender) int { return cmp.Compare(b.times, a.times) })
	chosen := map[string]string{}
	for _, c := range contenders[:min(len(contenders), max(room, 0))] {
		chosen[c.node] = c.candidate
	}
	return chosen
}

func (s *Steerer) rehearse(chosen map[string]string) {
	if nodes := slices.Sorted(maps.Keys(chosen)); !slices.Equal(nodes, s.rehearsed) {
		s.rehearsed = nodes
		s.Log.Warn("dry run: would raise the weights of risky nodes", "nodes", nodes)
	}
}

// moves holds nodes by the weight that they are to get.
type moves map[uint32][]scheduler.Node

func (s *Steerer) move(ctx context.Context, all moves, what string, moved func(name string)) error {
	const perCommand = 500 // keeps an argument far below the kernel's limit
	for weight, alike := range all {
		for nodes := range slices.Chunk(alike, perCommand) {
			if err := s.Scheduler.SetWeight(ctx, nodes, weight); err != nil {
				return err
			}
			names := make([]string, len(nodes))
			for i, node := range nodes {
				names[i] = node.Name()
				moved(node.Name())
			}
			s.Log.Info(what, "nodes", names, "weight", weight)
		}
	}
	return nil
}
