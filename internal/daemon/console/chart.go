package console

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// sample is a statistic's value for one day, or for one hour in [hoursChart]. The value is nil if it is unknown.
type sample struct {
	Date  string
	Value *int
}

// chart is a line chart of samples. Its plot is one unit wide per sample, and plotHeight units high.
type chart struct {
	Name    string
	Samples []sample
	// From and To are the first and last dates.
	From, To string
	// Low and High are the values at the bottom and the top.
	Low, High int
	// Last is the latest sample that has a value.
	Last sample
	// KnownCount counts the samples that have a value, and Total is their sum.
	Total, KnownCount int
	// IsSummable is set for daily counts, whose sum is meaningful. It is false for a running total.
	IsSummable bool
	// Line is SVG path data. Dots marks each value, since a value between two gaps has no line.
	Line, Dots string
}

const plotHeight = 100

// buildChart builds a chart. The scale starts at zero if fromZero is set, as for daily counts.
// Otherwise it spans the range of the values, as for a running total. ok is false if there are no values.
func buildChart(name string, samples []sample, fromZero bool) (c chart, ok bool) {
	c = chart{Name: name, IsSummable: fromZero, Samples: samples, From: samples[0].Date, To: samples[len(samples)-1].Date}
	var values []int
	for _, s := range samples {
		if s.Value != nil {
			values = append(values, *s.Value)
			c.Last = s
			c.Total += *s.Value
			c.KnownCount++
		}
	}
	if len(values) == 0 {
		return c, false
	}
	c.Low, c.High = slices.Min(values), slices.Max(values)
	if fromZero {
		c.Low, c.High = min(0, c.Low), roundUpScale(c.High)
	}
	c.High = max(c.High, c.Low+1)

	var line, dots strings.Builder
	command := "M" // In an SVG path, M starts a new line and L continues it.
	for i, s := range samples {
		if s.Value == nil {
			command = "M"
			continue
		}
		point := fmt.Sprintf("%d.5 %.1f", i, plotHeight*float64(c.High-*s.Value)/float64(c.High-c.Low))
		line.WriteString(command + point)
		dots.WriteString("M" + point + "h0")
		command = "L"
	}
	c.Line, c.Dots = line.String(), dots.String()
	return c, true
}

// roundUpScale rounds up to a multiple of half the leading digit's place value: 1,280 becomes 1,500.
func roundUpScale(n int) int {
	if n < 10 {
		return n
	}
	step := int(math.Pow10(int(math.Log10(float64(n))))) / 2
	return (n + step - 1) / step * step
}
