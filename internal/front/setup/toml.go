package setup

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat edits TOML by splicing its text. It does not quote the keys that it adds, since none of them needs quotes.
type tomlFormat struct{}

func (tomlFormat) decode(text []byte) (table map[string]any, err error) {
	err = toml.Unmarshal(text, &table)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = messages.Errorf("line %d: %v", line, err)
	}
	return table, err
}

func (tomlFormat) set(text []byte, path []string, value any) ([]byte, error) {
	lineBreak := lineBreakOf(text)
	splice := func(from, to int, with string) ([]byte, error) {
		return slices.Concat(text[:from], []byte(with), text[to:]), nil
	}
	assignment := func(key []string) string { return strings.Join(key, ".") + " = " + toJSON(value) }

	// Replace the value if the key exists. Otherwise add the key at the end of the server's table, or of its subtable such as env.
	const entryDepth = 2 // the section and the server's name
	entryPath := path[:entryDepth]
	var insertAfter *statement
	for _, s := range parseStatements(text) {
		if slices.Equal(s.key, path) {
			return splice(s.keyEnd, s.valueEnd, " = "+toJSON(value))
		}
		isInEntry := hasPrefix(s.table, entryPath) || hasPrefix(s.key, entryPath)
		tableCanHoldKey := hasPrefix(path, s.table)
		isDeepestSoFar := insertAfter == nil || len(s.table) >= len(insertAfter.table)
		if isInEntry && tableCanHoldKey && isDeepestSoFar {
			insertAfter = &s
		}
	}
	if insertAfter != nil {
		return splice(insertAfter.end, insertAfter.end, lineBreak+assignment(path[len(insertAfter.table):]))
	}
	// The server has no table yet, so add one at the end of the file.
	end := len(bytes.TrimRight(text, whitespace))
	table := "[" + strings.Join(entryPath, ".") + "]" + lineBreak + assignment(path[entryDepth:]) + lineBreak
	if end > 0 {
		table = lineBreak + lineBreak + table
	}
	return splice(end, len(text), table)
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

const whitespace = " \t\r\n"

// statement is a table's header, or a key with its value.
type statement struct {
	// table is the path of the table that the statement opens or is in.
	table []string
	// key is the full path of a value. It is nil for a header.
	key []string
	// These are offsets in the text. If a comment follows on the same line, valueEnd is before it and end is after it.
	keyEnd, valueEnd, end int
}

// parseStatements splits valid TOML into statements.
// The parser does not report where a value ends, so each statement is taken to end where the next one's line begins.
func parseStatements(text []byte) []statement {
	var list []statement
	var table []string
	lastNeedsEnd := false
	endLastStatement := func(nextStart int) {
		if lastNeedsEnd {
			s := &list[len(list)-1]
			s.end = len(bytes.TrimRight(text[:nextStart], whitespace))
			s.valueEnd = len(bytes.TrimRight(text[:min(s.valueEnd, s.end)], whitespace))
		}
		lastNeedsEnd = false
	}
	lineStartOf := func(n *unstable.Node) int { return bytes.LastIndexByte(text[:n.Raw.Offset], '\n') + 1 }

	parser := unstable.Parser{KeepComments: true}
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			endLastStatement(lineStartOf(node))
			continue
		}
		s := statement{valueEnd: len(text)}
		var key []string
		for parts := node.Key(); parts.Next(); {
			part := parts.Node()
			endLastStatement(lineStartOf(part))
			key, s.keyEnd = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
		}
		if node.Kind == unstable.KeyValue {
			s.key = slices.Concat(table, key)
		} else {
			table = key
		}
		if comment := node.Next(); comment != nil {
			s.valueEnd = int(comment.Raw.Offset)
		}
		s.table = table
		list, lastNeedsEnd = append(list, s), true
	}
	endLastStatement(len(text))
	return list
}
