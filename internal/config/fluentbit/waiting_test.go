package fluentbit

import (
	"strings"
	"testing"
)

func TestWhatWaitingChunksDo(t *testing.T) {
	const worker = "    Workers 1\n" // of the output before
	const other, disk = worker + "[OUTPUT]\n    Name file\n    Match cray.*\n", "storage.type filesystem"
	const copied = worker + "[FILTER]\n    Name rewrite_tag\n    Rule $log . cray.$TAG true\n"
	const cpuToo = "f.conf:16: warning...in memory" // with such a filter, any input may feed Forewarn
	with := func(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(soundClassic) }
	elsewhere := strings.Replace(other, "cray.*", "metrics.*", 1)
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"memory limit":  {with(disk, "Mem_Buf_Limit 5M") + other, []string{"f.conf:4: warning...in memory", "f.conf:9: warning...Mem_Buf_Limit pauses"}},
		"limit, alone":  {with(disk, "Mem_Buf_Limit 5M") + elsewhere, []string{"f.conf:4: warning...in memory"}},
		"chunk limit":   {with(disk, disk+"\n    storage.pause_on_chunks_overlimit on") + other, []string{"f.conf:10: warning...overlimit pauses"}},
		"rate gate":     {with(disk, disk+"\n    rate_gate on") + other, []string{"f.conf:10: warning...rate_gate pauses"}},
		"shared chunks": {soundClassic + other, []string{"f.conf:4: warning...max_chunks_up"}},
		"own input":     {soundClassic + elsewhere, nil},
		"own tags":      {with("Match cray.*", "Match cray.a") + strings.Replace(other, "*", "b", 1), nil},
		"ring":          {with("filesystem", "memrb"), []string{"f.conf:9: warning...in memory", "f.conf:9: warning...discards"}},
		"paused syslog": {with("tail", "syslog", disk, "Mem_Buf_Limit 5M"), []string{"f.conf:4: warning...in memory", "f.conf:9: warning...drops"}},
		"total limit":   {soundClassic + "    storage.total_limit_size 1G\n", []string{"f.conf:24: warning...discards"}},
		"emitter":       {soundClassic + copied + strings.TrimPrefix(elsewhere, worker), []string{cpuToo, "f.conf:25: warning...Emitter_Mem_Buf_Limit"}},
		"emitter, disk": {soundClassic + copied + "    Emitter_Storage.type filesystem\n" + strings.TrimPrefix(elsewhere, worker), []string{cpuToo}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := lint(t, "f.conf", c.text)
			expect(t, got, err, c.want...)
		})
	}
}

func TestRoutes(t *testing.T) {
	const routed = `service: {storage.path: /var/lib/fluent-bit, flush: 0.2}
pipeline:
  inputs:
    - {name: tail, tag: console, path: /log/messages, db: d, storage.type: filesystem, ` + soundYAMLTail + `, routes: {logs: [{name: all, condition: {default: true}, to: {outputs: TARGET}}]}}
    - {name: cpu, routes: {logs: [{name: cpu, to: {outputs: [stdout]}}]}}
  outputs:
    - {name: stdout}
    - {name: forewarn, alias: predictor, workers: 1, retry_limit: no_limits MATCH}
`
	for target, want := range map[string][]string{
		"[predictor]": nil, "forewarn": nil, "[forewarn.1]": nil, "[{name: gone, fallback: predictor}]": nil,
		"[stdout]":            {"f.yaml:8: warning...no lines"},
		"[predictor, stdout]": {"f.yaml:4: warning...max_chunks_up"},
	} {
		for _, match := range []string{"", ", match: other", ", match: '*'"} {
			got, err := lint(t, "f.yaml", strings.NewReplacer("TARGET", target, "MATCH", match).Replace(routed))
			expect(t, got, err, want...)
		}
	}
	for match, want := range map[string][]string{", match: console": nil, ", match: other": {"f.yaml:8: warning...no lines"}, "": {"f.yaml:8: warning...no lines"}} {
		got, err := lint(t, "f.yaml", strings.NewReplacer("condition: {default: true}, ", "", "TARGET", "[predictor]", "MATCH", match).Replace(routed))
		expect(t, got, err, want...)
	}
}
