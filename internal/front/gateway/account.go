package gateway

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// instructions tell a model how the tools fit together.
//
//go:embed instructions.txt
var instructions string

// account returns the name and nickname of the gateway's account. It reads stored data, without starting the daemon.
func (g *Gateway) account() xhs.Account {
	return xhs.Account{Name: g.Config.Account, Nickname: store.PeekLogin(g.Config.DatabaseFile()).Identity.Nickname}
}

// completeHandshake is middleware that adds the account's name, so that a model can tell two accounts' servers apart.
// It also announces the MCP extension that lets a client show interactive views.
// It reads the nickname for each handshake, since the login can change while the server runs.
func (g *Gateway) completeHandshake(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return result, err
		}
		switch handshake := result.(type) {
		case *mcp.InitializeResult:
			handshake.ServerInfo, handshake.Instructions = g.introduction()
			handshake.Capabilities = withViewsExtension(handshake.Capabilities)
		case *mcp.DiscoverResult:
			var server *mcp.Implementation
			server, handshake.Instructions = g.introduction()
			handshake.Meta = mcp.Meta{mcp.MetaKeyServerInfo: server}
			handshake.Capabilities = withViewsExtension(handshake.Capabilities)
		}
		return result, nil
	}
}

func (g *Gateway) introduction() (server *mcp.Implementation, modelInstructions string) {
	account := g.account()
	server = &mcp.Implementation{
		Name:    g.Config.ServerName,
		Title:   "Xiaohongshu: " + xhs.StripControlChars(account.String()),
		Version: xhs.Version,
	}
	modelInstructions = fmt.Sprintf("This server acts only for the account %q", account.Name)
	if account.Nickname != "" {
		modelInstructions += fmt.Sprintf(", whose nickname is %.60q", account.Nickname)
	}
	if g.Config.Sandbox {
		server.Title += " [sandbox]"
	}
	toolAdvice := catalogue.RemoveUnofferedTools(instructions, g.offers)
	return server, modelInstructions + ". " + strings.Join(strings.Fields(toolAdvice), " ")
}

// WithoutAccount removes an "account" argument that names this account. It fails if the argument names another account.
// No tool has that argument, but a model that knows of two accounts tends to add it.
func (g *Gateway) WithoutAccount(arguments json.RawMessage) (json.RawMessage, error) {
	hasAccount := false
	for key, value := range xhs.JSONMembers(arguments) {
		if !isAccountKey(key) {
			continue
		}
		hasAccount = true
		if own := g.account(); !refersTo(value, own) {
			return nil, xhs.Invalid(xhs.Problemf(key, "this server acts only for the account %s, not for %.60s; nothing was done",
				own.String(), string(value))).Then("Use the other account's own server. Each account needs a separate server, started " +
				"with --account.")
		}
	}
	var members map[string]json.RawMessage
	if !hasAccount || json.Unmarshal(arguments, &members) != nil {
		return arguments, nil
	}
	maps.DeleteFunc(members, func(key string, _ json.RawMessage) bool { return isAccountKey(key) })
	return xhs.EncodeJSON(members)
}

var accountKeyPattern = xhs.LazyRegexp(`(?i)^account(?:[_-]?(?:name|id))?$`)

func isAccountKey(key string) bool { return accountKeyPattern().MatchString(key) }

// refersTo reports whether a JSON value names the account, as "NAME", "NICKNAME" or {"name": "NAME"}. It is also true for "" and null.
func refersTo(value json.RawMessage, account xhs.Account) bool {
	var named xhs.Account
	if json.Unmarshal(value, &named.Name) != nil {
		// The value is not a string, so it must be an object with a name.
		if json.Unmarshal(value, &named) != nil || named.Name == "" {
			return false
		}
	}
	name := strings.TrimSpace(named.Name)
	return name == "" || strings.EqualFold(name, account.Name) || name == account.Nickname
}
