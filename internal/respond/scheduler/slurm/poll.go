package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"forewarn/internal/pipeline/alert"
	"forewarn/internal/respond/scheduler"
	"forewarn/parser/nodename"
)

// Poll asks for no job name or comment, which any user could fill with separators.
func (c Client) Poll(ctx context.Context, now time.Time) (*scheduler.Cluster, error) {
	has, err := c.rights(ctx)
	if err != nil {
		return nil, err
	}
	cluster := scheduler.NewCluster(now)
	cluster.Hidden = has.blindness()
	var inMaintenance []string
	node := func(c *scheduler.Cluster, line string) error {
		if name, state := readNode(c, line); has.hides("reservations") && showsMaintenance(state) {
			inMaintenance = append(inMaintenance, name)
		}
		return nil
	}
	for _, query := range []struct {
		command []string
		read    func(c *scheduler.Cluster, line string) error
	}{
		{[]string{"sinfo", "--all", "--local", "--Node", "--noheader", fmt.Sprintf("--format=%%N %%n %%o|%%T|%%%dE", len(scheduler.ReasonPrefix))}, node},
		{[]string{"squeue", "--all", "--local", "--noheader", "--states=RUNNING", "--format=%i|%u|%N"}, readJob},
		{[]string{"scontrol", "--oneliner", "show", "reservation"}, readReservation},
	} {
		output, err := c.run(ctx, query.command[0], query.command[1:]...)
		if err != nil {
			return nil, has.explain(err)
		}
		for line := range strings.Lines(output) {
			if err := query.read(cluster, strings.TrimSpace(line)); err != nil {
				return nil, fmt.Errorf("cannot read %s's line %.200q: %w", query.command[0], line, err)
			}
		}
	}
	if nodes, _ := cluster.Size(); nodes == 0 {
		return nil, has.explain(errors.New("sinfo lists no nodes"))
	}
	cluster.SeeMaintenance(inMaintenance)
	return cluster, nil
}

// readNode passes over what is not a node: a reason may hold a newline.
func readNode(c *scheduler.Cluster, line string) (name, state string) {
	fields := strings.SplitN(line, "|", 3)
	names := strings.Fields(strings.Clone(fields[0])) // NodeName, NodeHostName and NodeAddr
	if len(fields) < 3 || len(names) == 0 || !scheduler.IsOneNode(names[0]) {
		return "", ""
	}
	c.Pairs.Add(names)
	c.AddNode(names[0], stateOf(fields[1], fields[2]), fields[2] == scheduler.ReasonPrefix) // once for each partition
	return names[0], fields[1]
}

// showsMaintenance knows both forms: an idle node is "maint", and any other has $ after its state.
func showsMaintenance(state string) bool {
	return strings.HasPrefix(state, "maint") || strings.Contains(state, "$")
}

func stateOf(state, reason string) scheduler.State {
	// These suffixes tell of power saving, of plans, and of a node that does not answer.
	switch state = strings.TrimRight(state, "*~#!%+-"); {
	case strings.HasPrefix(state, "drain") || strings.HasPrefix(state, "fail"):
		return scheduler.Drained
	case strings.HasPrefix(state, "down") || reason != "none":
		return scheduler.Down
	case slices.Contains([]string{"idle", "allocated", "mixed", "completing", "reserved", "planned"}, state):
		return scheduler.InService
	}
	return scheduler.Unsettled
}

// readJob takes the long form of an id: one task of an array shares its plain number with the whole array.
func readJob(c *scheduler.Cluster, line string) error {
	fields := strings.Split(line, "|")
	if len(fields) != 3 {
		return errors.New("it does not have the three fields that were asked for")
	}
	if fields[0] == "" || strings.Trim(fields[0], "0123456789_+") != "" {
		return errors.New("it does not begin with the id of one job")
	}
	names, err := nodename.ExpandHostList(fields[2])
	if err != nil {
		return err
	}
	c.AddJob(alert.Job{ID: strings.Clone(fields[0]), User: strings.Clone(fields[1]), Nodes: len(names)}, names)
	return nil
}

// readReservation takes only those with the MAINT flag.
func readReservation(c *scheduler.Cluster, line string) error {
	values := map[string]string{}
	for field := range strings.FieldsSeq(line) {
		// The first of a key counts: a comment comes last, and may hold anything.
		if key, value, _ := strings.Cut(field, "="); values[key] == "" {
			values[key] = value
		}
	}
	flags := strings.Split(values["Flags"], ",")
	if !slices.Contains(flags, "MAINT") || values["Nodes"] == "" || values["Nodes"] == "(null)" {
		return nil
	}
	start, startErr := strconv.ParseInt(values["StartTime"], 10, 64)
	end, endErr := strconv.ParseInt(values["EndTime"], 10, 64)
	count, _ := strconv.Atoi(values["NodeCnt"])
	machine, _ := c.Size()
	return errors.Join(startErr, endErr, c.Reserve(scheduler.Reservation{
		Name: strings.Clone(values["ReservationName"]), Start: time.Unix(start, 0).UTC(), End: time.Unix(end, 0).UTC(),
		Nodes: strings.Clone(values["Nodes"]), Whole: count >= machine,
	}))
}
