package backtest

import (
	"fmt"
	"slices"

	"forewarn/internal/eval"
)

// Reason is why a failure was missed, or why an alert was false.
type Reason string

// Why a failure was missed.
const (
	NoWarning  Reason = "no_warning"
	Unscored   Reason = "unscored" // it gave a warning, in phrases that the model does not know or finds calm
	NotRunning Reason = "not_running"
	Excluded   Reason = "excluded"
	LowRisk    Reason = "low_risk"
	Waited     Reason = "waited"
	LateRisk   Reason = "late_risk"
	Silenced   Reason = "silent_model"
	Expired    Reason = "expired"
	Cancelled  Reason = "cancelled"
	HeldBack   Reason = "held_back"
	Late       Reason = "late"
	Unproven   Reason = "unproven"
)

// Why an alert was false.
const (
	NoFailure   Reason = "no_failure"
	FailedLater Reason = "failed_later"
	Unseen      Reason = "unseen"
)

var meanings = map[Reason]string{
	NoWarning:  "the logs gave no warning",
	Unscored:   "the model passed over the warning",
	NotRunning: "the warning came while the node counted as down or booting",
	Excluded:   "the warning came in an excluded window",
	LowRisk:    "the risk stayed below the threshold",
	Waited:     "the risk reached the threshold, but the model waited for one more line to be sure",
	LateRisk:   fmt.Sprintf("the risk reached the threshold under %.0f s ahead", eval.MinLead.Seconds()),
	Silenced:   "the model is silent",
	Expired:    "the alert came too early, and had expired",
	Cancelled:  "a shutdown or a boot had ended the alert",
	HeldBack:   "another alert on the node held back a new one",
	Late:       fmt.Sprintf("the alert came under %.0f s ahead", eval.MinLead.Seconds()),
	Unproven:   "the log does not prove that the alert came in time",

	NoFailure:   "no failure of the node followed",
	FailedLater: "the node failed only after the alert had expired",
	Unseen:      "the logs stop, or an excluded window begins, before the alert would have expired",
}

// Meaning says the reason in words.
func (r Reason) Meaning() string { return meanings[r] }

// ReasonCount is how many cases have one reason.
type ReasonCount struct {
	Reason Reason
	Cases  int
}

// Reasons counts the missed failures by reason, the commonest first.
func (s *Summary) Reasons() []ReasonCount {
	return countReasons(s.Missed, func(m Miss) Reason { return m.Reason })
}

// FalseReasons does the same for the false alerts.
func (s *Summary) FalseReasons() []ReasonCount {
	return countReasons(s.FalseAlerts, func(a FalseAlert) Reason { return a.Reason })
}

func countReasons[Case Miss | FalseAlert](cases []Case, reasonOf func(Case) Reason) (counts []ReasonCount) {
	for _, c := range cases {
		i := slices.IndexFunc(counts, func(r ReasonCount) bool { return r.Reason == reasonOf(c) })
		if i < 0 {
			i, counts = len(counts), append(counts, ReasonCount{Reason: reasonOf(c)})
		}
		counts[i].Cases++
	}
	slices.SortStableFunc(counts, func(a, b ReasonCount) int { return b.Cases - a.Cases })
	return counts
}
