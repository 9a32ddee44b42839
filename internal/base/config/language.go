package config

import (
	"cmp"
	"strings"

	"xhs-mcp/internal/base/messages"
)

// LangIgnoringEnv returns the language that a process of this account would use if it had no environment variables.
func (c *Config) LangIgnoringEnv() messages.Language {
	// Bad settings were reported when c was loaded. If Load now returns no configuration, c's own language is used.
	bare, _ := Load(Flags{"home": {Value: c.Home}, "account": {Value: c.Account}}, noVariables)
	return cmp.Or(bare, c).Lang
}

// language reads a language tag or a locale, such as zh or zh_CN.UTF-8. It defaults to the system language.
func (s *sources) language(key string) messages.Language {
	given := s.text(key)
	if given == "" {
		language, _ := messages.ParseLanguage(cmp.Or(s.getenv("LC_ALL"), s.getenv("LC_MESSAGES"), s.getenv("LANG"), systemLanguage()))
		return language
	}
	language, known := messages.LanguageNamed(given)
	if !known {
		var codes []string
		for _, l := range messages.Languages() {
			codes = append(codes, l.Code())
		}
		s.reject(key, "use one of %s", strings.Join(codes, ", "))
	}
	return language
}
