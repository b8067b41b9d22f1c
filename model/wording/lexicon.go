package wording

import (
	"strings"
	"sync"
)

// fillers carry no meaning in a log line.
const fillers = `an the of to in on at for from by with as into onto via and or but is are was were be been being has have had
	do does did will would it its this that these those there which while when than then due now so all some any please
	went gone going got become became because during still already again about`

// synonyms has one meaning on each line: the words that it is read as, and then its other spellings.
const synonyms = `
	not: no, non, never, none, without
	fail: unable, cannot, can not, could not, unsuccessful
	succeed: success, successful, ok, okay
	error: err, errno
	timeout: timed out, time out, timedout, tmo
	lost: lose, loss, disconnected, went away
	restore: reestablished, re established, regained, recovered from, is back
	correct: ce, fixed
	uncorrect: ue, uncor, ucor, not corrected, non correctable, un corrected
	unrecover: irrecoverable, non recoverable, not recoverable, nonrecoverable
	nonfatal: non fatal, not fatal
	critical: crit, severe, serious
	exceed: above, over, beyond, surpassed, crossed, more than, greater than, longer than, too many, too much, too high, too long, too large, excessive
	below: under, less than, too low, too few
	threshold: limit, thresh
	detect: found, seen, observed, encountered, noticed, occurred, discovered
	log: recorded, reported
	receive: rx, recv, rcvd
	send: sent, tx, transmit, xmit
	reply: response, responding, responsive, answer, resp
	not reply: unresponsive
	retry: trying, try again, reattempt
	out: outside
	drop: discarded
	miss: absent
	remove: deleted
	disable: deactivated, turned off
	enable: activated, turned on
	reset: restart, reinitialized
	throttle: slowdown, slowed
	wait: pending, awaiting
	power supply: psu
	start: begin, began, begun, initiated
	complete: finished, done, ended, concluded
	stop: halt
	kill: terminated
	stall: stuck, blocked
	hang: hung, wedged, frozen, froze, freeze
	suppress: ratelimited, rate limited, muted
	invoke: triggered, called
	invalid: illegal, bad
	function: working, operational
	contact: reach
	pause: suspend
	wake: woke, awake, resume
	fall: fallen, fell
	memory: mem, ram
	hardware: hw, h w
	firmware: fw
	cpu: processor
	process: task, proc
	device: dev
	controller: ctrl, ctlr
	request: req
	operation: op
	message: msg
	connect: conn
	address: addr
	second: sec
	count: cnt, number
	pointer: ptr
	server: srv
	packet: pkt
	temperature: temp
	interrupt: irq
	opcode: instruction
	multiple: several
	filesystem: file system, fs
	machine check: mce
	out memory: oom
	segfault: segmentation fault, segv, sigsegv
	general protection fault: gpf`

// vocabulary holds the lists above and those of senses.go, by stem.
type vocabulary struct {
	fillers  map[string]bool
	synonyms map[string]string // a key is one stem, or two with a space between
	leads    map[string]bool   // the first stems of those keys that have two
	senses   map[string]senses
}

var lexicon = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{fillers: map[string]bool{}, synonyms: map[string]string{}, leads: map[string]bool{}, senses: sensesByStem()}
	for word := range strings.FieldsSeq(fillers) {
		v.fillers[stem(word)] = true
	}
	for line := range strings.Lines(strings.TrimSpace(synonyms)) {
		meaning, spellings, _ := strings.Cut(line, ":")
		for spelling := range strings.SplitSeq(spellings, ",") {
			v.synonyms[stems(spelling)] = stems(meaning)
			if first, _, two := strings.Cut(stems(spelling), " "); two {
				v.leads[first] = true
			}
		}
	}
	return v
})

// pair returns the meaning of a stem and the word after it, if they have one together.
func (v *vocabulary) pair(root, next string) (meaning string, ok bool) {
	if v.leads[root] {
		meaning, ok = v.synonyms[root+" "+stem(next)]
	}
	return meaning, ok
}

func stems(words string) string {
	all := strings.Fields(words)
	for i := range all {
		all[i] = stem(all[i])
	}
	return strings.Join(all, " ")
}
