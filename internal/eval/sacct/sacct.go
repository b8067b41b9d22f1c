// Package sacct reads the jobs in saved output of Slurm's sacct: its table, or what --parsable and --parsable2 print.
package sacct

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"forewarn/internal/base/dates"
	"forewarn/internal/base/textfile"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// Command prints what Read needs.
const Command = "sacct --allusers --allocations --duplicates --parsable2 --starttime FROM --endtime TO --format JobID,Start,End,State,NodeList"

// Running is the End of a job that had not ended.
const Running stamp.Time = math.MaxInt64 / 2

// Job is one run of a job. A requeued job has several.
type Job struct {
	ID         string
	Start, End stamp.Time
	Failed     bool   // Slurm says that it or one of its nodes failed
	NodeList   string // valid
	Nodes      int
}

// Read returns the jobs that ran, each once, however the files overlap. Their times are in zone.
func Read(paths []string, zone *time.Location) ([]Job, error) {
	var jobs []Job
	for _, path := range paths {
		more, err := readFile(path, zone)
		if err != nil {
			return nil, fmt.Errorf("%w\nSave the jobs, in several files if they are many, with: %s", err, Command)
		}
		jobs = append(jobs, more...)
	}
	// A later file may know the end of a job that an earlier one saw running.
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID), cmp.Compare(a.NodeList, b.NodeList), cmp.Compare(a.End, b.End))
	})
	return slices.CompactFunc(jobs, func(a, b Job) bool { return a.ID == b.ID && a.Start == b.Start && a.NodeList == b.NodeList }), nil
}

func readFile(path string, zone *time.Location) (jobs []Job, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	lines, times := strings.Split(text, "\n"), dates.NewReader(zone)
	var form *layout
	for i, line := range lines {
		if header := layoutOf(line, lines[min(i+1, len(lines)-1)]); header != nil {
			if form = header; form.lacks() != "" {
				return nil, fmt.Errorf("%s:%d: there is no column %s", path, i+1, form.lacks())
			}
			continue
		}
		if form == nil || isFiller(line) {
			continue
		}
		cells, err := form.split(line)
		var job *Job
		if err == nil {
			job, err = jobOf(cells, &times)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		if job != nil {
			jobs = append(jobs, *job)
		}
	}
	switch {
	case form == nil:
		return nil, fmt.Errorf("cannot read %q: no line names the columns, as sacct does without --noheader", path)
	case len(jobs) == 0:
		return nil, fmt.Errorf("%q holds no job that ran", path)
	}
	return jobs, nil
}

// jobOf returns nil for a step, and for a job that never started.
func jobOf(cells row, times *dates.Reader) (*Job, error) {
	job := &Job{ID: cmp.Or(cells.get("jobid"), cells.get("jobidraw")), NodeList: cells.get("nodelist"), End: Running}
	start, end := cells.get("start"), cells.get("end")
	switch {
	case strings.Contains(job.ID, ".") || isNever(start) || strings.HasPrefix(strings.ToLower(job.NodeList), "none"):
		return nil, nil
	case strings.HasSuffix(job.NodeList, "+"):
		return nil, fmt.Errorf("sacct cut the node list %q short; widen it, as in NodeList%%2000, or use --parsable2", job.NodeList)
	case strings.HasSuffix(job.ID, "+"):
		return nil, fmt.Errorf("sacct cut the id %q short, so it may be a job or a step; widen it, as in JobID%%30, or use --parsable2", job.ID)
	case job.ID == "" || job.NodeList == "":
		return nil, errors.New("the job has no id or no nodes")
	}
	hosts, err := nodename.ExpandHostList(job.NodeList)
	if err != nil {
		return nil, err
	}
	if job.Start, err = timeOf(start, times); err != nil {
		return nil, err
	}
	switch {
	case !cells.has("end"):
		job.End, err = after(job.Start, cells.get("elapsed"))
	case !isNever(end):
		job.End, err = timeOf(end, times)
	}
	state := strings.ToUpper(cells.get("state"))
	job.Nodes, job.Failed = len(hosts), state == "NODE_FAIL" || state == "FAILED"
	return job, err
}

func isNever(cell string) bool {
	return strings.EqualFold(cell, "unknown") || strings.EqualFold(cell, "none")
}

func timeOf(cell string, times *dates.Reader) (stamp.Time, error) {
	at, wholeDay, err := times.Read(cell)
	if err == nil && wholeDay {
		err = fmt.Errorf("the time %q gives only the day; unset SLURM_TIME_FORMAT", cell)
	}
	return stamp.Of(at), err
}

var elapsedForm = regexp.MustCompile(`^(?:(?:(\d{1,4})-)?(\d\d?):)?(\d\d):(\d\d)$`)

func after(start stamp.Time, elapsed string) (stamp.Time, error) {
	parts := elapsedForm.FindStringSubmatch(elapsed)
	if parts == nil {
		return 0, fmt.Errorf("cannot read the elapsed time %q: sacct writes it like 1-02:30:00", elapsed)
	}
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		count, _ := strconv.Atoi(parts[i+1]) // an absent part is zero
		start = start.Add(time.Duration(count) * unit)
	}
	return start, nil
}
