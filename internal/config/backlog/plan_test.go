package backlog

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"forewarn/internal/config"
	"forewarn/test/testenv"
)

func newHost(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("STATE_DIRECTORY", t.TempDir())
}

// start takes each output as its file, its Match and any more keys, and returns the log.
func start(t *testing.T, name string, outputs ...string) string {
	text := "[INPUT]\n Name tail\n DB " + name + ".db\n Path /log/${WHICH:-a}\n"
	for _, output := range outputs {
		words := strings.SplitN(output+" ", " ", 3)
		text += fmt.Sprintf("[OUTPUT]\n Name forewarn\n file /%s\n Match %s\n %s\n", words[0], words[1], words[2])
	}
	testenv.Must(t, os.WriteFile(name, []byte(text), 0o600))
	var log strings.Builder
	Follow([]string{"-c", name}, slog.New(slog.NewTextHandler(&log, nil)))
	return log.String()
}

func folder(file string) string { return config.PluginStateDir("", "/"+file, "") }

func spoolFor(t *testing.T, files ...string) {
	for _, file := range files {
		spool := filepath.Join(folder(file), "spool")
		testenv.Must(t, os.MkdirAll(spool, 0o700))
		for _, name := range []string{"lock", "0.segment"} {
			testenv.Must(t, os.WriteFile(filepath.Join(spool, name), []byte(file), 0o600))
		}
	}
}

// expect takes pairs of an output's file, and the file for which its backlog was spooled.
func expect(t *testing.T, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, _ := os.ReadFile(filepath.Join(folder(pairs[i]), "spool", "0.segment")); string(got) != pairs[i+1] {
			t.Errorf("%s has the backlog of %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func TestBacklogFollowsOnlyItsOwnOutput(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		want          []string
		stranded      int
	}{
		"alone":          {[]string{"a x"}, []string{"c y"}, []string{"c", "a"}, 0},
		"one of two":     {[]string{"a *", "b *"}, []string{"b *", "c *"}, []string{"c", "a", "b", "b"}, 0},
		"both, by match": {[]string{"a x", "b y"}, []string{"d y", "c x"}, []string{"c", "a", "d", "b"}, 0},
		"both, by alias": {[]string{"a * Alias x", "b * Alias y"}, []string{"d * Alias y", "c * Alias x"}, []string{"c", "a", "d", "b"}, 0},
		"both, alike":    {[]string{"a *", "b *"}, []string{"c *", "d *"}, []string{"c", "", "d", ""}, 2},
		"replaced":       {[]string{"a x", "b y"}, []string{"b y", "c z"}, []string{"c", ""}, 1},
		"added":          {[]string{"a *"}, []string{"c *", "a *"}, []string{"c", "", "a", "a"}, 0},
		"state_dir set":  {[]string{"a *"}, []string{"a * state_dir elsewhere"}, []string{"a", "a"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			newHost(t)
			start(t, "f.conf", c.before...)
			spoolFor(t, []string{"a", "b"}[:len(c.before)]...)
			if log := start(t, "f.conf", c.after...); strings.Count(log, "set state_dir to it") != c.stranded {
				t.Errorf("want %d stranded:\n%s", c.stranded, log)
			}
			expect(t, c.want...)
		})
	}
}

func TestARemovedOutputsBacklogStays(t *testing.T) {
	newHost(t)
	start(t, "f.conf", "a *", "b *")
	spoolFor(t, "a", "b")
	start(t, "f.conf", "b *")
	if log := start(t, "f.conf", "b *", "c *"); !strings.Contains(log, folder("a")) {
		t.Error(log)
	}
	if log := start(t, "f.conf", "b *", "d * state_dir "+folder("a")); log != "" {
		t.Errorf("after the cure: %s", log)
	}
	expect(t, "c", "", "a", "a")
}

func TestAnotherFluentBitsBacklogStays(t *testing.T) {
	newHost(t)
	start(t, "f.conf", "a *")
	spoolFor(t, "a")
	start(t, "g.conf", "b *")
	t.Setenv("WHICH", "other")
	start(t, "f.conf", "c *")
	expect(t, "a", "a", "b", "", "c", "")
}

func TestAFolderInUseStays(t *testing.T) {
	newHost(t)
	start(t, "f.conf", "a *")
	spoolFor(t, "a")
	lock := flock.New(filepath.Join(folder("a"), "spool", "lock"))
	testenv.Must(t, lock.Lock())
	defer lock.Close()
	start(t, "f.conf", "b *")
	expect(t, "a", "a", "b", "")
}

func TestAFolderWithNoOwnerGoesToTheFluentBitThatStartedWithIt(t *testing.T) {
	newHost(t)
	testenv.Must(t, os.WriteFile("f.conf.db", nil, 0o600))
	spoolFor(t, "a")
	if _, known := birth(folder("a")); !known {
		t.Skip("this file system keeps no times of birth")
	}
	time.Sleep(20 * time.Millisecond) // files are dated by a coarse clock
	testenv.Must(t, os.WriteFile("g.conf.db", nil, 0o600))
	if log := start(t, "g.conf", "b *"); !strings.Contains(log, folder("a")) {
		t.Error(log)
	}
	start(t, "f.conf", "c *")
	expect(t, "b", "", "c", "a")
}

func TestCommandLineAndConfigKey(t *testing.T) {
	newHost(t)
	run := func(key string) map[string]string {
		return Follow([]string{"-i", "tail", "-p", "path=/log", "-o", "forewarn", "-m", "*", "-p", key}, slog.New(slog.DiscardHandler))
	}
	run("file=/a")
	spoolFor(t, "a")
	for _, name := range []string{"one.yaml", "two.yaml"} {
		path := filepath.Join(t.TempDir(), name)
		testenv.Must(t, os.WriteFile(path, []byte("sinks: [file: {path: out}]"), 0o600))
		if run("config=" + path); !holdsBacklog(config.PluginStateDir(path, "", "")) {
			t.Errorf("the backlog has not followed to %s", name)
		}
	}
}
