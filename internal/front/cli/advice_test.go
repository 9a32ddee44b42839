package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/catalogue"
)

func newRootCommand() (*app, *cobra.Command) {
	a := &app{config: new(config.Config)}
	root := a.rootCommand()
	a.addToolCommands(root)
	return a, root
}

// A message may name a command only through a messages.Step. When the user pastes that command into a shell with no
// XHS_ variables, it must select the same account as the process that suggested it.
func TestSlowSuggestedCommandsUseTheSameAccount(t *testing.T) {
	t.Run("no command is hard-coded", testNoCommandIsHardCoded)
	if runtime.GOOS == "windows" {
		t.Skip("the rest needs a POSIX shell")
	}
	for _, name := range []string{"XHS_HOME", "XHS_ACCOUNT", "XHS_SANDBOX"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", t.TempDir())
	homeToQuote, homeWithSettings := filepath.Join(t.TempDir(), "my 'data' $(x)"), t.TempDir()
	if err := os.WriteFile(filepath.Join(homeWithSettings, "config.toml"), []byte("sandbox = true\naccount = 'shop'"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, variables := range []map[string]string{
		{"XHS_SANDBOX": "true"},
		{"XHS_ACCOUNT": "小店"},
		{"XHS_SANDBOX": "true", "XHS_ACCOUNT": "shop", "XHS_HOME": homeToQuote},
		{"XHS_SANDBOX": "false", "XHS_ACCOUNT": "default", "XHS_HOME": homeWithSettings},
	} {
		original, err := config.Load(nil, func(name string) string { return variables[name] })
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range append(slices.Clone(messages.Steps), messages.WaitForJob("job-1")) {
			line := original.Audience.Command(step)
			words, err := exec.Command("sh", "-c", `printf '%s\n' `+line).Output()
			if err != nil {
				t.Fatal(line, err)
			}
			a, root := newRootCommand()
			command, rest, err := root.Find(strings.Split(strings.TrimSpace(string(words)), "\n")[1:])
			if err == nil {
				err = command.ParseFlags(rest)
			}
			if err == nil {
				err = a.loadSettings(command.Flags())
			}
			if err != nil || command.CommandPath() != "xhs-mcp "+step.Command || a.config.Dir != original.Dir ||
				a.config.Sandbox != original.Sandbox {
				t.Errorf("%s runs %q in %s, not %s (%v)", line, command.CommandPath(), a.config.Dir, original.Dir, err)
			}
			if tool := catalogue.Lookup(step.Tool); step.Tool != "" && (tool == nil || tool.Command != step.Command) {
				t.Errorf("%s is not the tool of %s", step.Tool, step.Command)
			}
		}
	}
}

func testNoCommandIsHardCoded(t *testing.T) {
	_, root := newRootCommand()
	names := []string{"-"}
	for _, command := range root.Commands() {
		names = append(names, command.Name()+`\b`)
	}
	command := regexp.MustCompile(`xhs-mcp (` + strings.Join(names, "|") + `).*`)
	// A message must not name a tool, because its reader may be at a terminal.
	// It must not name a page in docs/ either, because the docs are not installed with the program.
	inMessage := regexp.MustCompile(`\bxhs_[a-z]|docs/`)
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		switch filepath.Ext(path) {
		case ".tmpl", ".html", ".toml", ".js":
			text, err := os.ReadFile(path)
			if found := command.Find(text); found != nil {
				t.Errorf("%s: %s", path, found)
			}
			return err
		case ".go":
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			visitStringLiterals(file, false, func(text string, isMessage bool) {
				// A command's examples are indented, and are not advice.
				if command.MatchString(text) && !strings.HasPrefix(text[1:], "  xhs-mcp") || isMessage && inMessage.MatchString(text) {
					t.Errorf("%s: %s", path, text)
				}
			})
			return err
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

// visitStringLiterals calls visit for each string literal under root. isMessage is true inside a call that creates a message.
func visitStringLiterals(root ast.Node, isMessage bool, visit func(text string, isMessage bool)) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			visit(node.Value, isMessage)
		case *ast.CallExpr:
			name, ok := node.Fun.(*ast.SelectorExpr)
			if ok && !isMessage && slices.Contains([]string{"New", "Errorf", "Problemf", "Then", "warn", "advise"}, name.Sel.Name) {
				visitStringLiterals(node, true, visit)
				return false
			}
		}
		return true
	})
}
