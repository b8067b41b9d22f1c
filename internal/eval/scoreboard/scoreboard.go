// Package scoreboard follows a live pipeline's output: how its model is doing, how late the logs are, and what
// happened lately. It judges by the same rules as the backtest, so that the two can be compared. A Journal and
// a Saved score outlast a restart. It serves one goroutine.
package scoreboard

import (
	"time"

	"forewarn/internal/eval"
	"forewarn/internal/orders"
	"forewarn/internal/pipeline"
	"forewarn/model"
	"forewarn/parser"
	"forewarn/parser/stamp"
)

// Board starts its figures afresh with each model. Use must be called first.
type Board struct {
	Orders *orders.Book // for its verdicts; may be nil

	model       string
	since, used time.Time
	changes     int
	score       score
	machineSize eval.MachineSize
	nodesBefore int // the machine's size before a restart
	lexicon     lexicon
	phrases     phrases
	delay       delay
	past        past
}

// Figures is a copy of what a Board knows.
type Figures struct {
	Since time.Time // when the score began
	Used  time.Time // when this process began to use the model

	Score
	AllPhrases, RecentPhrases Phrases // since Used, and in the last PhraseWindow

	LastLine time.Time     // when it arrived; zero before the first
	Lag      time.Duration // from the latest lines' own times to their arrival
}

// Use says which model the output will come from, and that the catalog may have changed. m may be nil.
func (b *Board) Use(m *model.Model, now time.Time) {
	var id string
	b.lexicon = lexicon{}
	if m != nil {
		id, b.lexicon.words = m.ID, m.Vocabulary
	}
	if id != b.model || b.since.IsZero() {
		if !b.since.IsZero() {
			b.changes++ // or a model that comes back would find its old score
		}
		b.model, b.since, b.used, b.phrases = id, now, now, phrases{}
		b.score = newScore()
	}
}

// Observe takes the output for records that arrived now. There may be no records, where only time has passed.
func (b *Board) Observe(records []parser.Record, out *pipeline.Output, now time.Time) {
	b.delay.hear(records, out.Events, now)
	b.phrases.add(b.lexicon.count(records), now)
	b.past.add(out)
	b.machineSize.Add(out)
	b.score.heed(b.Orders.State())
	b.score.add(out, b.model, b.nodes(), now)
	b.score.trim(b.nodes())
	if scores(out) {
		b.changes++
	}
}

func (b *Board) nodes() int { return max(b.machineSize.Nodes, b.nodesBefore) }

// Clock returns the time in the logs, which goes on while they are quiet.
func (b *Board) Clock(now time.Time) stamp.Time { return stamp.Of(now).Add(-b.delay.lag) }

// Figures returns the figures as of now.
func (b *Board) Figures(now time.Time) Figures {
	b.score.heed(b.Orders.State())
	return Figures{
		Since: b.since, Used: b.used, Score: b.score.sinceResume(b.score.judge(b.nodes(), b.Clock(now), now)),
		AllPhrases: b.phrases.all, RecentPhrases: b.phrases.recent(now),
		LastLine: b.delay.arrived, Lag: b.delay.lag,
	}
}
