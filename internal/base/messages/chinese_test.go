package messages

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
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
	// notForPeople are the files and folders whose words are for programs, models or a bug report, or are not words at all.
	notForPeople = regexp.MustCompile(`_test\.go$|^(sandbox|testenv)|^front/(oauth|report/log|transport/(body|clients|conn|events|guard|message|reply|sessions|sse|stdio|streamable|caller)|` +
		`gateway/(budget|prompts|resources))|^site/(outline|wire/(mask|shape))|^base/(browser/(script|find_macos)|protocol/server|access/grants|proxy)|` +
		`^content/(media/profile|markdown/(code|html|formulas)|postfile/labels|cards/page)`)
	// notSaid are the functions and fields whose text no person reads, or that have their own Chinese.
	notSaid = strings.Fields(`Error Warn Info Debug InfoContext ErrorContext Pattern MustCompile Fields Format Parse ParseInLocation panic HandleFunc Handle Set step
		Join TrimSuffix Fact Zh= Use: Command: Example: En: Zh: Hint: CSS: FunctionDeclaration: Description: Name: title: otherNames= accept= Instructions= untrusted= aboutWrites= aboutReactions=
		readCards Tool.About: Client.Title: transport.refuse`)
	// says are the functions whose text is a message even if it is one word.
	says  = strings.Fields("messages.New messages.Errorf messages.Own messages.Phrase Say xhs.Errorf xhs.Problemf Then warn advise")
	prose = regexp.MustCompile(`(?:^|[ \n(])[A-Za-z']{2,}[,:;]? (?:[a-z]{2,}\b|a |[%“]|$)|^(?:%[a-z]|[,;.])? [a-z]{2,}\b|^[A-Z][a-z]+(?: [A-Z][A-Za-z]+)*[.?!](?: |$)`)
	code  = regexp.MustCompile(`\.app/|^\s*(?:(?:toml|hujson|-- name): $|lookup $|dial tcp|default-src|--[a-z-]+[= ](?:--|MAP)|<|xhs-mcp [a-z]+ [-a-z]+[. ]|Mon, |[a-z]+ [A-Z]+$|(?:upload|key:|note|title:) \(?$|(?:usernote|library) [a-z]+$)`)
	said  = regexp.MustCompile(`\b(?:say|label) ("(?:[^"\\]|\\.)*")`)
)

// finder gathers the messages in the source, with where each is.
type finder struct {
	t     *testing.T
	files *token.FileSet
	pkg   string
	found map[string]string
}

func constant(node ast.Node) (text string, ok bool) {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(node.Value)
		return text, err == nil && node.Kind == token.STRING
	case *ast.BinaryExpr:
		left, leftOK := constant(node.X)
		right, rightOK := constant(node.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

func nameOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		if pkg := nameOf(node.X); slices.Contains([]string{"fmt", "errors", "xhs", "messages"}, pkg) && node.Sel.Name != "Pattern" {
			return pkg + "." + node.Sel.Name
		}
		return node.Sel.Name
	case *ast.ArrayType:
		return nameOf(node.Elt)
	case *ast.IndexExpr:
		return nameOf(node.X)
	}
	return ""
}

// visit looks for text within a function's arguments, a field or a declaration, which within names.
func (f finder) visit(root ast.Node, within, literal string) {
	if slices.ContainsFunc([]string{within, literal + "." + within, f.pkg + "." + within}, func(name string) bool { return slices.Contains(notSaid, name) }) {
		switch root.(type) {
		case *ast.BasicLit, *ast.BinaryExpr, *ast.CompositeLit:
			return
		}
		if call, ok := root.(*ast.CallExpr); ok && nameOf(call.Fun) == "fmt.Sprintf" {
			return
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if text, ok := constant(node); ok {
			f.see(node, text, within)
			return false
		}
		switch node := node.(type) {
		case *ast.Field:
			if node.Tag == nil {
				break
			} else if tag, _ := constant(node.Tag); reflect.StructTag(tag).Get("hint") != "" {
				f.see(node, reflect.StructTag(tag).Get("about"), "messages.Own")
			}
		case *ast.CallExpr:
			f.visit(node.Fun, "", "")
			for i, argument := range node.Args {
				// The first argument of Problemf names the field.
				if i > 0 || nameOf(node.Fun) != "xhs.Problemf" {
					f.visit(argument, nameOf(node.Fun), "")
				}
			}
		case *ast.CompositeLit:
			for _, element := range node.Elts {
				if pair, keyed := element.(*ast.KeyValueExpr); keyed {
					f.visit(pair.Value, nameOf(pair.Key)+":", nameOf(node.Type))
				} else {
					f.visit(element, "", literal+nameOf(node.Type))
				}
			}
		case *ast.ValueSpec:
			for _, value := range node.Values {
				f.visit(value, node.Names[0].Name+"=", "")
			}
		case *ast.BinaryExpr:
			joint := map[bool]string{true: "+"}[node.Op == token.ADD]
			f.visit(node.X, joint, "")
			f.visit(node.Y, joint, "")
		default:
			return true
		}
		return false
	})
}

func (f finder) see(node ast.Node, text, within string) {
	hasWords := strings.ContainsFunc(verb.ReplaceAllString(text, ""), func(r rune) bool { return r >= 'a' && r <= 'z' })
	isChinese := strings.ContainsFunc(text, func(r rune) bool { return r >= '一' && r <= '龥' }) && (!prose.MatchString(text) || strings.Contains(text, " / "))
	if !hasWords || isChinese || !slices.Contains(says, within) && (!prose.MatchString(text) || code.MatchString(text)) {
		return
	}
	at := f.files.Position(node.Pos())
	if within == "+" || strings.HasPrefix(within, "fmt.") || within == "errors.New" {
		f.t.Errorf("%s: %.60q is put together outside a message, and so cannot be translated", at, text)
	} else if f.found[text] == "" {
		f.found[text] = at.String()
	}
	if _, listed := chinese().Messages[text]; listed && within == "messages.Phrase" {
		f.t.Errorf("%s: %q belongs among the phrases", at, text)
	}
}

func messagesInSource(t *testing.T) map[string]string {
	f := finder{t: t, files: token.NewFileSet(), found: map[string]string{}}
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, _ fs.DirEntry, err error) error {
		path := filepath.Join("../..", name)
		switch {
		case err != nil || notForPeople.MatchString(name):
			return err
		case strings.HasSuffix(name, ".go"):
			file, err := parser.ParseFile(f.files, path, nil, 0)
			if err == nil {
				f.pkg = file.Name.Name
				f.visit(file, "", "")
			}
			return err
		case strings.HasSuffix(name, ".tmpl"):
			text, err := os.ReadFile(path)
			for _, match := range said.FindAllSubmatch(text, -1) {
				id, _ := strconv.Unquote(string(match[1]))
				f.found[id] = path
			}
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return f.found
}

// takes returns which arguments a format prints, by their places.
func takes(format string) []int {
	var taken []int
	slots := make([]any, 9)
	for i := range slots {
		slots[i] = slot(func(string) string {
			taken = append(taken, i)
			return ""
		})
	}
	_ = fmt.Sprintf(format, slots[:min(9, len(verb.FindAllString(strings.ReplaceAll(format, "%%", ""), -1)))]...)
	return slices.Compact(slices.Sorted(slices.Values(taken)))
}

func TestEveryMessageIsInChinese(t *testing.T) {
	found := messagesInSource(t)
	all := map[string]string{}
	for _, table := range []map[string]string{chinese().Messages, chinese().Phrases, chinese().Words} {
		maps.Copy(all, table)
	}
	var missing []string
	for id, at := range found {
		if all[id] == "" {
			missing = append(missing, fmt.Sprintf("%s\t%q", at, id))
		}
	}
	if slices.Sort(missing); len(missing) > 0 {
		t.Errorf("zh.toml lacks:\n%s", strings.Join(missing, "\n"))
	}
	for id, translation := range all {
		if !slices.Equal(takes(id), takes(translation)) {
			t.Errorf("%q and %q take different arguments", id, translation)
		}
		if found[id] == "" && chinese().Words[id] == "" && chinese().Libraries[id] == "" {
			t.Errorf("nothing says %q", id)
		}
	}
}

func TestAChineseReader(t *testing.T) {
	reader := Audience{Lang: Chinese, Terminal: true}
	for want, message := range map[string]Text{
		"请用 `xhs-mcp jobs` 查看最近的任务。":                        New("List the recent ones with %v.", Jobs),
		"上传第 2 张图片（共 3 张）时：页面没有走到这一步":                       New("while %s: %s", Own(Phrase("uploading image %d of %d", 2, 3)), Own("the page never got that far")),
		"弹窗写的是“waiting for its turn”，与“a note”对不上；没有删除任何内容": New("the dialog says “%s”, which is not about “%s”; nothing was deleted", "waiting for its turn", "a note"),
		"100% done，private": New("%s，%s", Own("100% done"), "private"),
	} {
		if got := reader.Word(message); got != want {
			t.Errorf("%v is %q, want %q", message, got, want)
		}
	}
	if got := Pad("点赞 ☕️", 8) + "|"; got != "点赞 ☕️ |" {
		t.Errorf("got %q", got)
	}
}
