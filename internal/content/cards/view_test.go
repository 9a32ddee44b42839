package cards

import (
	_ "embed"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/content/media"
)

//go:embed testdata/elements.js
var elementsScript browser.Script

const lake = "lake view.png"

type element struct {
	Text                     string
	Page, Lines              int
	Left, Top, Width, Height float64
	Color, FontFamily        string
}

// view is a page that has been laid out.
type view struct {
	layoutResult
	t   *testing.T
	tab *browser.Tab
}

func (v view) find(selector string) []element {
	v.t.Helper()
	found, err := browser.Run[[]element](v.t.Context(), v.tab, elementsScript, selector)
	check(v.t, err)
	return found
}

func (v view) texts(selector string) (texts []string) {
	v.t.Helper()
	for _, e := range v.find(selector) {
		texts = append(texts, e.Text)
	}
	return texts
}

func withTestdataDir(t testing.TB, d Draft) Draft {
	dir, err := filepath.Abs("testdata")
	check(t, err)
	d.Dir = dir
	return d
}

func mustCompose(t testing.TB, d Draft) htmlPage {
	t.Helper()
	p, err := compose(t.Context(), withTestdataDir(t, d), media.Rules{})
	check(t, err)
	return p
}

func inspect(t *testing.T, r *Renderer, p htmlPage, look func(view)) {
	t.Helper()
	check(t, r.inTab(t.Context(), func(tab *browser.Tab) error {
		l, err := layOut(t.Context(), tab, p)
		if err == nil {
			look(view{l, t, tab})
		}
		return err
	}))
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
