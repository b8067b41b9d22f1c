package slurm

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"forewarn/internal/respond/scheduler"
)

// Weights asks scontrol, because sinfo cuts a weight to seven digits.
func (c Client) Weights(ctx context.Context) (*scheduler.Weights, error) {
	output, err := c.run(ctx, "scontrol", "--all", "--local", "--oneliner", "show", "node")
	if err != nil {
		return nil, err
	}
	weights := &scheduler.Weights{Cluster: scheduler.NewCluster(time.Time{}), Of: map[string]uint32{}}
	for line := range strings.Lines(output) {
		rest, isNode := strings.CutPrefix(line, "NodeName=")
		name, rest, _ := strings.Cut(rest, " ")
		if _, listed := weights.Of[name]; listed || !isNode || !scheduler.IsOneNode(name) {
			continue // a reason may hold a newline
		}
		_, rest, _ = strings.Cut(rest, " Weight=")
		number, _, _ := strings.Cut(rest, " ")
		weight, err := strconv.ParseUint(number, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("cannot read scontrol's line %.200q: it gives no weight", line)
		}
		name = strings.Clone(name)
		weights.Cluster.AddNode(name, scheduler.Unsettled, false)
		weights.Of[name] = uint32(weight)
	}
	if len(weights.Of) == 0 {
		return nil, errors.New("scontrol lists no nodes: check that this user may see them, under PrivateData in slurm.conf")
	}
	return weights, nil
}

// SetWeight lasts until slurmctld reads slurm.conf again.
func (c Client) SetWeight(ctx context.Context, nodes []scheduler.Node, weight uint32) error {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name()
	}
	_, err := c.run(ctx, "scontrol", "update", "NodeName="+strings.Join(names, ","), fmt.Sprintf("Weight=%d", weight))
	return err
}
