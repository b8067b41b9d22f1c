package fluentbit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	soundTail     = "    Path_Key path\n    Offset_Key offset\n    Read_from_Head On\n    Ignore_Older 2d\n    Skip_Long_Lines On\n    Refresh_Interval 5\n"
	soundYAMLTail = "path_key: path, offset_key: offset, read_from_head: on, ignore_older: 2d, skip_long_lines: on, refresh_interval: 5"

	soundClassic = `[SERVICE]
    storage.path /var/lib/fluent-bit
    Flush 0.2
[INPUT]
    Name tail
    Tag  cray.*
    Path /log/p0-[0-9]*/console-*
    DB   console.db
    storage.type filesystem
` + soundTail + `[INPUT]
    Name cpu
    Tag  metrics.cpu
[OUTPUT]
    Name  forewarn
    Match cray.*
    State_Dir /var/lib/forewarn
    Retry_Limit no_limits
`
	soundYAML = `service:
  {storage.path: /var/lib/fluent-bit, flush: 0.2}
pipeline:
  inputs:
    - {name: tail, path: /log/messages, db: messages.db, storage.type: filesystem, ` + soundYAMLTail + `}
  outputs:
    - name: forewarn
      match: "*"
      stateDir: "/var/lib/forewarn" # quotes and comments are fine here
      retry_limit: no_limits
`
)

// lint writes pairs of name and text, and lints the first.
func lint(t *testing.T, files ...string) ([]Finding, error) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := os.MkdirAll(filepath.Dir(files[i]), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Lint(files[0])
}

// expect takes each finding as its start, "...", and a later part.
func expect(t *testing.T, got []Finding, err error, want ...string) {
	t.Helper()
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %v, %v; want %q", got, err, want)
	}
	for i, finding := range got {
		start, part, _ := strings.Cut(want[i], "...")
		if !strings.HasPrefix(finding.String(), start) || !strings.Contains(finding.Message, part) {
			t.Errorf("got %s; want %s", finding, want[i])
		}
	}
}

func TestClassic(t *testing.T) {
	with := func(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(soundClassic) }
	const reload = "[SERVICE]\n    Hot_Reload On\n"
	const second = "[OUTPUT]\n    Name forewarn\n    Match cray.other\n    Retry_Limit False\n"
	const tailCurrent = "[INPUT]\n    Name tail\n    Path /log/p0-current/console-*\n    DB d\n    storage.type filesystem\n" + soundTail
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"sound":            {soundClassic, nil},
		"from Windows":     {"\ufeff" + with("\n", "\r\n"), nil},
		"mistyped key":     {with("State_Dir", "statedir"), []string{"f.conf:22: error...write state_dir"}},
		"mistyped core":    {soundClassic + "    Worker 1\n", []string{"f.conf:24: error...write workers"}},
		"unknown key":      {soundClassic + "    Logstash_Format on\n", []string{"f.conf:24: error...its keys are"}},
		"mistyped name":    {with("Name  forewarn", "Name forwarn"), []string{"f.conf:20: error...no output \"forwarn\""}},
		"no output":        {with("Name  forewarn", "Name stdout"), []string{"f.conf:1: warning...no output leads"}},
		"swallowed":        {soundClassic + "    Host a\n    tls.verify on\n", []string{"f.conf:24: error...under url", "f.conf:25: error...https"}},
		"repeated":         {soundClassic + "    url a\n    URL b\n", []string{"f.conf:25: error...line 24"}},
		"quotes":           {soundClassic + "    Alias 'a'\n    index \"logs\"\n", []string{"f.conf:24: error...quotes", "f.conf:25: warning...quotes"}},
		"comment":          {with("no_limits", "no_limits  # for ever"), []string{"f.conf:23: error...comment"}},
		"hash in a value":  {soundClassic + "    file /a#b\n", nil},
		"daemon":           {soundClassic + "[SERVICE]\n    Daemon On\n", []string{"f.conf:25: error...hangs"}},
		"reload, workers":  {soundClassic + "    Workers 1\n" + reload, []string{"f.conf:23: warning...SIGTERM", "f.conf:24: warning...crashes"}},
		"one worker":       {soundClassic + "    Workers 1\n", nil},
		"several workers":  {soundClassic + "    Workers 4\n", []string{"f.conf:24: warning...out of order"}},
		"default retries":  {with("    Retry_Limit no_limits\n", ""), []string{"f.conf:19: warning...no_limits"}},
		"limited retries":  {with("no_limits", "5"), []string{"f.conf:23: warning...no_limits"}},
		"memory":           {with("filesystem", "memory"), []string{"f.conf:9: warning...in memory"}},
		"no storage path":  {with("storage.path", "log_file"), []string{"f.conf:9: warning...storage.path"}},
		"inherited":        {with("    storage.type filesystem\n", "") + "[SERVICE]\n    storage.type filesystem\n    storage.inherit on\n", nil},
		"other input fed":  {with("Match cray.*", "Match *"), []string{"f.conf:16: warning...in memory"}},
		"nothing matches":  {with("Match cray.*", "Match hpc.*"), []string{"f.conf:21: warning...no lines"}},
		"no match":         {with("    Match cray.*\n", ""), []string{"f.conf:16: warning...in memory", "f.conf:19: warning...no Match"}},
		"default tag":      {with("    Tag  cray.*\n", ""), []string{"f.conf:20: warning...no lines"}},
		"default matches":  {with("    Tag  cray.*\n", "", "Match cray.*", "Match tail.0"), nil},
		"senders' tags":    {with("    Tag  cray.*\n", "", "Name tail", "Name forward"), nil},
		"no DB":            {with("DB ", "Key"), []string{"f.conf:4: warning...DB"}},
		"link and target":  {soundClassic + tailCurrent, []string{"f.conf:26: warning...p0-current"}},
		"glob with link":   {with("[0-9]", ""), nil},
		"link in the list": {with("Path ", "Path /log/p0-current/console-*, "), []string{"f.conf:7: warning...p0-current"}},
		"link excluded":    {soundClassic + strings.Replace(tailCurrent, "current", "*", 1) + "    Exclude_Path *p0-current*\n", nil},
		"link, other logs": {with("console-*", "messages-*") + tailCurrent, nil},
		"shared state":     {with("Match cray.*", "Match cray.mine") + second + "    state_dir /var/lib/forewarn/\n", []string{"f.conf:28: error...f.conf:19"}},
		"separate state":   {with("Match cray.*", "Match cray.mine") + second + "    state_dir /var/lib/other\n", nil},
		"unset variable":   {with("no_limits", "${FOREWARN_UNSET}"), []string{"f.conf:23: warning...not set here"}},
		"default variable": {with("no_limits", "${FOREWARN_UNSET:-no_limits}"), nil},
		"forward": {
			with("Name  forewarn", "Name forward", "State_Dir", "Host") + "[SERVICE]\n    Daemon On\n",
			[]string{"f.conf:19: warning...two workers", "f.conf:19: warning...Require_ack_response"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := lint(t, "f.conf", c.text)
			expect(t, got, err, c.want...)
		})
	}
}

func TestYAML(t *testing.T) {
	for name, c := range map[string]struct {
		added string
		want  []string
	}{
		"sound":      {},
		"processors": {"      processors: {logs: [{name: content_modifier}]}\n", nil},
		"mistyped":   {"      modell: m\n", []string{"f.yaml:11: error...write model"}},
		"repeated":   {"      state_dir: b\n", []string{"f.yaml:11: error...line 9"}},
		"list":       {"      url:\n        - a\n        - b\n", []string{"f.yaml:13: error...line 12"}},
		"map":        {"      config: {model: m}\n", []string{"f.yaml:11: error...map"}},
		"env":        {"      workers: ${N}\nenv: {N: 3}\n", []string{"f.yaml:11: warning...3 workers"}},
		"env list":   {"      workers: ${N}\nenv: [{name: N, value: 3}]\n", []string{"f.yaml:11: warning...3 workers"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := lint(t, "f.yaml", soundYAML+c.added)
			expect(t, got, err, c.want...)
		})
	}
}

func TestIncludes(t *testing.T) {
	t.Setenv("BACKGROUND", "off")
	got, err := lint(t, "etc/f.conf", "@INCLUDE parts/*.conf\n@SET BACKGROUND=on\n",
		"etc/parts/a.conf", soundClassic, "etc/parts/b.conf", "@include service.conf\n",
		"etc/service.conf", "[SERVICE]\n    Daemon ${BACKGROUND}\n")
	expect(t, got, err, "etc/service.conf:2: error...Daemon")

	got, err = lint(t, "etc/f.yaml", "includes: [parts/a.yaml]\n", "etc/parts/a.yaml", soundYAML+"includes: [b.yaml]\n",
		"etc/parts/b.yaml", "service: {daemon: on}\n")
	expect(t, got, err, "etc/parts/b.yaml:1: error...Daemon")
}

func TestUnreadable(t *testing.T) {
	for complaint, file := range map[string][]string{
		"included twice":           {"f.conf", "@INCLUDE f.conf\n"},
		"f.conf:2: cannot include": {"f.conf", "\n@INCLUDE absent.conf\n"},
		"name a YAML file":         {"f.conf", soundYAML},
		"f.conf:2: \"Name\"":       {"f.conf", "[INPUT]\n    Name\n"},
		"lacks its ]":              {"f.conf", "[INPUT\n"},
		"f.yaml: yaml: line":       {"f.yaml", "service:\n\tflush: 1\n"},
		"a plain space":            {"f.yaml", "service:\n  daemon:\u00a0on\n"},
		"has no service":           {"f.yaml", "state_dir: /var/lib/forewarn\n"},
	} {
		if _, err := lint(t, file...); !strings.Contains(fmt.Sprint(err), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}
