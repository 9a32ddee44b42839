package console

import (
	"context"
	"slices"
	"strings"
	"sync"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

// clients serves the API clients page. It opens the clients' database at first use.
type clients struct {
	config *config.Config

	mu    sync.Mutex
	store *access.ClientStore
}

func (c *clients) open(ctx context.Context) (_ *access.ClientStore, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.store == nil {
		c.store, err = access.Open(ctx, c.config)
	}
	return c.store, err
}

// close must be called after the last request.
func (c *clients) close() {
	if c.store != nil {
		_ = c.store.Close() // Every change is committed already.
	}
}

// clientsPage is the data of the API clients page.
// It never lists pending requests for access: the user must enter the code from the client's own page.
type clientsPage struct {
	Clients []access.APIClient
	Levels  []string
	// Level is the preselected level. LevelHelpKey is the key of the group in [labels] that describes the levels.
	Level, LevelHelpKey string
	// Revoking is the client that the user is asked to confirm revoking.
	Revoking *access.APIClient
	// Request and Added are each shown once, in response to a form. Opening a URL never shows them.
	Request *access.Request
	Added   *addedClient
}

type addedClient struct{ Name, Token string }

func (c *clients) load(v visit) (any, error) {
	page := clientsPage{Levels: access.Levels, Level: choiceOf(access.Levels, v.failedForm().Get("level")), LevelHelpKey: "level help"}
	// The error is ignored: while config.toml cannot be read, every write is refused, so the approval setting does not matter.
	if filePolicy, _ := config.FilePolicy(c.config.Paths); c.config.Policy.Intersect(filePolicy).Approval {
		page.LevelHelpKey = "level help with approval on"
	}
	if v.flash != nil {
		page.Request, _ = v.flash.once.(*access.Request)
		page.Added, _ = v.flash.once.(*addedClient)
	}
	clientStore, err := c.open(v.Context())
	if err == nil {
		page.Clients, err = clientStore.List(v.Context())
	}
	if i := slices.IndexFunc(page.Clients, func(a access.APIClient) bool { return a.ID == v.FormValue("revoke") }); i >= 0 {
		page.Revoking = &page.Clients[i]
	}
	return page, err
}

// editing wraps an edit of the client store, and redirects back to the page.
func (c *clients) editing(edit func(*access.ClientStore, visit) (redirect, error)) func(visit) (redirect, error) {
	return func(v visit) (next redirect, err error) {
		clientStore, err := c.open(v.Context())
		if err == nil {
			next, err = edit(clientStore, v)
		}
		next.path = "/clients"
		return next, err
	}
}

func addClient(clientStore *access.ClientStore, v visit) (redirect, error) {
	name := strings.TrimSpace(v.PostFormValue("name"))
	client, token, err := clientStore.Add(v.Context(), name, access.PermissionsOf(v.PostFormValue("level")))
	return redirect{once: &addedClient{client.Name, token}}, err
}

func revokeClient(clientStore *access.ClientStore, v visit) (redirect, error) {
	return redirect{message: messages.New("The API client is revoked.")}, clientStore.Revoke(v.Context(), v.PostFormValue("name"))
}

func findAccessRequest(clientStore *access.ClientStore, v visit) (redirect, error) {
	request, err := clientStore.PendingRequest(v.Context(), v.PostFormValue("code"))
	return redirect{once: &request}, err
}

func answerAccessRequest(clientStore *access.ClientStore, v visit) (redirect, error) {
	code := v.PostFormValue("code")
	if v.PostFormValue("answer") != "allow" {
		return redirect{message: messages.New("The request is refused.")}, clientStore.AnswerRequest(v.Context(), code, nil)
	}
	permissions := access.PermissionsOf(v.PostFormValue("level"))
	err := clientStore.AnswerRequest(v.Context(), code, &permissions)
	return redirect{message: messages.New("Allowed. The page that showed the code continues by itself.")}, err
}
