// Package docs checks that the documentation's links, and the paths by which the source names its pages, lead somewhere.
package docs

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var project = os.DirFS("../..")

// generatedFolders hold build output and installed tools, which are not the project's own files.
var generatedFolders = []string{".git", ".tools", "bin", "dist", "node_modules"}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, problem := range brokenLinks(t, project) {
		t.Error(problem)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"image.png": {},
		"sub/b.md":  {Data: []byte("# The `site's` page, 2\n## 只排版，自己发\n## Same\n## Same\n```\n# Code\n```\n[up](../a.md#top)")},
		"a.md": {Data: []byte(`# Top
[ok](sub/b.md#the-sites-page-2) [ok](sub/b.md#只排版自己发) [ok](sub/b.md#same-1) [ok](#top) [ok](sub) ![ok](image.png)
[ok](https://example.com/missing.md) ` + "`[ok](in-code.md)`" + `

| [bad](missing.md) | ![bad](missing.png) |
|---|---|
| [bad](sub/b.md#code) | [bad](#same) [bad](Sub/B.md) [bad](../a.md) |
`)},
	}
	want := []string{
		"a.md: missing.md: no such file",
		"a.md: missing.png: no such file",
		"a.md: sub/b.md#code: no such heading",
		"a.md: #same: no such heading",
		"a.md: Sub/B.md: no such file",
		"a.md: ../a.md: no such file",
	}
	if diff := cmp.Diff(want, brokenLinks(t, files)); diff != "" {
		t.Errorf("broken links (-want +got):\n%s", diff)
	}
}

func TestGuideIsInBothLanguages(t *testing.T) {
	pages, err := fs.Glob(project, "docs/guide/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("found no guide pages:", err)
	}
	for _, page := range pages {
		name := strings.TrimSuffix(strings.TrimSuffix(page, ".md"), ".zh-CN")
		for _, translation := range []string{name + ".md", name + ".zh-CN.md"} {
			if !slices.Contains(pages, translation) {
				t.Errorf("%s has no translation %s", page, translation)
			}
		}
	}
}

func TestPagesNamedInTheSourceExist(t *testing.T) {
	// A URL is matched whole, so that another project's pages can be told from ours.
	pagePath := regexp.MustCompile(`https?://\S+|\bdocs/[\w./-]+\.md\b`)
	names, found := filesIn(t, project), 0
	for _, name := range names {
		if path.Ext(name) == ".md" {
			continue
		}
		content := read(t, project, name)
		if !bytes.Contains(content, []byte("docs/")) {
			continue
		}
		for _, page := range pagePath.FindAllString(string(content), -1) {
			if !strings.HasPrefix(page, "docs/") {
				continue
			}
			found++
			if !slices.Contains(names, page) {
				t.Errorf("%s names %s, which does not exist", name, page)
			}
		}
	}
	if found == 0 {
		t.Error("found no page named in the source")
	}
}

// brokenLinks describes each relative link or image, in any Markdown file, whose file or heading does not exist.
func brokenLinks(t *testing.T, files fs.FS) (problems []string) {
	t.Helper()
	names := filesIn(t, files)
	pages := map[string]page{}
	for _, name := range names {
		if path.Ext(name) == ".md" {
			pages[name] = parse(read(t, files, name))
		}
	}
	for _, name := range names {
		for _, link := range pages[name].links {
			address, err := url.Parse(link)
			if err != nil {
				problems = append(problems, fmt.Sprintf("%s: %v", name, err))
				continue
			}
			if address.IsAbs() {
				continue
			}
			target := name
			if address.Path != "" {
				target = path.Join(path.Dir(name), address.Path)
			}
			// Names are compared instead of opened, so that wrong letter case fails on every file system.
			exists := slices.ContainsFunc(names, func(file string) bool { return file == target || strings.HasPrefix(file, target+"/") })
			linked, isPage := pages[target]
			switch {
			case !exists:
				problems = append(problems, fmt.Sprintf("%s: %s: no such file", name, link))
			case isPage && address.Fragment != "" && !linked.anchors[address.Fragment]:
				problems = append(problems, fmt.Sprintf("%s: %s: no such heading", name, link))
			}
		}
	}
	return problems
}

type page struct {
	links   []string
	anchors map[string]bool
}

func parse(source []byte) page {
	p := page{anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	visit(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			base := anchorOf(node, source)
			anchor := base
			for n := 1; p.anchors[anchor]; n++ {
				anchor = fmt.Sprintf("%s-%d", base, n)
			}
			p.anchors[anchor] = true
		}
	})
	return p
}

// anchorOf follows GitHub's rule. Goldmark's own heading ids leave out Chinese.
func anchorOf(heading *ast.Heading, source []byte) string {
	var title strings.Builder
	visit(heading, func(node ast.Node) {
		if words, ok := node.(*ast.Text); ok {
			title.Write(words.Value(source))
		}
	})
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title.String())
}

// visit calls f for a node and everything in it, in document order.
func visit(node ast.Node, f func(ast.Node)) {
	f(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, f)
	}
}

func filesIn(t *testing.T, files fs.FS) (names []string) {
	t.Helper()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(generatedFolders, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func read(t *testing.T, files fs.FS, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
