package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

var budgetEntry = xhs.Pattern(`^([a-z]+?)s?\s*[=:]\s*(\d{1,7})\s*/\s*([a-z]+|\d+[smh])$`)

// loadBudgets starts from the default budgets, applies config.toml, and then applies the process's variables and flags.
// Each can raise a default limit, but not a limit set in config.toml. The sandbox has no budgets unless some are given.
func loadBudgets(s *sources, sandbox bool) []xhs.Budget {
	var ceilings []xhs.Budget
	for _, limit := range s.limits() {
		set, _ := limit.budgets()
		ceilings = xhs.MergeBudgets(ceilings, set)
	}
	given, off := s.budgets()
	if off || sandbox && s.text("budgets") == "" {
		return ceilings
	}
	var budgets []xhs.Budget
	for _, b := range slices.Concat(defaultBudgets(), ceilings, given) {
		i := slices.IndexFunc(budgets, func(old xhs.Budget) bool { return old.Activity == b.Activity && old.Period == b.Period })
		if i >= 0 {
			budgets[i] = b
		} else {
			budgets = append(budgets, b)
		}
	}
	return xhs.MergeBudgets(budgets, ceilings)
}

func defaultBudgets() (budgets []xhs.Budget) {
	for _, row := range xhs.Activities {
		for _, rate := range row.Defaults {
			b, _ := parseBudget(string(row.Activity) + "=" + rate)
			budgets = append(budgets, b)
		}
	}
	return budgets
}

// budgets parses the budgets setting, which is either a list of entries or an on/off switch.
func (s *sources) budgets() (budgets []xhs.Budget, off bool) {
	given := strings.ToLower(s.text("budgets"))
	if on, isBool := xhs.ParseBool(given); isBool {
		return nil, !on
	}
	for entry := range strings.FieldsFuncSeq(given, func(r rune) bool { return strings.ContainsRune(",，;；\n", r) }) {
		if b, ok := parseBudget(strings.TrimSpace(entry)); ok {
			budgets = append(budgets, b)
		} else if strings.TrimSpace(entry) != "" {
			var names []string
			for _, row := range xhs.Activities {
				names = append(names, string(row.Activity))
			}
			s.reject("budgets", "use off, or a list such as reads=12/m,posts=5/d (activities: %s; periods: s, m, h, d)",
				strings.Join(names, ", "))
			return nil, false
		}
	}
	return budgets, false
}

func parseBudget(entry string) (b xhs.Budget, ok bool) {
	match := budgetEntry().FindStringSubmatch(entry)
	if match == nil {
		return b, false
	}
	b.Activity = xhs.Activity(match[1] + "s")
	b.Limit, _ = strconv.Atoi(match[2])
	b.Period, _ = time.ParseDuration(match[3])
	for name, period := range xhs.Periods {
		if strings.HasPrefix(name, match[3]) {
			b.Period = period
		}
	}
	return b, b.Activity.Row().Activity != "" && b.Period > 0 && b.Period <= 24*time.Hour
}
