// Package usertext tests that a view shows the user's text unchanged, in every language.
package usertext

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/messages"
)

const placeholder = "USERTEXT"

// Check fails unless render treats any text as it treats a placeholder. The texts include the product's own sentences and terms.
func Check(t *testing.T, render func(language messages.Language, text string) string) {
	t.Helper()
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	sentences, terms := productWords()
	texts := rapid.OneOf(rapid.SampledFrom(sentences), rapid.SampledFrom(terms), rapid.StringMatching(`[\p{Han}a-z%{}$<&]{1,20}`))
	for _, language := range messages.Languages() {
		pattern := render(language, placeholder)
		for seed := range 4 {
			text := texts.Example(len(pattern) + seed)
			if got, want := oneLine(render(language, text)), oneLine(strings.ReplaceAll(pattern, placeholder, text)); got != want {
				t.Fatalf("in %s, %q is changed:\n got %s\nwant %s", language.Code(), text, got, want)
			}
		}
	}
}

// productWords returns what could be mistaken for a message or a term. Sentences are left out if a view would quote or cut them.
var productWords = sync.OnceValues(func() (sentences, terms []string) {
	_, here, _, _ := runtime.Caller(0)
	data, err := os.ReadFile(filepath.Join(here, "../../../internal/base/messages/locales/zh.toml"))
	if err != nil {
		panic(err)
	}
	var locale struct{ Messages, Terms map[string]string }
	if err := toml.Unmarshal(data, &locale); err != nil {
		panic(err)
	}
	simple := regexp.MustCompile(`^\w[\w .,]{0,38}\S$`)
	sentences = slices.DeleteFunc(slices.Sorted(maps.Keys(locale.Messages)), func(id string) bool {
		isBuiltInClient := id == "command line" || id == "MCP client" // The console translates these names on purpose.
		return isBuiltInClient || !simple.MatchString(id)
	})
	return sentences, slices.Sorted(maps.Keys(locale.Terms))
})

// Fill returns a value of the type with the text in every string, and one item in every list.
// Fields whose names match fixed are not free text, and get a constant.
func Fill(t reflect.Type, text string, fixed *regexp.Regexp) any {
	value := reflect.New(t).Elem()
	fill(value, text, fixed, 0)
	return value.Interface()
}

func fill(v reflect.Value, text string, fixed *regexp.Regexp, depth int) {
	const maxDepth = 12
	switch {
	case depth > maxDepth, v.Type() == reflect.TypeFor[json.RawMessage]():
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[messages.Text]():
		for field, member := range v.Fields() {
			if fixed.MatchString(field.Name) {
				fill(member, "x", fixed, depth+1)
			} else {
				fill(member, text, fixed, depth+1)
			}
		}
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		v.Set(reflect.ValueOf(messages.Untranslated(text)))
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(text)
	case v.Kind() == reflect.String:
		v.SetString("x") // A named string type has a fixed set of values.
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(2)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, fixed, depth+1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text, fixed, depth+1)
	}
}
