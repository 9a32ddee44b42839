package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// MaxResultBytes limits the size of a result as a client receives it. Claude Desktop discards results over 1 MB.
const MaxResultBytes = 900_000

// Header holds the JSON keys at the start of every result.
type Header struct {
	Success bool `json:"success" arg:"required"`
}

// Footer holds the JSON keys at the end of a result.
type Footer struct {
	Warnings []string `json:"warnings,omitempty"`
	Sandbox  bool     `json:"sandbox,omitempty"`
}

// AccountField holds the JSON key "account", which the result of every write has.
type AccountField struct {
	Account xhs.Account `json:"account,omitzero"`
}

// Failure holds the JSON keys that every failed result has.
type Failure struct {
	// Code is the name that the earlier Node.js version of xhs-mcp (the "Node program") gave to the failure.
	Code    string        `json:"error"`
	Kind    xhs.ErrorKind `json:"kind"`
	Message string        `json:"message"`
	Next    string        `json:"next"`
	Context xhs.Details   `json:"context" arg:"opaque"`
}

// failureStatus holds the JSON key "status", which the Node program's commands printed with a failure.
type failureStatus struct {
	Status string `json:"status"`
}

// The values for the isError parameter of [ResultBuilder.result].
const asError, notError = true, false

// ResultBuilder builds tool results that are formatted for one audience.
type ResultBuilder struct {
	Audience messages.Audience
	Footer
	AccountField
	Pictures []xhs.Picture
}

func (r *ResultBuilder) Warn(warnings ...messages.Text) {
	r.Warnings = slices.Concat(r.Warnings, r.Audience.FormatAll(warnings))
}

// Problems returns the problems formatted for the audience, and never nil.
func (r ResultBuilder) Problems(problems []xhs.Problem) []xhs.Problem {
	formatted := make([]xhs.Problem, len(problems))
	for i, p := range problems {
		formatted[i] = xhs.Problem{Field: messages.Shorten(p.Field), Message: messages.Untranslated(r.formatShort(p.Message))}
	}
	return formatted
}

// Success makes a successful result that has the JSON keys of all the given objects.
func (r ResultBuilder) Success(objects ...any) *mcp.CallToolResult {
	return r.result(notError, r.Pictures, Header{Success: true}, objects, r.AccountField, r.Footer)
}

// Pending is [ResultBuilder.Success] for work that has neither succeeded nor failed yet.
func (r ResultBuilder) Pending(objects ...any) *mcp.CallToolResult {
	return r.result(notError, nil, Header{}, objects, r.AccountField, r.Footer)
}

// Failure builds the result for an error that arose outside any tool. The result also has the objects' keys.
func (r ResultBuilder) Failure(err error, objects ...any) *mcp.CallToolResult {
	return r.FailureWithCode("", xhs.AsError(err), objects...)
}

// FailureWithCode is like [ResultBuilder.Failure], but takes the Node program's error code for the failure. The code may be empty.
func (r ResultBuilder) FailureWithCode(code string, e *xhs.Error, objects ...any) *mcp.CallToolResult {
	if e.Kind == xhs.LoginRequired {
		code = "AuthenticationError"
	}
	details := shortened(e.Context)
	details.Problems = r.Problems(details.Problems)
	failure := Failure{
		Code: cmp.Or(code, "UnknownError"), Kind: e.Kind, Message: r.formatShort(e.Message), Next: r.formatShort(e.Next), Context: details,
	}
	return r.result(asError, nil, Header{}, failure, objects, failureStatus{Status: "error"}, r.AccountField, r.Footer)
}

// maxMessageLength is the maximum length of a failure's message, in characters.
// Each input that a message quotes is already shortened, but a message may quote many inputs.
const maxMessageLength = 3000

func (r ResultBuilder) formatShort(message messages.Text) string {
	text := r.Audience.Format(message)
	if truncated := fmt.Sprintf("%.*s", maxMessageLength, text); truncated != text {
		return truncated + "…"
	}
	return text
}

// shortened applies [messages.Shorten] to each string in the details, since any of them may repeat a long argument.
func shortened(details xhs.Details) xhs.Details {
	all := reflect.ValueOf(&details).Elem()
	for _, declared := range reflect.VisibleFields(all.Type()) {
		field := all.FieldByIndex(declared.Index)
		switch value := field.Interface().(type) {
		case string:
			field.SetString(messages.Shorten(value))
		case []string:
			texts := slices.Clone(value)
			for i, text := range texts {
				texts[i] = messages.Shorten(text)
			}
			field.Set(reflect.ValueOf(texts))
		}
	}
	return details
}

// NewResult merges the keys of its parts into one result. A part is an object or a []any of objects. Messages stay in English.
func NewResult(isError bool, pictures []xhs.Picture, parts ...any) *mcp.CallToolResult {
	return ResultBuilder{}.result(isError, pictures, parts...)
}

// result builds a result and translates its messages.
func (r ResultBuilder) result(isError bool, pictures []xhs.Picture, parts ...any) *mcp.CallToolResult {
	var objects []any
	for _, part := range parts {
		if list, ok := part.([]any); ok {
			objects = append(objects, list...)
		} else {
			objects = append(objects, part)
		}
	}
	object, err := merge(objects)
	if err == nil {
		object, err = r.Audience.FormatJSON(object)
	}
	if err != nil {
		return ResultBuilder{}.Failure(messages.Errorf("encoding the result: %v", err))
	}
	content := []mcp.Content{&mcp.TextContent{Text: string(object)}}
	for _, picture := range pictures {
		content = append(content, &mcp.ImageContent{Data: picture.Data, MIMEType: picture.MIME})
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: object, IsError: isError}
}

// merge joins objects into one, keeping the order of their keys. For a duplicate key, the first value wins.
func merge(objects []any) (json.RawMessage, error) {
	var members [][]byte
	seen := map[string]bool{}
	for _, object := range objects {
		encoded, err := xhs.EncodeJSON(object)
		if err != nil {
			return nil, err
		}
		for key, value := range xhs.JSONMembers(encoded) {
			if !seen[key] {
				seen[key] = true
				members = append(members, fmt.Appendf(nil, "%q:%s", key, value))
			}
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// ResultJSON returns the object that a result carries.
func ResultJSON(r *mcp.CallToolResult) []byte {
	if len(r.Content) > 0 {
		if text, ok := r.Content[0].(*mcp.TextContent); ok {
			return []byte(text.Text)
		}
	}
	return []byte("{}")
}

// DecodeResult decodes a result into a T. A field whose JSON value has the wrong type keeps its zero value.
func DecodeResult[T any](r *mcp.CallToolResult) (value T) {
	_ = json.Unmarshal(ResultJSON(r), &value)
	return value
}

// ResultError returns the failure that a result reports, or nil.
func ResultError(r *mcp.CallToolResult) error {
	if !r.IsError {
		return nil
	}
	return new(DecodeResult[xhs.Error](r))
}

func Pictures(r *mcp.CallToolResult) (pictures []xhs.Picture) {
	for _, item := range r.Content {
		if attached, ok := item.(*mcp.ImageContent); ok {
			pictures = append(pictures, xhs.Picture{Data: attached.Data, MIME: attached.MIMEType})
		}
	}
	return pictures
}
