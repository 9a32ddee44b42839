package config

import (
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// sources looks up settings in order of precedence and collects their problems.
type sources struct {
	flags    Flags
	getenv   func(string) string
	file     map[string]string
	fileName string
	asked    []string
	problems []xhs.Problem
}

func variable(key string) string { return "XHS_" + strings.ToUpper(key) }

// lookup returns a setting's value and a name for where it was set.
func (s *sources) lookup(key string) (value string, origin messages.Text) {
	s.asked = append(s.asked, key)
	if value := strings.TrimSpace(s.flags[key].Value); value != "" {
		return value, messages.Literal("--" + s.flags[key].Name)
	}
	names := []string{variable(key)}
	if key == "port" {
		names = []string{"PORT", variable(key)}
	}
	for _, name := range names {
		if value := strings.TrimSpace(s.getenv(name)); value != "" {
			return value, messages.Literal(name)
		}
	}
	return strings.TrimSpace(s.file[key]), messages.New("%s in the file %s", key, s.fileName)
}

func (s *sources) fileOnly() *sources {
	return &sources{getenv: func(string) string { return "" }, file: s.file, fileName: s.fileName}
}

// absorb adds the problems that other has found.
func (s *sources) absorb(other *sources) {
	for _, problem := range other.problems {
		same := func(p xhs.Problem) bool {
			return p.Field == problem.Field && p.Message.Equal(problem.Message)
		}
		if !slices.ContainsFunc(s.problems, same) {
			s.problems = append(s.problems, problem)
		}
	}
}

func (s *sources) text(key string) string {
	value, _ := s.lookup(key)
	return value
}

// reject records that a setting's value is invalid, with advice on what to write instead.
func (s *sources) reject(key, id string, args ...any) {
	value, origin := s.lookup(key)
	s.problems = append(s.problems, xhs.ProblemIn(origin, "%q is invalid: %v", value, messages.New(id, args...)))
}

// rejectSecret is reject for a value that must not be quoted.
func (s *sources) rejectSecret(key, id string, args ...any) {
	_, origin := s.lookup(key)
	s.problems = append(s.problems, xhs.ProblemIn(origin, id, args...))
}

func (s *sources) boolean(key string, fallback bool) bool {
	text := s.text(key)
	if text == "" {
		return fallback
	}
	value, ok := xhs.ParseBool(text)
	if !ok {
		s.reject(key, "use true or false")
	}
	return value
}

// choice returns one of the choices, or nothing if the setting is not given.
func (s *sources) choice(key string, choices ...string) string {
	value := strings.ToLower(s.text(key))
	if value != "" && !slices.Contains(choices, value) {
		s.reject(key, "use one of %s", strings.Join(choices, ", "))
		return ""
	}
	return value
}

func (s *sources) list(key string) []string {
	return strings.FieldsFunc(s.text(key), func(r rune) bool { return strings.ContainsRune(",，; \t\r\n", r) })
}

func (s *sources) port(key string, fallback int) int {
	text := s.text(key)
	if text == "" {
		return fallback
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		s.reject(key, "use a number from 0 to 65535")
	}
	return int(port)
}

// duration takes a bare number in the given unit, or a duration such as 90s.
func (s *sources) duration(key string, unit, fallback time.Duration) time.Duration {
	text := s.text(key)
	if text == "" {
		return fallback
	}
	value, err := time.ParseDuration(strings.ToLower(text))
	if n, numberErr := strconv.ParseUint(text, 10, 31); numberErr == nil {
		value, err = time.Duration(n)*unit, nil
	}
	if err != nil || value <= 0 {
		s.reject(key, "use a duration such as 90s, or a number in units of %v", unit)
	}
	return value
}

func (s *sources) logLevel(key string) slog.Level {
	text := strings.ToLower(s.text(key))
	if text == "warning" {
		text = "warn"
	}
	var level slog.Level
	if text != "" && level.UnmarshalText([]byte(text)) != nil {
		s.reject(key, "use debug, info, warn or error")
	}
	return level
}

// err reports the problems found so far.
// It also reports any setting in the file that was never looked up, since a misspelt restriction must not be ignored.
func (s *sources) err() error {
	for _, key := range slices.Sorted(maps.Keys(s.file)) {
		if name, inTable := strings.CutPrefix(key, cardsTable+"."); inTable && name != "home" && slices.Contains(s.asked, name) {
			s.problems = append(s.problems, xhs.Problemf(s.fileName, "%s is not a setting of cards; move it above the [cards] line", name))
		} else if key == "home" || !slices.Contains(s.asked, key) {
			s.problems = append(s.problems, xhs.Problemf(s.fileName, "%q is not a setting that this file supports", key))
		}
	}
	if len(s.problems) == 0 {
		return nil
	}
	return xhs.Invalid(s.problems...).Then("Correct the setting, or remove it to use its default.")
}
