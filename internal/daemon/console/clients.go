package console

import (
	"context"
	"strings"
	"sync"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

// clients is the page for the book of accesses, which it opens at its first use.
type clients struct {
	config *config.Config

	mu   sync.Mutex
	book *access.Book
}

func (c *clients) open(ctx context.Context) (_ *access.Book, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.book == nil {
		c.book, err = access.Open(ctx, c.config)
	}
	return c.book, err
}

// close must come after the last request.
func (c *clients) close() {
	if c.book != nil {
		_ = c.book.Close() // Every change is committed already.
	}
}

// clientsPage never lists the requests that wait: the person must bring the code from the client's own page.
type clientsPage struct {
	Accesses []access.Access
	Levels   []string
	// Asking and Added are each shown once, in answer to a form. No link can lead to either.
	Asking *access.Request
	Added  *added
}

type added struct{ Name, Token string }

func (c *clients) load(v visit) (any, error) {
	page := clientsPage{Levels: access.Levels}
	if v.notice != nil {
		page.Asking, _ = v.notice.once.(*access.Request)
		page.Added, _ = v.notice.once.(*added)
	}
	book, err := c.open(v.Context())
	if err == nil {
		page.Accesses, err = book.List(v.Context())
	}
	return page, err
}

// editing is a change to the book, which leads back to the page.
func (c *clients) editing(edit func(*access.Book, visit) (outcome, error)) func(visit) (outcome, error) {
	return func(v visit) (next outcome, err error) {
		book, err := c.open(v.Context())
		if err == nil {
			next, err = edit(book, v)
		}
		next.path = "/clients"
		return next, err
	}
}

func addClient(book *access.Book, v visit) (outcome, error) {
	a, token, err := book.Add(v.Context(), strings.TrimSpace(v.PostFormValue("name")), access.TermsOf(v.PostFormValue("level")))
	return outcome{once: &added{a.Name, token}}, err
}

func revokeClient(book *access.Book, v visit) (outcome, error) {
	return outcome{said: messages.New("The API client is revoked.")}, book.Revoke(v.Context(), v.PostFormValue("name"))
}

func findRequest(book *access.Book, v visit) (outcome, error) {
	request, err := book.Waiting(v.Context(), v.PostFormValue("code"))
	return outcome{once: &request}, err
}

func answerRequest(book *access.Book, v visit) (outcome, error) {
	code := v.PostFormValue("code")
	if v.PostFormValue("answer") != "allow" {
		return outcome{said: messages.New("The request is refused.")}, book.Answer(v.Context(), code, nil)
	}
	return outcome{said: messages.New("Allowed. The page that showed the code now goes on.")}, book.Answer(v.Context(), code, new(access.TermsOf(v.PostFormValue("level"))))
}
