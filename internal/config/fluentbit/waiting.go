package fluentbit

import (
	"slices"
	"strings"
)

// This file judges what becomes of the chunks that wait in Fluent Bit while Forewarn is full or down.

// Fluent Bit has room for so many waiting chunks in all, whatever their inputs and outputs.
const apart = "give Forewarn a Fluent Bit of its own, or at least an input of its own with storage.type filesystem, " +
	"which lasts until 16,384 chunks wait"

func (l *linter) checkWaiting(input *section) {
	pause, name := l.pauseSetting(input)
	if kind := input.get("storage.type"); kind.word() == "memrb" {
		l.report(kind.Position, Warning, "while Forewarn is full or down, memrb discards this input's oldest chunks and logs nothing: "+
			"set storage.type filesystem")
		return
	}
	if name != "" && slices.Contains([]string{"syslog", "udp"}, input.name()) {
		l.report(pause.Position, Warning, "while Forewarn is full or down, %s pauses this input, which then drops what it is sent: "+
			"remove it, and set storage.type filesystem", name)
	}
	switch other := l.sharer(input, name != ""); {
	case other == nil:
	case name != "":
		l.report(pause.Position, Warning, "while Forewarn is full or down, %s pauses this input, which stops the output at %s too: %s",
			name, other.Position, apart)
	case l.onDisk(input):
		// Fluent Bit puts a waiting chunk down only if it has one output.
		l.report(input.Position, Warning, "while Forewarn is full or down, the chunks that it shares with the output at %s use up "+
			"storage.max_chunks_up, with or without Mem_Buf_Limit, and then every output stops: %s", other.Position, apart)
	}
}

// pauseSetting returns the setting by which waiting chunks pause an input, if there is one.
func (l *linter) pauseSetting(input *section) (setting property, name string) {
	memory, chunks, gate := input.get("mem_buf_limit"), input.get("storage.pause_on_chunks_overlimit"), input.get("rate_gate")
	switch backpressure := input.get("rate_gate.backpressure"); {
	case !l.onDisk(input) && memory.value != "" && memory.word() != "0":
		return memory, "Mem_Buf_Limit"
	case l.onDisk(input) && chunks.on():
		return chunks, chunks.key
	case gate.on() && (backpressure.value == "" || backpressure.on()):
		return gate, gate.key
	}
	return property{}, ""
}

// sharer returns an output that an input feeds beside Forewarn: with any of its chunks, or else with the same ones.
func (l *linter) sharer(input *section, anyChunk bool) *section {
	input = withDefaultTag(input)
	for _, ours := range l.outputs {
		tags := &section{properties: []property{{key: "tag", value: ours.get("match").value}}}
		for _, other := range l.all("output") {
			if other != ours && l.takes(input, ours) && l.takes(input, other) && (anyChunk || l.isRouted(input) || tagMayMatch(tags, other)) {
				return other
			}
		}
	}
	return nil
}

// checkEmitters looks at the inputs that rewrite_tag makes, which have a Mem_Buf_Limit by default and pause their sources with them.
func (l *linter) checkEmitters() {
	for _, filter := range l.all("filter", "rewrite_tag") {
		storage := filter.get("emitter_storage.type")
		feeds := func(rule property) bool {
			words := strings.Fields(rule.value)
			const tagWord = 2 // after the key and the pattern
			if rule.key != "rule" || len(words) <= tagWord {
				return false
			}
			start, _, varies := strings.Cut(words[tagWord], "$")
			if varies {
				start += "*"
			}
			emitter := &section{properties: []property{{key: "tag", value: start}}}
			return slices.ContainsFunc(l.outputs, func(output *section) bool { return tagMayMatch(emitter, output) })
		}
		if storage.word() != "filesystem" && len(l.all("output")) > 1 && slices.ContainsFunc(filter.properties, feeds) {
			l.report(storage.Position, Warning, "while Forewarn is full or down, Emitter_Mem_Buf_Limit pauses the inputs behind this filter, "+
				"which stops their other outputs too: set Emitter_Storage.type filesystem, or give Forewarn a Fluent Bit of its own")
		}
	}
}

func (l *linter) checkDiscards(output *section) {
	if limit := output.get("storage.total_limit_size"); limit.value != "" && !slices.Contains([]string{"off", "false", "no", "0"}, limit.word()) {
		l.report(limit.Position, Warning, "while Forewarn is full or down, Fluent Bit discards the oldest chunks past storage.total_limit_size, "+
			"and Forewarn cannot count them: remove it, and give storage.path the room")
	}
}
