package csvlayout

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// Columns are often named by numbers, but those then make a scale. A few numbers that merely
// rise or fall are no scale, since a row of data often does that by chance.

// A scale is the kind of numbers that name some columns.
type scale struct {
	// Data of the same kind is between low and high, and is whole if whole is set.
	low, high float64
	whole     bool
	// follows, which may be nil, reports whether other numbers have the pattern of this scale.
	follows func([]float64) bool
}

// longScale is how many numbers must rise or fall to make a scale, if their steps are uneven.
// Random ones do so once in 20,000 rows.
const longScale = 8

var quantiles = []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99, 0.999}

// scaleOf returns the scale that the numbers among names make, or nil.
func scaleOf(names []string) *scale {
	values := numbersUnder(names, names)
	if len(values) == 0 || slices.ContainsFunc(names, isDate) {
		return nil
	}
	low, high, labelled := slices.Min(values), slices.Max(values), kindOf(names[0]) != number
	pandas := len(values) == len(names) && len(values) > 1 && counts(values)
	switch years := (&scale{low: 1800, high: 2200, whole: true}); {
	case years.resembles(values):
		return years
	case pandas, hasEvenSteps(values) && (labelled || len(values) >= 5):
		return &scale{low - (high - low), high + (high - low), lo.EveryBy(values, isWhole), hasEvenSteps}
	case labelled && len(values) > 1 && isMonotonic(values) && lo.Every(quantiles, values):
		return &scale{low: 0, high: 1}
	case len(values) >= longScale && isMonotonic(values):
		return &scale{low: low, high: high, follows: isMonotonic}
	}
	return nil
}

// resembles reports whether values are so like those of s that both may be data.
func (s *scale) resembles(values []float64) bool {
	return s.follows != nil && s.follows(values) ||
		lo.EveryBy(values, func(v float64) bool { return s.low <= v && v <= s.high && (!s.whole || isWhole(v)) })
}

// numbersUnder returns the numbers among fields, in the columns whose names are numbers.
func numbersUnder(names, fields []string) (values []float64) {
	for i, field := range fields {
		if kindOf(names[i]) == number && kindOf(field) == number {
			value, _ := strconv.ParseFloat(strings.Replace(strings.TrimSpace(field), ",", ".", 1), 64) // too large a one is infinite
			values = append(values, value)
		}
	}
	return values
}

func isDate(field string) bool { return kindOf(field) == date }
func isWhole(v float64) bool   { return v == math.Trunc(v) }

// counts reports whether values are 0, 1, 2 and so on.
func counts(values []float64) bool {
	for i, v := range values {
		if v != float64(i) {
			return false
		}
	}
	return true
}

// isMonotonic reports whether there are several values, which all rise or all fall.
func isMonotonic(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] || values[i] > values[i-1] != (values[1] > values[0]) {
			return false
		}
	}
	return len(values) > 1
}

// hasEvenSteps reports whether there are three values or more, with one difference or one ratio between them.
func hasEvenSteps(values []float64) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }
	byDifference, byRatio := true, true
	for i := 2; i < len(values); i++ {
		byDifference = byDifference && near(values[1]-values[0], values[i]-values[i-1])
		byRatio = byRatio && values[0] != 0 && near(values[1]/values[0], values[i]/values[i-1])
	}
	return len(values) > 2 && isMonotonic(values) && (byDifference || byRatio)
}
