package logfile

import (
	"errors"
	"io"
)

// openLog is the text of an input, from where the plan starts it.
type openLog struct {
	in        *input
	stored    *storedBytes
	lines     splitter
	accounted int64
}

// openLog needs a core, unless the input is a live pipe. The caller closes stored, even after an error.
func (r *reading) openLog(in *input) (log openLog, err error) {
	log = openLog{in: in, stored: &storedBytes{reading: r, in: in, offset: in.start}, lines: splitter{live: in.pipe != nil}, accounted: in.start}
	switch {
	case in.runs != nil:
		log.lines.text, err = newSortedText(in.runs, r.blockSize())
	case in.verbatim:
		log.lines.text = log.stored
	case in.unpacking != nil:
		log.stored = in.unpacking.stored
		log.lines.text, err = in.unpacking.begin(r.crowd() > maxDecoders || in.compression.large && r.crowd() > maxLargeDecoders)
	default:
		log.lines.text, err = decode(log.stored, max(sniffSize, r.blockSize()))
	}
	return log, err
}

// progress returns how many stored bytes have been read since the last call.
func (l *openLog) progress() int64 {
	before := l.accounted
	l.accounted = l.stored.offset
	if sorted, ok := l.lines.text.(*sortedText); ok {
		l.accounted = sorted.read
	}
	return l.accounted - before
}

// explainEnd takes what ended the input's text. Damage costs only the rest of that input.
func (in *input) explainEnd(end error) (warning string, err error) {
	switch {
	case end == nil || errors.Is(end, io.EOF):
		return "", nil
	case isDamage(end):
		return partlyRead(in.name, end), nil
	}
	return "", cannotRead(in.name, end)
}

func partlyRead(name string, err error) string {
	return "read only part of " + name + ": " + damaged(err).Error()
}
