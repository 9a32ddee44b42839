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

// clients serves the API clients page. The store is opened at first use.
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
// An OAuth client that asks for access opens a page with a code. The user must type that code here to see the request.
// Requests are never listed, so that the user cannot allow a stranger's request by mistake.
type clientsPage struct {
	Clients []access.APIClient
	// Levels are the access levels to choose from, such as "read-only".
	Levels        []string
	SelectedLevel string
	// HelpGroup names the group in [labels] that explains each level.
	HelpGroup string
	// Revoking is the client to revoke, once the user confirms.
	Revoking *access.APIClient
	// Request and Added are set only directly after their forms are submitted.
	Request *access.Request
	Added   *addedClient
}

type addedClient struct{ Name, Token string }

func (c *clients) load(v visit) (any, error) {
	page := clientsPage{Levels: access.Levels, SelectedLevel: choiceOf(access.Levels, v.failedForm().Get("level")), HelpGroup: "level help"}
	filePolicy, _ := config.FilePolicy(c.config.Paths) // On an error, all writes are refused, so approval does not matter.
	if c.config.Policy.Intersect(filePolicy).Approval {
		page.HelpGroup = "level help with approval on"
	}
	if v.flash != nil {
		page.Request, _ = v.flash.payload.(*access.Request)
		page.Added, _ = v.flash.payload.(*addedClient)
	}
	store, err := c.open(v.Context())
	if err == nil {
		page.Clients, err = store.List(v.Context())
	}
	if i := slices.IndexFunc(page.Clients, func(a access.APIClient) bool { return a.ID == v.FormValue("revoke") }); i >= 0 {
		page.Revoking = &page.Clients[i]
	}
	return page, err
}

// withStore passes the open store to a form's action, and then redirects to the clients page.
func (c *clients) withStore(action func(*access.ClientStore, visit) (redirect, error)) func(visit) (redirect, error) {
	return func(v visit) (next redirect, err error) {
		store, err := c.open(v.Context())
		if err == nil {
			next, err = action(store, v)
		}
		next.path = "/clients"
		return next, err
	}
}

func addClient(store *access.ClientStore, v visit) (redirect, error) {
	name := strings.TrimSpace(v.PostFormValue("name"))
	client, token, err := store.Add(v.Context(), name, access.PermissionsOf(v.PostFormValue("level")))
	return redirect{payload: &addedClient{Name: client.Name, Token: token}}, err
}

func revokeClient(store *access.ClientStore, v visit) (redirect, error) {
	return redirect{message: messages.New("The API client is revoked.")}, store.Revoke(v.Context(), v.PostFormValue("name"))
}

func findAccessRequest(store *access.ClientStore, v visit) (redirect, error) {
	request, err := store.PendingRequest(v.Context(), v.PostFormValue("code"))
	return redirect{payload: &request}, err
}

func answerAccessRequest(store *access.ClientStore, v visit) (redirect, error) {
	code := v.PostFormValue("code")
	if v.PostFormValue("answer") != "allow" {
		return redirect{message: messages.New("The request is refused.")}, store.AnswerRequest(v.Context(), code, nil)
	}
	permissions := access.PermissionsOf(v.PostFormValue("level"))
	err := store.AnswerRequest(v.Context(), code, &permissions)
	return redirect{message: messages.New("Allowed. The page that showed the code continues by itself.")}, err
}
