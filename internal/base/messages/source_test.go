package messages

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	// sayCall matches the messages in templates and scripts. tomlMessage matches the messages in advice.toml and clients.toml.
	sayCall     = regexp.MustCompile(`\b[sS]ay[ (]("(?:[^"\\]|\\.)*")`)
	tomlMessage = regexp.MustCompile(`(?m)^(?:why|advice) = (".*")$`)
	// flagDefinition matches pflag's methods, whose last argument is the help.
	flagDefinition = regexp.MustCompile(`^(Bool|String|StringArray|Uint16)(Var)?P?$`)
	verb           = regexp.MustCompile(`%(\[\d\])?[-+#\d.]*(\[\d\])?[a-zA-Z]`)
)

// declaredIn lists the fields whose strings are passed to [Translatable], by package.
var declaredIn = map[string][]string{"cli": {"Short", "Long"}, "catalogue": {"Title"}, "post": {"About"}}

// sourceScanner collects the message ids in the product's code, with their positions.
type sourceScanner struct {
	t     *testing.T
	set   *token.FileSet
	files []*ast.File
	// idPosition maps each function that takes a message id to the index of that argument.
	idPosition map[string]int
	ids        map[string]string
}

// messagesInSource returns the position of every message id.
// A function takes an id if its last parameters are "format string, args ...any".
func messagesInSource(t *testing.T) map[string]string {
	s := &sourceScanner{t: t, set: token.NewFileSet(), idPosition: map[string]int{}, ids: map[string]string{}}
	if err := filepath.WalkDir("../..", s.read); err != nil {
		t.Fatal(err)
	}
	for _, visit := range []func(pkg string, node ast.Node){s.findFunctions, s.findIDs} {
		for _, file := range s.files {
			for node := range ast.Preorder(file) {
				visit(file.Name.Name, node)
			}
		}
	}
	return s.ids
}

func (s *sourceScanner) read(path string, entry fs.DirEntry, err error) error {
	switch extension := filepath.Ext(path); {
	case err != nil:
		return err
	case slices.Contains([]string{"sandbox", "testenv", "testdata", "third_party"}, entry.Name()):
		return fs.SkipDir
	case extension == ".go" && !strings.HasSuffix(path, "_test.go"):
		file, err := parser.ParseFile(s.set, path, nil, 0)
		s.files = append(s.files, file)
		return err
	case slices.Contains([]string{".tmpl", ".html", ".js", ".toml"}, extension):
		text, err := os.ReadFile(path)
		for _, match := range append(sayCall.FindAllSubmatch(text, -1), tomlMessage.FindAllSubmatch(text, -1)...) {
			id, _ := strconv.Unquote(string(match[1]))
			s.ids[id] = path
		}
		return err
	}
	return nil
}

func (s *sourceScanner) findFunctions(pkg string, node ast.Node) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		s.addFunction(pkg, node.Name.Name, node.Type, node.Recv != nil)
	case *ast.AssignStmt:
		if function, ok := node.Rhs[0].(*ast.FuncLit); ok {
			s.addFunction(pkg, nameOf(node.Lhs[0]), function.Type, false)
		}
	}
}

func (s *sourceScanner) addFunction(pkg, name string, function *ast.FuncType, isMethod bool) {
	var parameters []string
	for _, field := range function.Params.List {
		for _, parameter := range field.Names {
			parameters = append(parameters, parameter.Name)
		}
	}
	position := len(parameters) - 2
	if position < 0 || parameters[position] != "format" || parameters[position+1] != "args" {
		return
	}
	switch {
	case !isMethod:
		s.idPosition[pkg+"."+name] = position
	case token.IsExported(name):
		s.idPosition["."+name] = position
	default:
		s.idPosition[pkg+".."+name] = position
	}
}

func (s *sourceScanner) findIDs(pkg string, node ast.Node) {
	switch node := node.(type) {
	case *ast.CallExpr:
		s.findInCall(pkg, node)
	case *ast.KeyValueExpr:
		if slices.Contains(declaredIn[pkg], nameOf(node.Key)) {
			s.add(node.Value)
		}
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			if field, ok := node.Lhs[i].(*ast.SelectorExpr); ok && slices.Contains(declaredIn[pkg], field.Sel.Name) {
				s.add(value)
			}
		}
	case *ast.Field:
		// If an argument has a hint or is hidden from models, its about tag is translated for the command line's help.
		if tag, _ := literal(node.Tag); reflect.StructTag(tag).Get("hint") != "" || reflect.StructTag(tag).Get("arg") == "notForModel" {
			s.ids[reflect.StructTag(tag).Get("about")] = s.set.Position(node.Pos()).String()
		}
	}
}

func (s *sourceScanner) findInCall(pkg string, call *ast.CallExpr) {
	name := nameOf(call.Fun)
	keys := []string{pkg + "." + name}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		keys = []string{nameOf(selector.X) + "." + name, "." + name, pkg + ".." + name}
	}
	if pkg == "cli" && (name == "group" || flagDefinition.MatchString(name) && len(call.Args) > 2) {
		s.add(call.Args[len(call.Args)-1])
	}
	for _, key := range keys {
		position, takesID := s.idPosition[key]
		if !takesID || position >= len(call.Args) {
			continue
		}
		if id := call.Args[position]; !s.add(id) && nameOf(id) != "format" {
			s.t.Errorf("%s: a message's id must be a string literal", s.set.Position(id.Pos()))
		}
		for _, arg := range call.Args[position+1:] {
			if text, ok := literal(arg); ok && strings.Contains(text, " ") {
				s.t.Errorf("%s: %q is an argument, and so would not be translated", s.set.Position(arg.Pos()), text)
			}
		}
	}
}

func (s *sourceScanner) add(node ast.Expr) (isLiteral bool) {
	id, isLiteral := literal(node)
	if isLiteral {
		s.ids[id] = s.set.Position(node.Pos()).String()
	}
	return isLiteral
}

func literal(node ast.Expr) (text string, ok bool) {
	switch node := node.(type) {
	case *ast.BasicLit:
		if node != nil && node.Kind == token.STRING {
			text, err := strconv.Unquote(node.Value)
			return text, err == nil
		}
	case *ast.BinaryExpr:
		left, leftOK := literal(node.X)
		right, rightOK := literal(node.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

func nameOf(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return node.Sel.Name
	}
	return ""
}

// argumentsOf returns the positions of the arguments that a format prints.
func argumentsOf(format string) (used []int) {
	count := len(verb.FindAllString(strings.ReplaceAll(format, "%%", ""), -1))
	Text{format, make([]argument, count)}.format(func(i int, _ string) string {
		used = append(used, i)
		return ""
	})
	return slices.Compact(slices.Sorted(slices.Values(used)))
}

func TestEveryLanguageTranslatesEveryMessage(t *testing.T) {
	ids := messagesInSource(t)
	hasWords := regexp.MustCompile(`[A-Za-z]`)
	for _, language := range Languages() {
		if language == English {
			continue
		}
		translations := language.locale().Messages
		for id, position := range ids {
			if translations[id] == "" && hasWords.MatchString(verb.ReplaceAllString(id, "")) {
				t.Errorf("%s: %s.toml lacks %q", position, language, id)
			}
		}
		for id, translation := range translations {
			if ids[id] == "" {
				t.Errorf("%s.toml has an unused message: %q", language, id)
			}
			if !slices.Equal(argumentsOf(id), argumentsOf(translation)) {
				t.Errorf("%q and %q take different arguments", id, translation)
			}
		}
	}
}
