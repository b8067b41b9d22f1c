package eval

import (
	"slices"
	"strings"

	"forewarn/internal/base/hashed"
	"forewarn/model"
	"forewarn/parser/phrase"
	"forewarn/parser/stamp"
)

// maxKnownPhrases bounds what Keywords remembers.
const maxKnownPhrases = 1 << 16

// Keywords is the baseline that needs no training: it alerts on any line with a generic error word.
// The zero value is ready.
type Keywords struct{ alarming hashed.Table[bool] }

// Step returns the baseline's step for a line, and false if the line holds no such word.
func (k *Keywords) Step(p *phrase.Phrase, at stamp.Time) (Step, bool) {
	alarming := k.alarming.Get(uint64(p.ID))
	if alarming == nil {
		if k.alarming.Len() >= maxKnownPhrases {
			*k = Keywords{}
		}
		text := strings.ToLower(p.Template)
		words := []string{"error", "fail", "fatal", "critical", "panic", "exception", "segfault", "corrupt", "timeout", "timed out", "out of memory"}
		alarming = new(slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }))
		k.alarming.Put(uint64(p.ID), alarming)
	}
	return Step{Time: at, Prediction: model.Prediction{Risk: 1}}, *alarming
}
