package console

import (
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

const libraryPageSize = 20

type libraryPage struct {
	xhs.LibraryQuery
	xhs.Page[xhs.LibraryItem]
	Kinds  []xhs.ItemKind // "" means every kind
	Orders []xhs.Order
	Totals xhs.LibraryStats
	Next   template.URL // the next page's query string
	// Search is the page's own query string, for the link back from a note's page.
	Search string
	// Closed is set while no library is open, for example after a logout.
	Closed bool
	// Problem says what is wrong with the query. The form stays, so that the user can fix the query.
	Problem *xhs.Error
}

// choiceOf returns the value if it is one of the choices, or else the first choice.
func choiceOf[Choice ~string](choices []Choice, value string) Choice {
	return choices[max(0, slices.Index(choices, Choice(value)))]
}

func (c *Console) library(v visit) (any, error) {
	page := libraryPage{Kinds: []xhs.ItemKind{"", xhs.NoteItem, xhs.CommentItem}, Orders: xhs.Orders}
	page.LibraryQuery = xhs.LibraryQuery{
		Text: strings.TrimSpace(v.FormValue("q")), Kind: choiceOf(page.Kinds, v.FormValue("kind")),
		Sort: choiceOf(page.Orders, v.FormValue("sort")), Mine: v.FormValue("mine") != "",
	}
	library, err := c.account.Library.Open()
	page.Closed = err != nil
	if page.Closed {
		return page, nil
	}
	query := page.LibraryQuery
	if !v.Form.Has("sort") && query.Text == "" {
		// By default, show the most recently read notes.
		query.Kind, query.Sort = xhs.NoteItem, "recent"
	}
	page.Page, err = c.account.Library.Search(v.Context(), query, xhs.PageRequest{Cursor: v.FormValue("from"), Limit: libraryPageSize})
	if xhs.IsKind(err, xhs.InvalidInput) {
		page.Problem = xhs.AsError(err)
	} else if err != nil {
		return nil, err
	}
	params := v.URL.Query()
	page.Search = params.Encode()
	params.Set("from", page.NextCursor)
	page.Next = template.URL(params.Encode())
	page.Totals, err = library.Stats(v.Context())
	return page, err
}

type savedNotePage struct {
	// Entry is nil if the library does not have the note.
	Entry *xhs.LibraryItem
	// Copy is the whole note as it was saved. It is nil unless the note was read in full: reading its comments is not enough.
	Copy     *xhs.SavedNote
	Text     string
	PostedAt time.Time
	// ExtraComments are the saved comments that Copy lacks.
	ExtraComments []xhs.LibraryItem
	// Search is the query string of the search that led here.
	Search template.URL
}

// savedNote loads a note from the library. Pictures are omitted, since they would come from the site.
func (c *Console) savedNote(v visit) (any, error) {
	library, err := c.account.Library.Open()
	if err != nil {
		return nil, err
	}
	search, _ := url.ParseQuery(v.FormValue("search"))
	page, id := savedNotePage{Search: template.URL(search.Encode())}, v.FormValue("note")
	page.Copy, err = library.SavedCopy(v.Context(), id)
	if err != nil {
		return nil, err
	}
	var inCopy []xhs.SingleComment
	if page.Copy != nil {
		inCopy = xhs.FlattenComments(page.Copy.Comments)
	}
	entries, err := library.EntriesOf(v.Context(), id)
	for _, entry := range entries {
		switch {
		case entry.Kind == xhs.NoteItem:
			page.Entry, page.Text = &entry, entry.Text
		case entry.Kind == xhs.CommentItem && !slices.ContainsFunc(inCopy, func(r xhs.SingleComment) bool { return r.ID == entry.ID }):
			page.ExtraComments = append(page.ExtraComments, entry)
		}
	}
	if page.Copy != nil {
		page.Text, page.PostedAt = page.Copy.Note.PlainText(), xhs.TimeOfMillis(page.Copy.Note.Time)
	}
	return page, err
}
