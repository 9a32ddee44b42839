package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// budgetEntry matches an entry such as reads=12/m. Its groups are the activity in the singular, the limit and the period.
var budgetEntry = xhs.LazyRegexp(`^([a-z]+?)s?\s*[=:]\s*(\d{1,7})\s*/\s*([a-z]+|\d+[smh])$`)

// loadBudgets starts from the default budgets, applies config.toml, and then applies the process's variables and flags.
// Any of these can raise a default limit. But a limit in config.toml is a ceiling, which a variable or flag can only lower.
// The sandbox has no budgets unless some are given.
func loadBudgets(s *sources, sandbox bool) []xhs.Budget {
	var ceilings []xhs.Budget
	for _, table := range s.eachTable() {
		tableBudgets, _ := table.budgets()
		if isOn, _ := xhs.ParseBool(table.text("budgets")); isOn {
			tableBudgets = defaultBudgets() // "on" in the file makes the default limits ceilings.
		}
		ceilings = xhs.MergeBudgets(ceilings, tableBudgets)
	}
	given, off := s.budgets()
	if off || (sandbox && s.text("budgets") == "") {
		return ceilings
	}
	var budgets []xhs.Budget
	// A later budget replaces an earlier one for the same activity and period.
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
	for _, info := range xhs.Activities {
		for _, rate := range info.Defaults {
			b, _ := parseBudget(string(info.Activity) + "=" + rate)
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
			for _, info := range xhs.Activities {
				names = append(names, string(info.Activity))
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
	activity, limit, periodText := match[1], match[2], match[3]
	b.Activity = xhs.Activity(activity + "s")
	b.Limit, _ = strconv.Atoi(limit)
	// The period is either a duration such as 90s, or the start of a name such as "day".
	b.Period, _ = time.ParseDuration(periodText)
	for name, period := range xhs.BudgetPeriods {
		if strings.HasPrefix(name, periodText) {
			b.Period = period
		}
	}
	isKnownActivity := b.Activity.Info().Activity != ""
	return b, isKnownActivity && b.Period > 0 && b.Period <= 24*time.Hour
}
