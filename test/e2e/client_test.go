package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue"
)

const saveDraft, getDrafts = "xhs_save_draft", "xhs_get_drafts"

type args = map[string]any

// client is a real MCP client, connected to its own server process.
type client struct {
	rig           *rig
	session       *mcp.ClientSession
	outputSchemas map[string]*jsonschema.Resolved
}

func (r *rig) connect(flags ...string) *client { return r.connectWith(nil, nil, flags...) }

func (r *rig) connectWith(options *mcp.ClientOptions, session *mcp.ClientSessionOptions, flags ...string) *client {
	r.t.Helper()
	return r.connectOver(&mcp.CommandTransport{Command: r.command(append(flags, "mcp")...)}, options, session)
}

func (r *rig) connectOver(transport mcp.Transport, options *mcp.ClientOptions, session *mcp.ClientSessionOptions) *client {
	t := r.t
	t.Helper()
	connected, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, options).Connect(t.Context(), transport, session)
	check(t, err)
	t.Cleanup(func() { connected.Close() })

	c := &client{rig: r, session: connected, outputSchemas: map[string]*jsonschema.Resolved{}}
	for tool, err := range connected.Tools(t.Context(), nil) {
		check(t, err)
		var schema jsonschema.Schema
		encoded, _ := json.Marshal(tool.OutputSchema)
		check(t, json.Unmarshal(encoded, &schema))
		c.outputSchemas[tool.Name], err = schema.Resolve(nil)
		check(t, err)
	}
	return c
}

// call calls a tool and checks the rules that apply to every result, such as the size limit and the output schema.
func (c *client) call(tool string, arguments args) result {
	c.rig.t.Helper()
	return c.send(&mcp.CallToolParams{Name: tool, Arguments: arguments})
}

func (c *client) send(params *mcp.CallToolParams) result {
	t := c.rig.t
	t.Helper()
	answer, err := c.session.CallTool(context.Background(), params)
	if err != nil {
		t.Errorf("%s: %v", params.Name, err)
		return result{t: t}
	}
	r := parseResult(t, answer.Content[0].(*mcp.TextContent).Text)
	for _, item := range answer.Content[1:] {
		r.images = append(r.images, item.(*mcp.ImageContent).Data)
	}
	if len(r.images) > 0 && !catalogue.Lookup(params.Name).AttachesPictures {
		t.Errorf("%s attaches pictures without declaring it", params.Name)
	}
	if encoded, _ := json.Marshal(answer); len(encoded) > protocol.MaxResultBytes {
		t.Errorf("%s: the result has %d bytes", params.Name, len(encoded))
	}
	if structured, _ := json.Marshal(answer.StructuredContent); !jsonEqual(structured, r.text) {
		t.Errorf("%s: structuredContent differs from the text:\n%s\n%s", params.Name, structured, r.text)
	}
	if schema := c.outputSchemas[params.Name]; schema != nil {
		var plain any
		_ = json.Unmarshal([]byte(r.text), &plain)
		if err := schema.Validate(plain); err != nil {
			t.Errorf("%s breaks its output schema: %v", params.Name, err)
		}
	}
	if failed := r.get("success") != "true" && r.get("pending") != "true"; failed != answer.IsError {
		t.Errorf("%s: isError is %v for %s", params.Name, answer.IsError, r.text)
	}
	return r
}

// expectUnknownTool checks that calling the tool gives MCP's error for an unknown tool.
func (c *client) expectUnknownTool(tool string) {
	c.rig.t.Helper()
	_, err := c.session.CallTool(context.Background(), &mcp.CallToolParams{Name: tool})
	if e, ok := errors.AsType[*jsonrpc.Error](err); !ok || e.Code != jsonrpc.CodeInvalidParams || !strings.Contains(e.Message, tool) {
		c.rig.t.Errorf("calling %s gave %v", tool, err)
	}
}

func jsonEqual(a []byte, b string) bool {
	return fmt.Sprint(parseResult(nil, string(a)).value) == fmt.Sprint(parseResult(nil, b).value)
}

func (c *client) resource(uri string) result {
	t := c.rig.t
	t.Helper()
	read, err := c.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	check(t, err)
	equal(t, "mimeType", read.Contents[0].MIMEType, "application/json")
	return parseResult(t, read.Contents[0].Text)
}

// result is a parsed JSON result. Its values are read by paths such as "feeds.0.id".
type result struct {
	t      testing.TB
	text   string
	value  any
	images [][]byte
}

func parseResult(t testing.TB, text string) result {
	r := result{t: t, text: text}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&r.value)
	return r
}

// absent is what result.get returns for a path that does not exist.
const absent = "<absent>"

func lookUp(value any, path string) (any, bool) {
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch node := value.(type) {
		case map[string]any:
			value, found = node[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(node) {
				value, found = node[i], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

func (r result) get(path string) string {
	if value, ok := lookUp(r.value, path); ok {
		return fmt.Sprint(value)
	}
	return absent
}

// column returns one value from each item of a list.
func (r result) column(list, path string) []string {
	value, _ := lookUp(r.value, list)
	items, _ := value.([]any)
	column := make([]string, len(items))
	for i, item := range items {
		column[i] = result{value: item}.get(path)
	}
	return column
}

// is checks values in the result. The arguments alternate between a path and the expected value.
func (r result) is(pairs ...any) result {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, want := r.get(pairs[i].(string)), fmt.Sprint(pairs[i+1]); got != want {
			r.t.Errorf("%s = %.200s, want %s, in %.1200s", pairs[i], got, want, r.text)
		}
	}
	return r
}

func (r result) has(paths ...string) result {
	r.t.Helper()
	for _, path := range paths {
		if r.get(path) == absent {
			r.t.Errorf("%s is absent from %.1200s", path, r.text)
		}
	}
	return r
}

// ok stops the test unless the call succeeded. It then checks pairs of a path and its expected value.
func (r result) ok(pairs ...any) result {
	r.t.Helper()
	if r.get("success") != "true" {
		r.t.Fatalf("the call failed: %s", r.text)
	}
	return r.is(pairs...)
}

// fails checks that the call failed with this kind of error, and that the message contains the words.
func (r result) fails(kind string, words ...string) result {
	r.t.Helper()
	r.is("success", false, "kind", kind).has("error", "message", "next", "context")
	if r.get("next") == "" {
		r.t.Errorf("the failure names no next step: %s", r.text)
	}
	contains(r.t, "the message", r.get("message"), words...)
	return r
}

func (r result) warns(words ...string) result {
	r.t.Helper()
	contains(r.t, "the warnings", r.get("warnings"), words...)
	return r
}
