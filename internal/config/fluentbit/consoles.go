package fluentbit

import (
	"path"
	"slices"
	"strings"

	"forewarn/parser"
)

// losesConsoleNames reports whether a console server's files are tailed without their names, which alone tell the node.
func losesConsoleNames(tail *section) bool {
	key, tag := tail.get("path_key"), tail.get("tag")
	tagTells := strings.Contains(tag.value, "*") || tag.unset != "" || tail.get("tag_regex").value != "" || len(parser.NodesInPath(tag.word())) == 1
	return key.value == "" && !tagTells && slices.ContainsFunc(patterns(tail, "path"), isNodeConsole)
}

// isNodeConsole reports whether a pattern is for the files, one for each node, that ConMan or conserver writes.
func isNodeConsole(pattern string) bool {
	folder, file := path.Split(strings.ToLower(pattern))
	if !strings.ContainsAny(pattern, "*?[") && len(parser.NodesInPath(pattern)) == 0 {
		return false // the server's own log, or one that gathers all consoles
	}
	return strings.HasPrefix(file, "console.") && !strings.HasPrefix(file, "console.log") ||
		slices.ContainsFunc(strings.Split(folder, "/"), parser.IsConsoleFolder)
}
