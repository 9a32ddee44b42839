package www

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

var toUnderscores = strings.NewReplacer("-", "_", " ", "_")

// choose returns the option with a spelling that matches the text. Empty text selects the first option.
func choose[T any](field, text string, options []T, spellings func(T) []string) (T, []xhs.Problem) {
	wanted := toUnderscores.Replace(strings.TrimSpace(text))
	var names []string
	for _, option := range options {
		if wanted == "" || slices.ContainsFunc(spellings(option), func(s string) bool { return strings.EqualFold(s, wanted) }) {
			return option, nil
		}
		names = append(names, spellings(option)[0])
	}
	return options[0], []xhs.Problem{xhs.Problemf(field, "%.40q is not one of %s", text, strings.Join(names, ", "))}
}

// chooseOrError is like choose, but returns the problem as an error.
func chooseOrError[T any](field, text string, options []T, spellings func(T) []string) (T, error) {
	option, problems := choose(field, text, options, spellings)
	if len(problems) > 0 {
		return option, xhs.Invalid(problems...)
	}
	return option, nil
}
