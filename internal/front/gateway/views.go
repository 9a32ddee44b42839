package gateway

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"text/template"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// A view is an HTML page that a client shows in place of a tool's result. Views come from the MCP Apps extension.
const (
	viewsExtension = "io.modelcontextprotocol/ui" // the extension's id
	viewMIMEType   = "text/html;profile=mcp-app"
)

// viewFiles holds the HTML, CSS and host.js that all views share, and one script per view.
//
//go:embed views
var viewFiles embed.FS

// hasViews reports whether the client has said that it shows views.
func hasViews[P mcp.Params](request *mcp.ServerRequest[P]) bool {
	capabilities := request.ClientCapabilities()
	return capabilities != nil && capabilities.Extensions[viewsExtension] != nil
}

// withViewsExtension returns a copy of a server's capabilities that declares the extension.
func withViewsExtension(capabilities *mcp.ServerCapabilities) *mcp.ServerCapabilities {
	declared := *capabilities
	declared.Extensions = map[string]any{viewsExtension: struct{}{}}
	return &declared
}

// audienceOf returns the audience of a call's result. A result shown in a view is for the user, so it uses the user's language.
func (g *Gateway) audienceOf(t *catalogue.Tool, request protocol.Request) messages.Audience {
	audience := g.ResultBuilder().Audience
	if request.Caller.HasViews && t.View != "" {
		audience.Lang = g.Config.Lang
	}
	return audience
}

func (g *Gateway) registerViews(server *mcp.Server) {
	for _, t := range g.Tools() {
		if t.View == "" {
			continue
		}
		// meta lists no allowed domains, so the client gives the view no network access.
		meta := mcp.Meta{"ui": map[string]bool{"prefersBorder": true}}
		server.AddResource(&mcp.Resource{URI: t.View.URI(), Name: t.Title, MIMEType: viewMIMEType, Meta: meta},
			func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				page, err := viewPage(t.View)
				contents := &mcp.ResourceContents{URI: t.View.URI(), MIMEType: viewMIMEType, Text: page, Meta: meta}
				return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, err
			})
	}
}

// viewPage builds a view from embedded files only. The client sends the tool's result to the page later.
func viewPage(view catalogue.View) (string, error) {
	pageTemplate, err := template.ParseFS(viewFiles, "views/page.html", "views/page.css")
	hostScript, hostErr := viewFiles.ReadFile("views/host.js")
	viewScript, viewErr := viewFiles.ReadFile("views/" + string(view) + ".js")
	if err := errors.Join(err, hostErr, viewErr); err != nil {
		return "", err
	}
	script := string(hostScript) + string(viewScript)
	var page strings.Builder
	err = pageTemplate.Execute(&page, struct{ Script, Translations string }{script, translationsFor(script)})
	return page.String(), err
}

// sayCallPattern finds a script's translatable messages, which are written as say("…").
var sayCallPattern = xhs.LazyRegexp(`\bsay\("([^"]*)"`)

// translationsFor returns a script's messages in every language, as JSON. Only the view knows which language the client uses.
func translationsFor(script string) string {
	ids := []string{catalogue.RiskNotice.String()} // login.js gets this message from a result, so sayCallPattern does not find it.
	for _, match := range sayCallPattern().FindAllStringSubmatch(script, -1) {
		ids = append(ids, match[1])
	}
	table := map[messages.Language]map[string]string{}
	for _, language := range messages.Languages() {
		if language == messages.English {
			continue
		}
		table[language] = map[string]string{}
		for _, id := range ids {
			table[language][id] = language.Translate(id)
		}
	}
	data, _ := json.Marshal(table) // Maps of strings always encode.
	return string(data)
}

// moveOrDropViews lists the views after the other resources, or omits them for a client that cannot show them.
func moveOrDropViews(list *mcp.ListResourcesResult, showsViews bool) {
	var views, others []*mcp.Resource
	for _, r := range list.Resources {
		if r.MIMEType != viewMIMEType {
			others = append(others, r)
		} else if showsViews {
			views = append(views, r)
		}
	}
	list.Resources = slices.Concat(others, views)
}
