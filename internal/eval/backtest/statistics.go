package backtest

import (
	"math"
	"math/rand/v2"
	"slices"

	"forewarn/internal/eval"
)

const (
	resamples = 1000
	// leastDays is the fewest calendar days whose resampling says anything.
	leastDays = 3
)

// margins returns the row and column sums of a confusion matrix, the sum of its diagonal, and of all of it.
func margins(matrix [][]float64) (actual, predicted []float64, right, total float64) {
	actual, predicted = make([]float64, len(matrix)), make([]float64, len(matrix))
	for i, row := range matrix {
		right += row[i]
		for j, count := range row {
			actual[i], predicted[j], total = actual[i]+count, predicted[j]+count, total+count
		}
	}
	return actual, predicted, right, total
}

func accuracy(matrix [][]float64) float64 {
	_, _, right, total := margins(matrix)
	return eval.Share(right, total)
}

func macroF1(matrix [][]float64) float64 {
	actual, predicted, _, _ := margins(matrix)
	var sum, classes float64
	for i := range matrix {
		if both := actual[i] + predicted[i]; both > 0 {
			sum, classes = sum+2*matrix[i][i]/both, classes+1
		}
	}
	return eval.Share(sum, classes)
}

// mcc is Matthews's correlation coefficient, for any number of classes.
func mcc(matrix [][]float64) float64 {
	actual, predicted, right, total := margins(matrix)
	covariance, actualSpread, predictedSpread := right*total, 0.0, 0.0
	for i := range matrix {
		covariance -= actual[i] * predicted[i]
		actualSpread += actual[i] * max(total-actual[i], 0)
		predictedSpread += predicted[i] * max(total-predicted[i], 0)
	}
	return eval.Share(covariance, math.Sqrt(actualSpread*predictedSpread))
}

// leastShare is the lower end of Wilson's 95% interval for a share of n cases, so that one of one ranks below 90 of 100.
func leastShare(share, n float64) float64 {
	const z = 1.96
	return (share*n + z*z/2 - z*math.Sqrt(share*(1-share)*n+z*z/4)) / (n + z*z)
}

// resample draws whole days with replacement, since the failures and storms of one day are not independent.
// length is the judged time in days, and calendar the days that hold it.
// The seed is fixed, so the same logs give the same intervals.
func resample(byDay map[int64]eval.Counts, calendar []int64, length float64) *Intervals {
	if len(calendar) < leastDays {
		return nil
	}
	days := make([]eval.Counts, len(calendar))
	for day, counts := range byDay {
		i, _ := slices.BinarySearch(calendar, day)
		days[min(i, len(days)-1)].Merge(counts)
	}
	random := rand.New(rand.NewPCG(1, 0))
	draws := make([]eval.Counts, resamples)
	for i := range draws {
		for range days {
			draws[i].Merge(days[random.IntN(len(days))])
		}
	}
	interval := func(figure func(eval.Counts) float64) [2]float64 {
		values := make([]float64, resamples)
		for i, counts := range draws {
			values[i] = figure(counts)
		}
		slices.Sort(values)
		const tail = resamples / 40
		return [2]float64{values[tail], values[resamples-1-tail]}
	}
	return &Intervals{
		Precision: interval(eval.Counts.Precision), Recall: interval(eval.Counts.Recall), F1: interval(eval.Counts.F1),
		FalsePerDay: interval(func(c eval.Counts) float64 { return eval.Share(c.False, length) }),
	}
}

// calendarOf returns the UTC days that hold judged time, rising.
func calendarOf(judged eval.Period) (days []int64) {
	for _, s := range judged {
		for day := dayOf(s.From); day <= dayOf(s.To-1); day++ {
			if len(days) == 0 || days[len(days)-1] < day {
				days = append(days, day)
			}
		}
	}
	return days
}
