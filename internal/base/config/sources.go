package config

import (
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// sources looks up settings in order of precedence and collects their problems.
type sources struct {
	flags  Flags
	getenv func(string) string
	// tables are the parts of config.toml that apply, in order of precedence.
	tables []table
	*findings
}

type findings struct {
	// knownKeys lists the settings that have been looked up. Load rejects any other key in config.toml.
	knownKeys []string
	problems  []xhs.Problem
}

// tableSources returns sources that have no flags or variables.
func tableSources(tables ...table) *sources {
	return &sources{getenv: noVariables, tables: tables, findings: new(findings)}
}

func noVariables(string) string { return "" }

func envName(key string) string { return "XHS_" + strings.ToUpper(key) }

// lookup returns a setting's value and a name for where it was set.
func (s *sources) lookup(key string) (value string, origin messages.Text) {
	s.knownKeys = append(s.knownKeys, key)
	if value := strings.TrimSpace(s.flags[key].Value); value != "" {
		return value, messages.Identifier("--" + s.flags[key].Name)
	}
	names := []string{envName(key)}
	if key == "port" {
		names = []string{"PORT", envName(key)}
	}
	for _, name := range names {
		if value := strings.TrimSpace(s.getenv(name)); value != "" {
			return value, messages.Identifier(name)
		}
	}
	return s.lookupInFile(key)
}

func (s *sources) lookupInFile(key string) (value string, origin messages.Text) {
	s.knownKeys = append(s.knownKeys, key)
	for _, t := range s.tables {
		if value, isSet := t.values[key]; isSet {
			return strings.TrimSpace(value), messages.New("%s in the file %s", t.prefix+key, t.fileName)
		}
	}
	return "", messages.Identifier(envName(key))
}

// eachTable returns separate sources for each table of config.toml that applies, the top level first.
// A normal lookup finds only the first value. These let a caller enforce every table's restrictions.
func (s *sources) eachTable() (perTable []*sources) {
	for _, t := range slices.Backward(s.tables) {
		perTable = append(perTable, &sources{getenv: noVariables, tables: []table{t}, findings: s.findings})
	}
	return perTable
}

// add records a problem, unless it is a duplicate.
func (f *findings) add(problem xhs.Problem) {
	isSame := func(p xhs.Problem) bool { return p.Field == problem.Field && p.Message.Equal(problem.Message) }
	if !slices.ContainsFunc(f.problems, isSame) {
		f.problems = append(f.problems, problem)
	}
}

func (s *sources) text(key string) string {
	value, _ := s.lookup(key)
	return value
}

// reject records that a setting's value is invalid, with advice on what to write instead.
func (s *sources) reject(key, format string, args ...any) {
	value, origin := s.lookup(key)
	s.add(xhs.ProblemIn(origin, "%q is invalid: %v", value, messages.New(format, args...)))
}

// rejectSecret is like [sources.reject], but leaves the value out of the message.
func (s *sources) rejectSecret(key, format string, args ...any) {
	_, origin := s.lookup(key)
	s.add(xhs.ProblemIn(origin, format, args...))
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

// choice returns one of the choices, or "" if the setting is not given.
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

func (s *sources) port(key string, fallback int) int { return s.parsePort(key, s.text(key), fallback) }

// parsePort parses text as a port number. It reports an invalid port as a problem with the setting named key.
func (s *sources) parsePort(key, text string, fallback int) int {
	if text == "" {
		return fallback
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		s.reject(key, "use a number from 0 to 65535")
	}
	return int(port)
}

// duration reads a duration such as 90s. A number with no unit is multiplied by unit.
func (s *sources) duration(key string, unit, fallback time.Duration) time.Duration {
	text := s.text(key)
	if text == "" {
		return fallback
	}
	value, err := time.ParseDuration(strings.ToLower(text))
	if n, numberErr := strconv.ParseUint(text, 10, 31); numberErr == nil { // With 31 bits, n*unit cannot overflow.
		value, err = time.Duration(n)*unit, nil
	}
	if err != nil || value <= 0 {
		s.reject(key, "use a duration such as 90s; a plain 1 means %v", unit)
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
func (s *sources) err() error {
	if len(s.problems) == 0 {
		return nil
	}
	return xhs.Invalid(s.problems...).Then("Correct the setting, or remove it to use its default.")
}
