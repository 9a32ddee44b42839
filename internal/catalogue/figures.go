package catalogue

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
)

// figure is one statistic, formatted for a terminal. Other is a value to compare with.
type figure struct{ Label, Value, Change, Other string }

// figures formats the statistics named by keys, and skips those that current lacks.
// The decoded JSON objects current, change and other supply each figure's Value, Change and Other.
func figures(current, change, other any, keys ...string) (shown []figure) {
	for _, key := range keys {
		value, given := numberIn(current, key)
		if !given {
			continue
		}
		f := figure{Label: toWords(key), Value: formatFigure(key, value)}
		if delta, _ := numberIn(change, key); delta > 0 {
			f.Change = "+" + formatFigure(key, delta)
		} else if delta < 0 {
			f.Change = formatFigure(key, delta)
		}
		if otherValue, given := numberIn(other, key); given {
			f.Other = formatFigure(key, otherValue)
		}
		shown = append(shown, f)
	}
	return shown
}

func numberIn(object any, key string) (float64, bool) {
	members, _ := object.(map[string]any)
	number, _ := members[key].(json.Number)
	value, err := number.Float64()
	return value, err == nil
}

func isPercent(key string) bool { return strings.HasSuffix(key, "Rate") }

func formatFigure(key string, value float64) string {
	if isPercent(key) {
		return strconv.FormatFloat(value, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// toWords turns a camelCase key into lower-case words, as [messages.Term] expects.
func toWords(key string) string {
	var words strings.Builder
	for _, r := range key {
		if unicode.IsUpper(r) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return words.String()
}
