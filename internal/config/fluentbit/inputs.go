package fluentbit

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

func (l *linter) checkInputs() {
	var feeders, tails []*section
	for _, input := range l.all("input") {
		if !slices.ContainsFunc(l.outputs, func(output *section) bool { return l.mayFeed(input, output) }) {
			continue
		}
		feeders = append(feeders, input)
		l.checkValues(input)
		l.checkStorage(input)
		l.checkWaiting(input)
		if input.name() == "tail" {
			tails = append(tails, input)
			l.checkTail(input)
		}
		if (input.name() == "tail" || input.name() == "systemd") && input.get("db").value == "" {
			l.report(input.Position, Warning, "without a DB, %s forgets its place at a restart, and skips or repeats lines: "+
				"set DB to a file of its own", input.name())
		}
	}
	l.checkCurrentLink(tails)
	if len(feeders) > 0 {
		l.checkFlush(feeders[0])
	}
}

// checkMatch finds an instance that would start, report no fault, and never be given a line.
func (l *linter) checkMatch(plugin *section) {
	const remedy = "set Match to the Tag of the inputs that read the console and messages logs"
	inputs := l.all("input")
	feeds := func(input *section) bool { return l.mayFeed(withDefaultTag(input), plugin) }
	switch match := plugin.get("match"); {
	case len(inputs) == 0 || plugin.get("match_regex").value != "":
	case slices.ContainsFunc(inputs, l.isRouted):
		if !slices.ContainsFunc(inputs, feeds) {
			l.report(plugin.Position, Warning, "neither a route nor Match leads here, so Forewarn would get no lines: list this output's alias "+
				"under to.outputs, in a route with a condition, or else with a Match that fits the input's tag too")
		}
	case match.value == "" && match.unset == "" && len(inputs)+len(l.all("output")) > 2: // a lone input and output need none
		l.report(plugin.Position, Warning, "this output has no Match, so Forewarn would get no lines: %s", remedy)
	case !slices.ContainsFunc(inputs, feeds):
		l.report(match.Position, Warning, "no input has a tag that matches %q, so Forewarn would get no lines: %s", match.value, remedy)
	}
}

// withDefaultTag spells out the tag, such as tail.0, of an input that has none and takes none from a sender.
func withDefaultTag(input *section) *section {
	if input.get("tag").value != "" || !slices.Contains([]string{"tail", "syslog", "systemd"}, input.name()) {
		return input
	}
	return &section{properties: []property{{key: "tag", value: input.name() + ".*"}}, targets: input.targets}
}

// mayFeed errs towards yes: some inputs take their tags from the sender, and a filter may rewrite any.
func (l *linter) mayFeed(input, output *section) bool {
	return len(l.all("filter", "rewrite_tag")) > 0 || l.takes(input, output)
}

func tagMayMatch(input, output *section) bool {
	tag, match := input.get("tag"), output.get("match")
	if tag.value == "" || match.value == "" || tag.unset+match.unset != "" {
		return true
	}
	if tagStart, _, varies := strings.Cut(tag.word(), "*"); varies {
		matchStart, _, _ := strings.Cut(match.word(), "*")
		return strings.HasPrefix(tagStart, matchStart) || strings.HasPrefix(matchStart, tagStart)
	}
	matched, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(match.word()), `\*`, ".*")+"$", tag.word())
	return matched
}

func (l *linter) onDisk(input *section) bool {
	kind := input.get("storage.type").word()
	if kind == "" && l.service("storage.inherit").on() {
		kind = l.service("storage.type").word()
	}
	return kind == "filesystem" && l.service("storage.path").value != ""
}

func (l *linter) checkStorage(input *section) {
	if storage := input.get("storage.type"); storage.unset == "" && !l.onDisk(input) {
		l.report(storage.Position, Warning, "this input's chunks wait in memory, so those not yet taken are lost when Fluent Bit stops: "+
			"set storage.type filesystem here, and storage.path in the service section")
	}
}

// checkCurrentLink looks for the boot session of an XC being read both by its own name and through p0-current.
func (l *linter) checkCurrentLink(tails []*section) {
	for _, current := range tails {
		for _, viaLink := range patterns(current, "path") {
			if slices.ContainsFunc(tails, func(other *section) bool { return readsTarget(current, viaLink, other) }) {
				l.report(current.get("path").Position, Warning, "p0-current is a link to one of the p0-* folders, which are also tailed, "+
					"so lines can be stored and counted twice: tail only p0-[0-9]*")
				break
			}
		}
	}
}

// readsTarget reports whether current's pattern passes through p0-current, to files that other reads by their own name.
func readsTarget(current *section, pattern string, other *section) bool {
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		// A lone p0-* is safe: it finds a file by its own name first, and then knows it by its inode.
		if !strings.HasPrefix(segment, "p0") || other == current && segment != "p0-current" {
			continue
		}
		through := func(folder string) string {
			return strings.Join(slices.Concat(segments[:i], []string{folder}, segments[i+1:]), "/")
		}
		return reads(current, through("p0-current")) && reads(other, through("p0-20150305t120000"))
	}
	return false
}

// reads takes a file that may itself hold wildcards, which then only wildcards match.
func reads(tail *section, file string) bool {
	matches := func(name string) func(string) bool {
		return func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		}
	}
	// Exclude_Path's wildcards cross folders.
	flatten := strings.NewReplacer("/", "\x00").Replace
	excluded := slices.ContainsFunc(patterns(tail, "exclude_path"), func(p string) bool { return matches(flatten(file))(flatten(p)) })
	return !excluded && slices.ContainsFunc(patterns(tail, "path"), matches(file))
}

func patterns(tail *section, key string) []string {
	var all []string
	for _, p := range tail.properties {
		if p.key == key {
			for pattern := range strings.SplitSeq(p.value, ",") {
				all = append(all, strings.TrimSpace(pattern))
			}
		}
	}
	return all
}

// checkFlush takes an input that feeds Forewarn, whose line stands in where there is no service section.
func (l *linter) checkFlush(input *section) {
	const defaultFlush = 1 // second
	flush := l.service("flush")
	if flush.unset != "" || flush.secondsUnder(defaultFlush) {
		return
	}
	if services := l.all("service"); flush.value == "" && len(services) > 0 {
		flush.Position = services[0].Position
	} else if flush.value == "" {
		flush.Position = input.Position
	}
	l.report(flush.Position, Warning, "Fluent Bit holds lines for a second or more at a time, and their alerts with them: "+
		"set %s in the service section", input.spell("Flush", "0.2"))
}
