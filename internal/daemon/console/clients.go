package console

import (
	"net/http"
	"slices"
	"strings"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
)

// clientsPage is the data of the API clients page.
// When an OAuth client asks for access, the user is shown a code, and must type it on this page to see the request.
// Requests are never listed, so that the user cannot allow a stranger's request by mistake.
type clientsPage struct {
	Clients []access.APIClient
	// Levels are the access levels to choose from, such as "read-only".
	Levels        []string
	SelectedLevel string
	// HelpGroup names the group in [labels] that explains each level.
	HelpGroup string
	// Revoking is set while the page asks the user to confirm revoking this client.
	Revoking *access.APIClient
	// Request is the access request whose code the user has just typed. Added is the client that the user has just added.
	Request *access.Request
	Added   *addedClient
}

type addedClient struct{ Name, Token string }

func (c *Console) loadClients(v visit) (any, error) {
	page := clientsPage{Levels: access.Levels, SelectedLevel: choiceOf(access.Levels, v.failedForm().Get("level")), HelpGroup: "level help"}
	// If config.toml cannot be loaded, the daemon refuses all writes, so it does not matter whether approval is on.
	filePolicy, _ := config.FilePolicy(c.account.Config.Paths)
	if c.account.Config.Policy.Intersect(filePolicy).Approval {
		page.HelpGroup = "level help with approval on"
	}
	if v.flash != nil {
		page.Request, _ = v.flash.payload.(*access.Request)
		page.Added, _ = v.flash.payload.(*addedClient)
	}
	var err error
	page.Clients, err = c.account.Clients.List(v.Context())
	if i := slices.IndexFunc(page.Clients, func(a access.APIClient) bool { return a.ID == v.FormValue("revoke") }); i >= 0 {
		page.Revoking = &page.Clients[i]
	}
	return page, err
}

// clientsForm returns the handler of a form on the clients page. It passes the store to the action, and then redirects to that page.
func (c *Console) clientsForm(action func(*access.ClientStore, visit) (redirect, error)) http.HandlerFunc {
	return c.formHandler(func(v visit) (redirect, error) {
		next, err := action(c.account.Clients, v)
		next.path = "/clients"
		return next, err
	})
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
