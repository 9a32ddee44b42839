package messages

import (
	"cmp"
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Language is a code such as zh, which names a file in locales. English has no file, and is the zero value.
type Language string

// English is the language of the format strings in the source code, which are also the messages' ids.
const English Language = ""

//go:embed locales
var localeFiles embed.FS

// locale is one file in locales. zh.toml explains the format.
type locale struct {
	Name, Tag       string
	Aliases         []string
	Messages, Terms map[string]string
	Punctuation     map[string]string
}

// locales holds a lazy loader for each language, since most processes never need a translation.
var locales = findLocales(localeFiles)

func findLocales(files fs.FS) map[Language]func() locale {
	found := map[Language]func() locale{
		English: func() locale { return locale{Name: "English", Tag: "en", Aliases: []string{"english"}} },
	}
	entries, _ := fs.ReadDir(files, "locales") // The folder is embedded.
	for _, entry := range entries {
		found[Language(strings.TrimSuffix(entry.Name(), ".toml"))] = sync.OnceValue(func() (l locale) {
			data, _ := fs.ReadFile(files, "locales/"+entry.Name())
			if err := toml.Unmarshal(data, &l); err != nil {
				panic(err)
			}
			return l
		})
	}
	return found
}

// Languages lists every language, with English last.
func Languages() []Language {
	translated := slices.Sorted(maps.Keys(locales))[1:] // English is "", so it sorts first.
	return append(translated, English)
}

// ParseLanguage reads a code, a language tag or a system locale, such as zh, zh-CN or zh_CN.UTF-8.
// It returns English for an unknown language.
func ParseLanguage(name string) (_ Language, known bool) {
	code := strings.ToLower(name)
	if end := strings.IndexAny(code, "-_.@,;"); end >= 0 {
		code = code[:end]
	}
	languages := Languages()
	i := slices.IndexFunc(languages, func(l Language) bool { return l.Code() == code })
	if i < 0 {
		return English, false
	}
	return languages[i], true
}

// LanguageNamed is like [ParseLanguage], but also accepts a language's name, such as 中文. Use it for text that a user typed.
func LanguageNamed(name string) (_ Language, known bool) {
	if l, known := ParseLanguage(name); known {
		return l, true
	}
	for _, l := range Languages() {
		if slices.Contains(l.locale().Aliases, strings.ToLower(name)) {
			return l, true
		}
	}
	return English, false
}

// LanguagesFor returns the language that an Accept-Language header prefers. If that is unsupported, it returns all languages.
func LanguagesFor(header string) []Language {
	if l, known := ParseLanguage(header); known {
		return []Language{l}
	}
	return Languages()
}

// InEveryLanguage formats a short message in all languages, for an audience whose language is unknown, as in a push notification.
func InEveryLanguage(t Text) string {
	var versions []string
	for _, l := range Languages() {
		versions = append(versions, l.Format(t))
	}
	return strings.Join(versions, " / ")
}

// Code returns the language as the settings spell it.
func (l Language) Code() string { return cmp.Or(string(l), "en") }

// Name returns the language's native name.
func (l Language) Name() string { return l.locale().Name }

// Tag returns the value for HTML's lang attribute.
func (l Language) Tag() string { return l.locale().Tag }

// Format is like [Audience.Format], for a message that contains no [Step].
func (l Language) Format(t Text) string { return Audience{Lang: l}.Format(t) }

// Say creates a message and formats it.
func (l Language) Say(format string, args ...any) string { return l.Format(New(format, args...)) }

// Translate returns the translated format string for a message's id.
func (l Language) Translate(id string) string {
	locale := l.locale()
	if format, found := locale.Messages[id]; found {
		return format
	}
	// An id with no translation, such as "%v: %v", just joins other messages. So localize only its punctuation.
	for english, local := range locale.Punctuation {
		id = strings.ReplaceAll(id, english+"%", local+"%")
	}
	return id
}

func (l Language) locale() locale {
	if load, known := locales[l]; known {
		return load()
	}
	return locales[English]()
}
