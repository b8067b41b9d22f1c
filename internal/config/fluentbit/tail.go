package fluentbit

import (
	"strings"

	"forewarn/internal/ingest/fields"
)

// checkTail looks for the defaults of tail that lose, repeat or delay lines.
func (l *linter) checkTail(tail *section) {
	need := func(key, value string, suffices func(property) bool, cause string) {
		if p := tail.get(strings.ToLower(key)); p.unset == "" && !suffices(p) {
			l.report(p.Position, Warning, "%s: set %s", cause, tail.spell(key, value))
		}
	}
	const defaultRefresh = 60 // seconds
	const repeats = "Forewarn cannot always tell a line that is read again after a crash, and stores it twice"
	if losesConsoleNames(tail) {
		l.report(tail.get("path").Position, Warning, "only a console file's name tells its node, and this input drops the name, "+
			"so no failure in these files would be found: set %s", tail.spell("Path_Key", "path"))
	} else {
		need("Path_Key", "path", func(p property) bool { return fields.NewTable(fields.Names{})[p.word()].IsFile() },
			"without each line's file under a name that it knows, "+repeats)
	}
	need("Offset_Key", "offset", func(p property) bool { return fields.IsOffset(p.word()) },
		"without each line's offset under a name that it knows, "+repeats)
	need("Read_from_Head", "On", property.on,
		"a file that appeared while Fluent Bit was down is read from its end, so its first lines are lost")
	need("Ignore_Older", "2d", func(p property) bool { return p.value != "" },
		"with Read_from_Head on and no age limit, the first start reads every old file from its beginning")
	need("Skip_Long_Lines", "On", func(p property) bool { return p.on() || tail.get("truncate_long_lines").on() },
		"tail gives up a file at its first line longer than Buffer_Max_Size, which is 32 KiB by default")
	need("Refresh_Interval", "5", func(p property) bool { return p.secondsUnder(defaultRefresh) },
		"tail looks for new files only every minute or more, so their alerts come that much later")
}
