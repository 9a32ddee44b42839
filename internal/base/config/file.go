package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// settingsFile is the content of config.toml.
type settingsFile struct {
	top      table
	accounts map[string]table
	problems []xhs.Problem
}

// table holds the settings of the file's top level, or those of one account.
type table struct {
	fileName string
	// prefix is what precedes a setting's name in its full key, such as "accounts.side.".
	prefix string
	values map[string]string
}

func (t table) without(keys []string) table {
	t.values = maps.Clone(t.values)
	for _, key := range keys {
		delete(t.values, key)
	}
	return t
}

// unquotedValue matches a line with an unquoted value, such as approval = writes. The TOML parser misreports that as a bad number.
var unquotedValue = xhs.LazyRegexp(`^\s*[\w-]+\s*=\s*[^\s'"\[{]`)

// unquotedAccount matches a table header whose account name needs quotes in TOML, such as [accounts.小号]. Group 2 is the name.
var unquotedAccount = xhs.LazyRegexp(`(?mi)^([ \t]*\[accounts\.)([\w-]*[^\x00-\x7f][\pL\pN_-]*)([.\]])`)

// whitespaceFixer normalizes the line endings and no-break spaces that old editors and web pages introduce.
var whitespaceFixer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0=\u00a0", " = ", "\u00a0=", " =", "=\u00a0", "= ")

// readFile reads config.toml. If it fails, it returns empty settings with the error.
func readFile(name string) (*settingsFile, error) {
	f := &settingsFile{top: table{fileName: name, values: map[string]string{}}, accounts: map[string]table{}}
	data, err := os.ReadFile(name)
	data = []byte(whitespaceFixer.Replace(string(xhs.DecodeText(data))))
	data = unquotedAccount().ReplaceAll(data, []byte(`$1"$2"$3`))
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	var parsed map[string]any
	if err == nil {
		err = toml.Unmarshal(data, &parsed)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		cause := messages.New("%s", strings.TrimPrefix(err.Error(), "toml: "))
		if lines := strings.Split(string(data), "\n"); line <= len(lines) && unquotedValue().MatchString(lines[line-1]) {
			cause = messages.New("the value needs straight quotes around it; only true, false and numbers need no quotes")
		}
		return f, xhs.Invalid(xhs.Problemf(name, "line %d: %s", line, cause)).
			Then(`Write one setting a line, as name = 'value'. A Windows path needs single quotes.`)
	} else if err != nil {
		return f, xhs.Invalid(xhs.Problemf(name, "%v", err)).Then("Correct or remove the file.")
	}
	f.add(f.top, "", parsed)
	return f, nil
}

// add stores parsed settings in a table. Each key is the prefix, such as "cards.", followed by the setting's normalized name.
func (f *settingsFile) add(to table, prefix string, parsed map[string]any) {
	for name, value := range parsed {
		key := prefix + strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "xhs_")
		inner, isTable := value.(map[string]any)
		switch {
		case isTable && key == cardsTable:
			f.add(to, key+".", inner)
			continue
		case isTable && to.prefix+key == accountsTable:
			f.addAccounts(inner)
			continue
		case isTable && key == "account":
			f.reportBadAccountSection(key)
			continue
		}
		if _, isDuplicate := to.values[key]; isDuplicate {
			f.report(messages.New("%s is set twice", to.prefix+key))
		}
		// An empty list would flatten to "", which for these two settings means that everything is allowed.
		if list, ok := value.([]any); ok && len(list) == 0 && (key == "media_dirs" || key == "tools") {
			value = "none"
		}
		to.values[key] = flatten(value)
		if strings.ContainsRune(to.values[key], utf8.RuneError) {
			f.report(messages.New("%s is not UTF-8 text; save the file as UTF-8", to.prefix+key))
		}
	}
}

func (f *settingsFile) addAccounts(parsed map[string]any) {
	for name, value := range parsed {
		name = strings.ToLower(name)
		settings, isTable := value.(map[string]any)
		if !isTable || !isAccountName(name) {
			f.reportBadAccountSection(accountsTable + "." + name)
			continue
		}
		if _, exists := f.accounts[name]; !exists {
			f.accounts[name] = table{fileName: f.top.fileName, prefix: accountsTable + "." + name + ".", values: map[string]string{}}
		}
		f.add(f.accounts[name], "", settings)
	}
}

func (f *settingsFile) report(problem messages.Text) {
	f.problems = append(f.problems, xhs.Problem{Field: f.top.fileName, Message: problem})
}

func (f *settingsFile) reportBadAccountSection(name string) {
	f.report(messages.New("%q is not a valid account section; start each account's settings with a line such as [accounts.side]", name))
}

// rejectUnknown reports each setting that is not among the known ones, since a misspelt restriction must not be ignored.
func (f *settingsFile) rejectUnknown(known []string) {
	tables := []table{f.top}
	for _, name := range slices.Sorted(maps.Keys(f.accounts)) {
		tables = append(tables, f.accounts[name])
	}
	for _, t := range tables {
		for _, key := range slices.Sorted(maps.Keys(t.values)) {
			name, isCardKey := strings.CutPrefix(key, cardsTable+".")
			switch {
			case isCardKey && name != "home" && slices.Contains(known, name): // home is known, but cannot be set in the file.
				f.report(messages.New("%s is not a setting of cards; move it above the [%scards] line", name, t.prefix))
			case slices.Contains(known, cardsTable+"."+key):
				f.report(messages.New("%s is a setting of cards; move it below a [%scards] line", key, t.prefix))
			case t.prefix != "" && (key == "account" || key == "sandbox"):
				f.report(messages.New("%s cannot be set for one account; move it to the top of the file", t.prefix+key))
			case key == "home" || !slices.Contains(known, key):
				f.report(messages.New("%q is not a setting that this file supports", t.prefix+key))
			}
		}
	}
}

// flatten formats a TOML value as an environment variable would hold it, with one line per list item.
func flatten(value any) string {
	list, ok := value.([]any)
	if !ok {
		return fmt.Sprint(value)
	}
	lines := make([]string, len(list))
	for i, item := range list {
		lines[i] = fmt.Sprint(item)
	}
	return strings.Join(lines, "\n")
}
