package console

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// sample is a statistic's value for one day or hour.
type sample struct {
	Date  string // a date, or an hour such as "09:00"
	Value *int   // nil if unknown
}

// chart is a line chart of samples. Its plot is one unit wide per sample, and plotHeight units high.
type chart struct {
	Name      string
	Samples   []sample
	From, To  string // the first and last dates
	Low, High int    // the ends of the scale
	Last      sample // the latest sample that has a value
	// KnownCount is the number of samples that have a value, and Total is their sum.
	KnownCount, Total int
	// IsSummable is true for counts per day or hour, and false for a running total.
	IsSummable bool
	// Line and Dots are SVG paths. Each value gets a dot, since a value between two gaps has no line.
	Line, Dots string
}

const plotHeight = 100

// The values of buildChart's isSummable.
const periodCounts, runningTotal = true, false

// buildChart reports false if no sample has a value. The scale starts at zero, or at the lowest value for a running total.
func buildChart(name string, samples []sample, isSummable bool) (c chart, ok bool) {
	c = chart{Name: name, IsSummable: isSummable, Samples: samples, From: samples[0].Date, To: samples[len(samples)-1].Date}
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
	if isSummable {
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
		fromTop := plotHeight * float64(c.High-*s.Value) / float64(c.High-c.Low)
		point := fmt.Sprintf("%d.5 %.1f", i, fromTop) // x is the middle of the sample's unit of width.
		line.WriteString(command + point)
		dots.WriteString("M" + point + "h0") // A line of zero length shows as a dot.
		command = "L"
	}
	c.Line, c.Dots = line.String(), dots.String()
	return c, true
}

// roundUpScale rounds a two-digit number up to a multiple of 5, a three-digit number to a multiple of 50, and so on.
func roundUpScale(n int) int {
	if n < 10 {
		return n
	}
	step := int(math.Pow10(int(math.Log10(float64(n))))) / 2
	return (n + step - 1) / step * step
}
