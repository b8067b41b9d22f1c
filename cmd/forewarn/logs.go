package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"forewarn/internal/base/progress"
	"forewarn/internal/config"
	"forewarn/internal/ingest/logfile"
	"forewarn/parser"
	"forewarn/parser/nodename"
	"forewarn/parser/stamp"
)

const heapSlack = 16 << 20

// logFlags are the flags of every command that reads LOGS.
type logFlags struct {
	config, timezone, isoHeader string
	hostInPath                  string
	catalogs, nodeMaps          []string
	since, until                string
	jobs                        int
}

func (f *logFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "take the site's settings from this YAML `file`")
	flags.StringVar(&f.timezone, "timezone", "", "time `zone` for times that are written without one, such as America/Chicago (default: this host's)")
	flags.StringArrayVar(&f.catalogs, "catalog", nil, "add your own rules about log messages from this YAML `file`; may be repeated")
	flags.StringArrayVar(&f.nodeMaps, "node-map", nil, "`file` that gives the nodes' other names, such as nids and aliases; may be repeated")
	flags.StringVar(&f.isoHeader, "iso-header", "", "read lines that start with an ISO time and a host in this `format`: console or syslog (default: judged by the host's name)")
	flags.StringVar(&f.hostInPath, "host-in-path", "", "take the node's name from each file's path, as the group in this `regexp`, such as 'logs/([^/]+)/'")
	flags.StringVar(&f.since, "since", "", "read lines from this `time` on, such as 2024-03-01 or \"2024-03-01 14:30\"")
	flags.StringVar(&f.until, "until", "", "read lines before this `time`; a date means the start of that day")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "use at most this `number` of cores (default: all)")
}

// logs is the input of one command.
type logs struct {
	config  *config.Config
	parser  parser.Options
	nodes   *nodename.Map
	workers int
	// withLedger is set if the operators' records were given, which are looked up through nodes.
	withLedger bool

	cmd          *cobra.Command
	paths        []string
	indices      []logfile.Index
	since, until stamp.Time
	warnings     []string // those that read has printed
}

// open checks the flags and loads the site's files. modelCatalog holds a model's site rules, and may be nil.
func (f *logFlags) open(cmd *cobra.Command, paths []string, modelCatalog []byte) (*logs, error) {
	if f.jobs < 0 {
		return nil, fmt.Errorf("cannot use --jobs %d: give a number of cores, or 0 for all", f.jobs)
	}
	if f.jobs > 0 && f.jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(f.jobs)
	}
	l := &logs{config: new(config.Config), workers: runtime.GOMAXPROCS(0), cmd: cmd}
	var err error
	if f.config != "" {
		if l.config, err = config.LoadOffline(f.config); err != nil {
			return nil, err
		}
	}
	site := &l.config.Site
	site.Timezone, site.ISOHeader = cmp.Or(f.timezone, site.Timezone), cmp.Or(f.isoHeader, site.ISOHeader)
	site.HostInPath = cmp.Or(f.hostInPath, site.HostInPath)
	site.Catalogs, site.NodeMaps = slices.Concat(site.Catalogs, f.catalogs), slices.Concat(site.NodeMaps, f.nodeMaps)
	if len(paths) == 0 {
		l.parser.Zone, l.nodes, err = site.OpenNames()
	} else {
		l.parser, l.nodes, err = site.Open(modelCatalog)
	}
	if err != nil {
		return nil, err
	}
	if l.since, err = timeFlag("since", f.since, l.parser.Zone); err != nil {
		return nil, err
	}
	if l.until, err = timeFlag("until", f.until, l.parser.Zone); err != nil {
		return nil, err
	}
	if l.since != 0 && l.until != 0 && l.since >= l.until {
		return nil, fmt.Errorf("--since %q is not before --until %q: for one whole day, give the next day as --until", f.since, f.until)
	}
	return l, l.sortOut(paths, f.config)
}

// read passes the records to each, with progress and warnings on standard error.
func (l *logs) read(each func([]parser.Record) error) (logfile.Summary, error) {
	return l.readUntil(l.cmd.Context(), each, func() error { return nil })
}

// readUntil is read for a consumer that has work left when the logs end. An error from finish comes before any other.
func (l *logs) readUntil(ctx context.Context, each func([]parser.Record) error, finish func() error) (logfile.Summary, error) {
	// Blocks of text pass quickly, so a small heap would be collected all the time. These pages are never touched, and
	// cost no memory, but they count toward the size at which the next collection starts.
	defer runtime.KeepAlive(make([]byte, heapSlack))
	stderr := l.cmd.ErrOrStderr()
	bar := progress.New(stderr, "Reading logs")
	defer bar.Finish()
	var warning sync.Mutex
	warn := func(text string) {
		warning.Lock()
		defer warning.Unlock()
		l.warnings = append(l.warnings, text)
		bar.Finish()
		_, _ = fmt.Fprintln(stderr, "warning:", printable(text))
	}
	summary, err := logfile.Read(ctx, l.paths, logfile.Options{
		Parser: l.parser, Since: l.since, Until: l.until, Workers: l.workers,
		Fields: l.config.Fields, Indices: l.indices, Stdin: l.cmd.InOrStdin(), Progress: bar.Set, Warn: warn,
	}, each)
	err = cmp.Or(finish(), err)
	if err == nil && summary.Unparsed > 0 {
		warn(summary.UnparsedWarning())
	}
	if err == nil && summary.Nameless > 0 {
		warn(summary.NamelessWarning())
	}
	return summary, err
}

// needLogs is the argument check of every command that reads LOGS.
func needLogs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no logs were named: run `%s LOGS...` with files, folders, an index's URL, or - for standard input", cmd.CommandPath())
	}
	return nil
}
