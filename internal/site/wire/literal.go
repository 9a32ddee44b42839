package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/messages"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/html"
	"github.com/tdewolff/parse/v2/js"
)

const stateGlobal = "window.__INITIAL_STATE__"

// stateScript returns the script that sets the page state. It looks only in script elements, since a note's text can quote such code.
func stateScript(document []byte) []byte {
	lexer := html.NewLexer(parse.NewInputBytes(bytes.Clone(document)))
	inScript := false
	for {
		switch token, text := lexer.Next(); token {
		case html.ErrorToken:
			return nil
		case html.StartTagToken:
			inScript = string(lexer.Text()) == "script"
		case html.EndTagToken:
			inScript = false
		case html.TextToken:
			if _, after, ok := bytes.Cut(text, []byte(stateGlobal)); ok && inScript && assignsObject(after) {
				return text
			}
		}
	}
}

func assignsObject(text []byte) bool {
	value, ok := bytes.CutPrefix(bytes.TrimSpace(text), []byte("="))
	return ok && bytes.HasPrefix(bytes.TrimSpace(value), []byte("{"))
}

// stateLiteral returns, as JSON, the object that a script assigns to stateGlobal.
// The object is JavaScript rather than JSON: it holds values such as undefined and new Map([]).
func stateLiteral(script []byte) (json.RawMessage, error) {
	program, err := js.Parse(parse.NewInputBytes(bytes.Clone(script)), js.Options{})
	if err != nil {
		return nil, err
	}
	for _, statement := range program.List {
		if expression, ok := statement.(*js.ExprStmt); ok {
			binary, ok := expression.Value.(*js.BinaryExpr)
			if isAssignment := ok && binary.Op == js.EqToken; isAssignment && sourceText(binary.X) == stateGlobal {
				return encodeCanonical(valueOf(binary.Y))
			}
		}
	}
	return nil, messages.Errorf("no assignment to %s", stateGlobal)
}

func sourceText(node js.INode) string {
	var text strings.Builder
	node.JS(&text)
	return text.String()
}

// valueOf converts a JavaScript literal to a Go value. Any other expression becomes nil.
func valueOf(expression js.IExpr) any {
	switch e := expression.(type) {
	case *js.ObjectExpr:
		object := make(map[string]any, len(e.List))
		for _, property := range e.List {
			if property.Name != nil && !property.Name.IsComputed() {
				object[keyOf(property.Name.Literal)] = valueOf(property.Value)
			}
		}
		return object
	case *js.ArrayExpr:
		list := make([]any, len(e.List))
		for i, element := range e.List {
			list[i] = valueOf(element.Value)
		}
		return list
	case *js.LiteralExpr:
		return scalarOf(*e)
	case *js.UnaryExpr:
		if number, ok := valueOf(e.X).(json.Number); ok && e.Op == js.NegToken && number[0] != '-' {
			return "-" + number
		}
	case *js.NewExpr:
		if e.Args != nil && len(e.Args.List) == 1 {
			return setOrMapOf(sourceText(e.X), valueOf(e.Args.List[0].Value))
		}
	}
	return nil
}

// setOrMapOf converts "new Set(argument)" to a list, and "new Map(argument)" to an object.
func setOrMapOf(class string, argument any) any {
	entries, _ := argument.([]any)
	switch class {
	case "Set":
		return entries
	case "Map":
		object := make(map[string]any, len(entries))
		for _, entry := range entries {
			if pair, ok := entry.([]any); ok && len(pair) == 2 {
				object[fmt.Sprint(pair[0])] = pair[1]
			}
		}
		return object
	}
	return nil
}

func keyOf(literal js.LiteralExpr) string {
	if literal.TokenType == js.StringToken {
		return unquote(literal.Data)
	}
	return string(literal.Data)
}

func scalarOf(literal js.LiteralExpr) any {
	switch {
	case literal.TokenType == js.StringToken:
		return unquote(literal.Data)
	case literal.TokenType == js.TrueToken, literal.TokenType == js.FalseToken:
		return literal.TokenType == js.TrueToken
	case js.IsNumeric(literal.TokenType) && json.Valid(literal.Data):
		return json.Number(literal.Data)
	}
	return nil
}

// unquote decodes a JavaScript string literal.
// It first rewrites the syntax that JSON lacks: raw control characters, single quotes and additional escapes.
func unquote(literal []byte) string {
	body := literal[1 : len(literal)-1]
	asJSON := append(make([]byte, 0, len(literal)), '"')
	for i := 0; i < len(body); i++ {
		c := body[i]
		if c == '\\' {
			i++
			c = body[i]
			switch c {
			case '\\', 'b', 'f', 'n', 'r', 't', 'u':
				asJSON = append(asJSON, '\\', c)
				continue
			case 'x': // \x41 becomes \u0041.
				asJSON = append(asJSON, `\u00`...)
				continue
			case 'v':
				c = '\v'
			case '0':
				c = 0
			}
		}
		if c < ' ' || c == '"' {
			asJSON = fmt.Appendf(asJSON, `\u%04x`, c)
		} else {
			asJSON = append(asJSON, c)
		}
	}
	var text string
	if json.Unmarshal(append(asJSON, '"'), &text) != nil {
		return string(body)
	}
	return text
}
