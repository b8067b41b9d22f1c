package fluentbit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"forewarn/internal/config"
)

func (l *linter) checkDaemon() {
	if daemon := l.service("daemon"); daemon.on() && len(l.plugins) > 0 {
		l.report(daemon.Position, Error, "with Daemon on, a Go plugin hangs Fluent Bit and nothing is delivered: "+
			"set Daemon off and let systemd run it")
	}
}

func (l *linter) checkWorkers(output *section) {
	workers := output.get("workers")
	count, _ := strconv.Atoi(workers.word())
	remedy := "set Workers 1"
	if output.name() == "forward" {
		remedy += ", though forward may reorder a backlog even then"
	}
	switch {
	case output.name() == pluginName && count > 0 && l.service("hot_reload").on():
		l.report(workers.Position, Warning, "a hot reload crashes Fluent Bit when a Go plugin has workers, "+
			"so the plugin turns them off: set Workers 0, or Hot_Reload off")
	case count > 1:
		l.report(workers.Position, Warning, "%d workers send a node's lines out of order, which blurs predictions: %s", count, remedy)
	case output.name() == pluginName && count == 0 && workers.unset == "" && !l.service("hot_reload").on() && len(l.all("output")) > len(l.plugins):
		l.report(workers.Position, Warning, "without a worker of its own, the plugin makes the other outputs wait for its disk: set %s", output.spell("Workers", "1"))
	case output.name() == "forward" && workers.value == "":
		l.report(workers.Position, Warning, "forward has two workers by default, and they send a node's lines out of order, "+
			"which blurs predictions: %s", remedy)
	}
}

func (l *linter) checkRetries(output *section) {
	limit := output.get("retry_limit")
	unlimited := slices.Contains([]string{"no_limits", "false", "off"}, limit.word())
	if !unlimited && limit.unset == "" {
		l.report(limit.Position, Warning, "Fluent Bit drops a chunk when its retries run out (by default after one, within seconds), "+
			"so logs are lost whenever Forewarn is full or down: set Retry_Limit no_limits")
	}
	if unlimited && l.service("hot_reload").on() {
		l.report(limit.Position, Warning, "with unlimited retries, a hot reload waits for as long as Forewarn is full or down, "+
			"and ignores SIGTERM meanwhile: set Hot_Reload off and restart Fluent Bit instead")
	}
	if ack := output.get("require_ack_response"); output.name() == "forward" && !ack.on() && ack.unset == "" {
		l.report(ack.Position, Warning, "without acknowledgements, what is on its way when the agent stops is lost: set Require_ack_response on")
	}
}

func (l *linter) checkStateFolders() {
	owners := map[string]Position{}
	for _, plugin := range l.plugins {
		byDefault := config.PluginStateDir(plugin.get("config").value, plugin.get("file").value, plugin.get("index").value)
		folder := filepath.Clean(cmp.Or(plugin.get("state_dir").value, byDefault))
		if owner, taken := owners[folder]; taken {
			l.report(plugin.get("state_dir").Position, Error, "the instance at %s has the same state folder, so this one cannot start: "+
				"give each its own state_dir, or better, let one instance match all the tags", owner)
			continue
		}
		owners[folder] = plugin.Position
	}
}
