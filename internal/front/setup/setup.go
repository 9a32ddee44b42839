// Package setup adds xhs-mcp to an MCP client's configuration file.
//
// The file belongs to the user. It is edited in place, one value at a time, which preserves
// its comments, order and layout, and any extra keys in the server's entry.
package setup

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Server is the entry to add: how a client starts xhs-mcp.
type Server struct {
	Name, Command string
	Args          []string
	Env           map[string]string
	// ForwardedVariables names the client's environment variables that the server needs.
	ForwardedVariables []string
}

type Outcome struct {
	File    string `json:"file,omitempty"`
	Changed bool   `json:"changed"`
	// Backup is empty if there was no file, or nothing to change.
	Backup   string          `json:"backup,omitempty"`
	Warnings []messages.Text `json:"warnings,omitempty"`
}

type format interface {
	decode(text []byte) (map[string]any, error)
	// set returns text with the value set at path. text must be valid.
	set(text []byte, path []string, value any) ([]byte, error)
}

// serverNamePattern matches the names that every client accepts. Some clients build tool names from the server's name.
var serverNamePattern = xhs.LazyRegexp(`^[A-Za-z0-9_-]+$`)

func (s Server) checkName() error {
	if !serverNamePattern().MatchString(s.Name) {
		return xhs.Invalid(xhs.Problemf("name", "clients take only ASCII letters, digits, - and _ in a server's name, not %q", s.Name)).
			Then("Choose one with --name.")
	}
	return nil
}

// Snippet returns a configuration that holds the server and nothing else.
func (c Client) Snippet(s Server) ([]byte, error) {
	if err := s.checkName(); err != nil {
		return nil, err
	}
	text, _, err := c.edit(nil, s)
	return text, err
}

// Install adds the server to the file or updates its entry. It backs the file up first, and does not touch a file that it cannot parse.
func (c Client) Install(file string, s Server) (Outcome, error) {
	outcome := Outcome{File: file}
	if err := s.checkName(); err != nil {
		return outcome, err
	}
	raw, text, err := readConfigFile(file)
	var edited []byte
	if err == nil {
		edited, outcome.Warnings, err = c.edit(text, s)
	}
	if err != nil {
		return outcome, xhs.Invalid(xhs.Problemf(file, "%v", err)).
			Then("The file was not changed. Correct it, or add the entry yourself: --print shows it.")
	}
	outcome.Changed = !bytes.Equal(edited, text)
	if !outcome.Changed {
		return outcome, nil
	}
	outcome.Backup, err = writeConfigFile(file, raw, edited)
	if err != nil {
		return outcome, xhs.Errorf(xhs.Unavailable, "cannot write %s: %v", file, err).
			Then("Check the permissions of its folder, or add the entry yourself: --print shows it.")
	}
	return outcome, nil
}

type field struct {
	path  []string
	value any
}

func (c Client) edit(text []byte, s Server) (edited []byte, warnings []messages.Text, err error) {
	before, err := c.format().decode(text)
	if err != nil {
		return nil, nil, err
	}
	oldEntry, _ := lookUp(before, c.Section, s.Name).(map[string]any)
	if oldEntry["url"] != nil || oldEntry["httpUrl"] != nil || oldEntry["serverUrl"] != nil {
		return nil, nil, messages.Errorf("%q is already the name of a server with a URL; "+
			"use --name to add xhs-mcp under another name", s.Name)
	}
	if oldEntry["args"] != nil && !sameJSON(oldEntry["args"], s.Args) {
		warnings = append(warnings,
			messages.New("The entry's arguments were %s, and are now %s.", toJSON(oldEntry["args"]), toJSON(s.Args)))
	}
	// An existing XHS_HOME stays in the entry, since the user's login and drafts may be in that folder. Warn that s has no XHS_HOME.
	if home := lookUp(oldEntry, "env", "XHS_HOME"); home != nil && s.Env["XHS_HOME"] == "" {
		warnings = append(warnings, messages.New("The entry keeps its data folder, %s, but this terminal uses the default folder. "+
			"They do not share a login, drafts or a record of what was posted. "+
			"Set XHS_HOME in this terminal too, or remove it from the entry.", toJSON(home)))
	}

	for _, f := range c.fieldsToSet(s, oldEntry) {
		path := slices.Concat([]string{c.Section, s.Name}, f.path)
		if sameJSON(lookUp(before, path...), f.value) {
			continue
		}
		text, err = c.format().set(text, path, f.value)
		if err != nil {
			return nil, nil, err
		}
		after, err := c.format().decode(text) // Read the value back, to check that the edit worked.
		if err != nil || !sameJSON(lookUp(after, path...), f.value) {
			return nil, nil, messages.Errorf("%s cannot be set, because the file lists its servers in a form that setup cannot "+
				"edit", strings.Join(path, "."))
		}
	}
	return text, warnings, nil
}

// fieldsToSet returns the values that the server's entry must have. Their paths are relative to the entry.
func (c Client) fieldsToSet(s Server, oldEntry map[string]any) []field {
	var fields []field
	add := func(value any, path ...string) { fields = append(fields, field{path, value}) }
	if c.NeedsType {
		add("stdio", "type")
	}
	add(s.Command, "command")
	add(s.Args, "args")
	if c.ForwardKey != "" && len(s.ForwardedVariables) > 0 && oldEntry[c.ForwardKey] == nil {
		add(s.ForwardedVariables, c.ForwardKey)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		add(s.Env[name], "env", name)
	}
	return fields
}

func lookUp(value any, path ...string) any {
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func sameJSON(a, b any) bool { return toJSON(a) == toJSON(b) }

// toJSON encodes a value as JSON. For a string or a list of strings, the result is valid TOML too.
func toJSON(value any) string {
	text, _ := xhs.EncodeJSON(value) // A value that cannot be encoded gives "", which equals no value that setup writes.
	return string(text)
}

func lineBreakOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
