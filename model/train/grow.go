package train

import (
	"slices"

	"forewarn/model"
	"forewarn/parser/phrase"
)

// learnMore returns the words of a period, and the precursors of the failures that a model has lately missed. Against
// those alone a phrase stands out sooner, since neither its harmless past nor the other failures count.
func learnMore(p, missed *period, readsAll bool) []model.Word {
	more := slices.DeleteFunc(learnWords(missed, false), func(word model.Word) bool { return !word.Precursor })
	// A phrase that only the memory holds has no text to show.
	return slices.DeleteFunc(append(more, learnWords(p, readsAll)...), func(word model.Word) bool { return word.Template == "" })
}

// growWords adds words to a parent's. A precursor stays one and keeps its token, and new ones follow.
// The other phrases that the network reads come after those, so they move up.
func growWords(parent *model.Model, learned []model.Word) []model.Word {
	now := model.NewVocabulary(learned)
	var words []model.Word
	taken := map[phrase.ID]bool{}
	take := func(from []model.Word, wanted func(model.Word) bool) {
		for _, word := range from {
			if taken[word.ID] || !wanted(word) || len(words) == maxWords {
				continue
			}
			if latest := now[word.ID]; latest != nil && latest.Precursor == word.Precursor {
				word.Label = latest.Label
			}
			if word.Token != 0 {
				word.Token = model.Token(len(words) + 1)
			}
			if word.Token >= maxTokens {
				word.Token, word.Precursor = 0, false
			}
			words, taken[word.ID] = append(words, word), true
		}
	}
	for _, wanted := range []func(model.Word) bool{
		func(word model.Word) bool { return word.Precursor },
		func(word model.Word) bool { return word.Token != 0 },
		func(model.Word) bool { return true },
	} {
		take(parent.Words, wanted)
		take(learned, wanted)
	}
	return words
}

// movedTokens returns what each of a parent's tokens has become, or -1.
func movedTokens(parent *model.Model, words []model.Word) []int {
	moved, now := []int{0}, model.NewVocabulary(words)
	for _, old := range parent.Words {
		for len(moved) <= int(old.Token) {
			moved = append(moved, -1)
		}
		if word := now[old.ID]; old.Token != 0 && word != nil && word.Token != 0 {
			moved[old.Token] = int(word.Token)
		}
	}
	return moved
}

// grow returns the manifest of a parent's successor, with room for these words and the period's classes.
func grow(p *period, parent *model.Model, learned []model.Word) model.Manifest {
	m := parent.Manifest
	m.Starter, m.Silent, m.Words, m.Classes = false, "", growWords(parent, learned), slices.Clone(m.Classes)
	for _, class := range classesOf(p.isolated()) {
		if !slices.Contains(m.Classes, class) {
			m.Classes = append(m.Classes, class)
		}
	}
	return m
}
