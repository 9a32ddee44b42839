package console

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

const libraryPageSize = 20

type libraryPage struct {
	xhs.Query
	xhs.Page[xhs.LibraryItem]
	Kinds    []xhs.ItemKind
	Orders   []xhs.Order
	Holdings xhs.LibraryStats
	// Next is the query string of the next page.
	Next template.URL
	// Closed is set while no library is open, for example after a logout.
	Closed bool
	// Problem is the error in the search. The form is still shown, so that the user can fix it.
	Problem *xhs.Error
}

// choiceOf returns the choice that matches asked, or the first choice if none does.
func choiceOf[Choice ~string](choices []Choice, asked string) Choice {
	return choices[max(0, slices.Index(choices, Choice(asked)))]
}

func (c *Console) library(v visit) (any, error) {
	page := libraryPage{Kinds: []xhs.ItemKind{"", xhs.NoteItem, xhs.CommentItem}, Orders: xhs.Orders}
	page.Query = xhs.Query{
		Text: strings.TrimSpace(v.FormValue("q")), Kind: choiceOf(page.Kinds, v.FormValue("kind")),
		Sort: choiceOf(page.Orders, v.FormValue("sort")), Mine: v.FormValue("mine") != "",
	}
	library, err := c.account.Library.Open()
	page.Closed = err != nil
	if page.Closed {
		return page, nil
	}
	query := page.Query
	if !v.Form.Has("sort") && query.Text == "" {
		// By default, show the most recently read notes.
		query.Kind, query.Sort = xhs.NoteItem, "recent"
	}
	page.Page, err = c.account.Library.Search(v.Context(), query, xhs.Window{Cursor: v.FormValue("from"), Limit: libraryPageSize})
	if xhs.IsKind(err, xhs.InvalidInput) {
		page.Problem = xhs.AsError(err)
	} else if err != nil {
		return nil, err
	}
	next := v.URL.Query()
	next.Set("from", page.NextCursor)
	page.Next = template.URL(next.Encode())
	page.Holdings, err = library.Stats(v.Context())
	return page, err
}

type savedNotePage struct {
	*xhs.Copy
	Text     string
	PostedAt time.Time
}

// savedNote shows the library's copy of a note. Its pictures are left out, since they would come from the site.
func (c *Console) savedNote(v visit) (any, error) {
	library, err := c.account.Library.Open()
	if err != nil {
		return nil, err
	}
	kept, err := library.Copy(v.Context(), v.FormValue("note"))
	if kept == nil {
		return savedNotePage{}, err
	}
	return savedNotePage{kept, strings.ReplaceAll(kept.Note.Desc, "[话题]#", ""), time.UnixMilli(kept.Note.Time)}, nil
}
