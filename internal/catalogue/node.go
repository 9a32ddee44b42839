package catalogue

import (
	"cmp"

	"xhs-mcp/internal/base/xhs"
)

// This file keeps the tools compatible with "the Node program", the npm package xhs-mcp. See also [xhs.NodeDetails].

// nodeJSTools lists the Node program's tools in their original order.
var nodeJSTools = []string{
	"xhs_auth_login", "xhs_auth_logout", "xhs_auth_status", "xhs_discover_feeds", "xhs_search_note",
	"xhs_get_note_detail", "xhs_comment_on_note", "xhs_publish_content", "xhs_get_user_notes", "xhs_delete_note",
}

// nodeJSErrorCodes holds the Node program's error codes for one tool.
type nodeJSErrorCodes struct {
	// The codes for bad input, for a web page that lacks the expected content, and for any other failure.
	input, page, other string
	// operation is the value of a failure's context.operation key.
	operation string
	// extraKeys is a struct whose fields are added to every failure.
	extraKeys any
}

// codeFor returns the Node program's code for an error, or "" if there is none.
func (c nodeJSErrorCodes) codeFor(e *xhs.Error) string {
	switch {
	case e.Context.Reason == xhs.ReasonMalformedCall:
		return ""
	case e.Kind == xhs.InvalidInput:
		return c.input
	case e.Kind == xhs.NotFound, e.Kind == xhs.SiteChanged:
		return cmp.Or(c.page, c.other)
	}
	return c.other
}

// nodeJSArguments holds the argument that every tool of the Node program accepted.
type nodeJSArguments struct {
	BrowserPath string `json:"browser_path" arg:"unlisted"`
}
