package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// unquoted matches a line with an unquoted value, such as approval = writes, which the TOML parser would report as a bad number.
var unquoted = xhs.Pattern(`^\s*[\w-]+\s*=\s*[^\s'"\[{]`)

// typedSpaces normalizes the line endings and no-break spaces that old editors and web pages introduce.
var typedSpaces = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0=\u00a0", " = ", "\u00a0=", " =", "=\u00a0", "= ")

func (s *sources) readFile(home string) error {
	s.fileName = Paths{Home: home}.SettingsFile()
	data, err := os.ReadFile(s.fileName)
	data = []byte(typedSpaces.Replace(string(xhs.Text(data))))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var table map[string]any
	if err == nil {
		err = toml.Unmarshal(data, &table)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		cause := messages.New("%s", strings.TrimPrefix(err.Error(), "toml: "))
		if lines := strings.Split(string(data), "\n"); line <= len(lines) && unquoted().MatchString(lines[line-1]) {
			cause = messages.New("the value needs straight quotes around it; only true, false and numbers go without")
		}
		return xhs.Invalid(xhs.Problemf(s.fileName, "line %d: %s", line, cause)).
			Then(`Write one setting a line, as name = 'value'. A Windows path needs single quotes.`)
	} else if err != nil {
		return xhs.Invalid(xhs.Problemf(s.fileName, "%v", err)).Then("Correct or remove the file.")
	}
	s.file = map[string]string{}
	s.addTable("", table)
	return nil
}

// addTable stores a table's settings under their names, after a prefix such as "cards.".
func (s *sources) addTable(prefix string, table map[string]any) {
	for name, value := range table {
		key := prefix + strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "xhs_")
		if inner, ok := value.(map[string]any); ok && key == cardsTable {
			s.addTable(key+".", inner)
			continue
		}
		if _, twice := s.file[key]; twice {
			s.problems = append(s.problems, xhs.Problemf(s.fileName, "%s is set twice", key))
		}
		// An empty allowlist must not be treated as "no restriction".
		if list, ok := value.([]any); ok && len(list) == 0 && (key == "media_dirs" || key == "tools") {
			value = "none"
		}
		s.file[key] = flatten(value)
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
