package postmortem

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

// The wording of Slurm, PBS, ALPS and the kernel. The first group is always the job's or the application's id.
var (
	slurmPlaced = regexp.MustCompile(`(?:Allocate|_slurm_rpc_allocate_resources:?|Started) Job(?:Id|ID)=([\d_+]+)\S* (?:NodeList=|in \S+ on |on )(\S+)`)
	slurmEnded  = regexp.MustCompile(`(?:job_complete: |Time limit exhausted for )Job(?:Id|ID)=([\d_+]+)`)
	slurmLost   = regexp.MustCompile(`(?:Killing|requeue job) (?:JobId=|job_id )?([\d_+]+)\S* (?:on failed|on DOWN|due to failure of) node (\S+)`)
	slurmArray  = regexp.MustCompile(`Job(?:Id|ID)=[\d_+]+\((\d+)\)`)
	slurmdBegan = regexp.MustCompile(`^(?:Launching batch job (\d+) for UID |launch task (?:StepId=)?(\d+)\S* (?:\S+ )?request from (?:UID:)?)(\d+)`)
	pbsPlaced   = regexp.MustCompile(`Job;([^;]+);Job Run at request of \S+ on (?:exec_vnode|hosts) (\S+)`)
	pbsBegan    = regexp.MustCompile(`Job;([^;]+);(?:Started, pid|JOIN_JOB as node)`)
	pbsEnded    = regexp.MustCompile(`Job;([^;]+);(?:Exit_status=|Obit sent|Obit received|DELETE_JOB)`)
	alpsPlaced  = regexp.MustCompile(`apid=(\d+), Starting, user=(\d+), batch_id=([^,]+),.* node_list=([\d,-]+)`)
	alpsEnded   = regexp.MustCompile(`apid=(\d+), Finishing`)
	alpsNamed   = regexp.MustCompile(`(?:\) apid |APID:)([1-9]\d*)`)
	cgroupNamed = regexp.MustCompile(`/job_(\d+)`)
)

// job is one run of a job on the node.
type job struct {
	id, number string // Slurm's controller calls a task of an array 12_3, and the node calls it by a number of its own
	detail     string
	source     string
	start, end stamp.Time // zero where no line shows it
	lost       bool       // the scheduler ended it because the node failed
	local      bool       // only the node's own slurmd told of it
	cut        bool       // the node has booted since, so no later step is of this run
}

// jobLog collects the node's jobs from what the schedulers log.
type jobLog struct {
	who   *identity
	runs  []*job
	open  map[string]*job
	steps int   // that slurmd has launched, less those that are done
	named []job // that the node's lines only mention, each at its start
}

// read takes a line, which may be the node's own or about it.
func (j *jobLog) read(r *parser.Record, own, about bool) {
	if r.Origin == parser.User {
		return
	}
	switch {
	case r.Format == parser.Slurm || strings.HasPrefix(r.App, "slurm"):
		if own {
			j.readSlurmd(r)
		}
		if r.Format == parser.Slurm || r.App == "slurmctld" {
			j.readSlurmctld(r)
		}
	case r.Format == parser.PBS || strings.HasPrefix(r.App, "pbs_") || strings.HasPrefix(r.App, "Server@") || r.App == "PBS_Server":
		j.readPBS(r, own)
	case r.App == "aprun" || r.App == "apsys":
		j.readALPS(r)
	case own || about:
		j.readMention(r)
	}
}

func (j *jobLog) begin(id, source string, at stamp.Time) *job {
	if j.open[id] == nil {
		if j.open == nil {
			j.open = map[string]*job{}
		}
		run := &job{id: strings.Clone(id), source: source, start: at}
		j.open[run.id], j.runs = run, append(j.runs, run)
	}
	return j.open[id]
}

// place begins a new run, since a requeued job keeps its id.
func (j *jobLog) place(id, source string, at stamp.Time, here bool) *job {
	if run := j.open[id]; run != nil && at.Sub(run.start) > together {
		j.finish(id, at)
	}
	if !here {
		return new(job)
	}
	return j.begin(id, source, at)
}

func (j *jobLog) finish(id string, at stamp.Time) {
	if run := j.open[id]; run != nil {
		run.end = at
		delete(j.open, run.id)
		delete(j.open, run.number)
	}
}

// boot leaves the node's jobs open, since the controller may yet say what became of them.
func (j *jobLog) boot() {
	j.steps = 0
	for _, run := range j.open {
		run.cut = true
	}
}

func (j *jobLog) readSlurmctld(r *parser.Record) {
	if m := slurmPlaced.FindStringSubmatch(r.Message); m != nil {
		hosts, _ := nodename.ExpandHostList(m[2]) // a list that cannot be read places nothing
		here := slices.ContainsFunc(hosts, j.who.is)
		run := j.place(m[1], "slurmctld", r.Time, here)
		run.local, run.detail = false, "on "+plural(len(hosts), "node")
		if task := slurmArray.FindStringSubmatch(r.Message); task != nil && here {
			run.number = strings.Clone(task[1])
			j.open[run.number] = run
		}
	} else if m := slurmEnded.FindStringSubmatch(r.Message); m != nil {
		j.finish(m[1], r.Time)
	} else if m := slurmLost.FindStringSubmatch(r.Message); m != nil {
		if j.who.is(m[2]) {
			j.begin(m[1], "slurmctld", 0).lost = true
		}
		j.finish(m[1], r.Time)
	}
}

// readSlurmd counts steps, because in syslog "done with job" does not say which is done.
func (j *jobLog) readSlurmd(r *parser.Record) {
	if m := slurmdBegan.FindStringSubmatch(r.Message); m != nil {
		j.steps++
		if id := m[1] + m[2]; j.open[id] == nil || j.open[id].cut {
			delete(j.open, id)
			run := j.begin(id, "slurmd", r.Time)
			run.local, run.detail = true, "of user "+m[3]
		}
		return
	}
	step, done := strings.CutSuffix(r.Message, "done with job")
	if !done {
		return
	}
	if id, name, _ := strings.Cut(strings.Trim(step, "[] "), "."); name == "batch" || name == "extern" {
		j.finish(id, r.Time)
	}
	if j.steps = max(0, j.steps-1); j.steps == 0 {
		for id, run := range j.open {
			if run.local && !run.cut {
				j.finish(id, r.Time)
			}
		}
	}
}

func (j *jobLog) readPBS(r *parser.Record, own bool) {
	if m := pbsPlaced.FindStringSubmatch(r.Message); m != nil {
		j.place(m[1], "the PBS server", r.Time, slices.ContainsFunc(strings.Split(m[2], "+"), func(chunk string) bool {
			vnode, _, _ := strings.Cut(strings.Trim(chunk, "()"), ":")
			host, _, _ := strings.Cut(vnode, "[")
			return j.who.is(host)
		}))
	} else if m := pbsBegan.FindStringSubmatch(r.Message); m != nil && own {
		j.begin(m[1], "pbs_mom", r.Time)
	} else if m := pbsEnded.FindStringSubmatch(r.Message); m != nil {
		j.finish(m[1], r.Time)
	}
}

func (j *jobLog) readALPS(r *parser.Record) {
	if m := alpsPlaced.FindStringSubmatch(r.Message); m != nil && holdsNID(m[4], j.who.nid) {
		j.begin("apid "+m[1], "aprun", r.Time).detail = "of batch job " + m[3] + " and user " + m[2]
	} else if m := alpsEnded.FindStringSubmatch(r.Message); m != nil {
		j.finish("apid "+m[1], r.Time)
	}
}

// holdsNID reads a list such as 2258-2259,2263.
func holdsNID(list string, nid int) bool {
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(part, "-")
		low, err := strconv.Atoi(from)
		high, _ := strconv.Atoi(to)
		if err == nil && (nid == low || isRange && low < nid && nid <= high) {
			return true
		}
	}
	return false
}

func (j *jobLog) readMention(r *parser.Record) {
	var id string
	if m := alpsNamed.FindStringSubmatch(r.Message); m != nil {
		id = "apid " + m[1]
	} else if m := cgroupNamed.FindStringSubmatch(r.Message); m != nil {
		id = strings.Clone(m[1])
	}
	if n := len(j.named); id != "" && (n == 0 || j.named[n-1].id != id || r.Time.Sub(j.named[n-1].start) > together) {
		j.named = append(j.named, job{id: id, start: r.Time})
	}
}
