package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// addCSVFlag adds the --csv flag to the command of a tool that returns a paged list.
func (a *app) addCSVFlag(command *cobra.Command, t *catalogue.Tool) {
	if !slices.ContainsFunc(t.Params(), func(p catalogue.Field) bool { return p.Name == "cursor" }) {
		return
	}
	command.Flags().BoolVar(&a.asCSV, "csv", false, "Print the list as CSV, for a spreadsheet.")
	command.PreRunE = func(*cobra.Command, []string) error {
		if a.asCSV && (a.asJSON || a.compact) {
			return messages.Errorf("--csv cannot be combined with --json or --compact")
		}
		return nil
	}
}

// printCSV prints a successful result's list as CSV on standard output. Warnings and other messages go to standard error.
func (a *app) printCSV(t *catalogue.Tool, result *mcp.CallToolResult, keys commonKeys) {
	a.printFooter(keys.Footer)
	lang := a.config.Audience.Lang
	if items := t.Rows(protocol.ResultJSON(result), lang); len(items) > 0 {
		fmt.Fprint(a.Out, formatCSV(items, lang))
	} else {
		a.printMessage("The list is empty.")
	}
	page := protocol.DecodeResult[struct {
		HasMore    bool
		NextCursor string
		SeenAt     time.Time
	}](result)
	if !page.SeenAt.IsZero() {
		a.printMessage("This list comes from your library, and was saved at %s time.",
			messages.New("%s Beijing", page.SeenAt.In(xhs.Beijing).Format("2006-01-02 15:04")))
	}
	if page.HasMore && page.NextCursor != "" {
		a.printMessage("There is more: repeat the command with --cursor %s", page.NextCursor)
	}
}

// flatten calls visit with the dotted path of each nested value that is neither an object nor null.
func flatten(path string, value json.RawMessage, visit func(path string, value json.RawMessage)) {
	switch value[0] {
	case 'n': // The value is null, so it gets no column.
	case '{':
		for key, member := range xhs.JSONMembers(value) {
			flatten(strings.TrimPrefix(path+"."+key, "."), member, visit)
		}
	default:
		visit(path, value)
	}
}

// formatCSV returns one row per item. The text starts with a byte-order mark, which Excel needs to read UTF-8.
func formatCSV(items []json.RawMessage, lang messages.Language) string {
	var columns []string
	rows := make([]map[string]string, len(items))
	for i, item := range items {
		rows[i] = map[string]string{}
		// Items may lack some keys. To keep the keys' order, a new column goes right after this item's previous column.
		position := 0
		flatten("", item, func(path string, value json.RawMessage) {
			if strings.HasSuffix(path, "coverClickRate") {
				return // This fraction repeats the clickRate column, which is a percentage.
			}
			if existing := slices.Index(columns, path); existing >= 0 {
				position = existing
			} else {
				columns = slices.Insert(columns, position, path)
			}
			position++
			rows[i][path] = formatCell(path, value)
		})
	}

	var out strings.Builder
	out.WriteString("\ufeff")
	writeRow := func(cellOf func(column string) string) {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = quoteCell(cellOf(column))
		}
		out.WriteString(strings.Join(cells, ",") + "\r\n")
	}
	writeRow(func(column string) string { return escapeCell(catalogue.ColumnHeading(column, lang)) })
	for _, row := range rows {
		writeRow(func(column string) string { return row[column] })
	}
	return out.String()
}

// formatCell formats a value for a spreadsheet: a time in a form that spreadsheets parse, a list of strings one per line, and
// any other list as JSON.
func formatCell(column string, value json.RawMessage) string {
	var (
		text         string
		lines        []string
		milliseconds int64
		at           time.Time
	)
	switch {
	case strings.HasSuffix(strings.ToLower(column), "time") && json.Unmarshal(value, &milliseconds) == nil:
		if milliseconds == 0 {
			return "" // The site gave no time.
		}
		return time.UnixMilli(milliseconds).In(xhs.Beijing).Format(time.DateTime)
	case timeColumn().MatchString(column) && json.Unmarshal(value, &at) == nil:
		return at.In(xhs.Beijing).Format(time.DateTime)
	case json.Unmarshal(value, &text) == nil:
		return escapeCell(text)
	case json.Unmarshal(value, &lines) == nil:
		return escapeCell(strings.Join(lines, "\n"))
	case value[0] == '[' || longInteger().Match(value):
		return escapeCell(string(value))
	}
	return string(value)
}

var (
	// timeColumn matches the path of a column that may hold a time as text, such as "seenAt".
	timeColumn = xhs.LazyRegexp(`(At|\btime|\bsince)$`)
	// longInteger matches an integer with more than the 15 digits that a spreadsheet keeps.
	longInteger = xhs.LazyRegexp(`^-?\d{16,}$`)
	// unsafeCell has three alternatives: a leading apostrophe or tab, the start of a formula, and text that a spreadsheet would damage
	// by reading it as a number (a long number, a number with a leading zero, or an id such as 65e123).
	unsafeCell = xhs.LazyRegexp(`^(['\t]|[\s\p{Z}]*[=+\-@＝＋－＠]|\s*(\d{16,}|0\d+|[\d.]+[eE][+-]?\d+)\s*$)`)
)

// escapeCell puts an apostrophe before text that a spreadsheet would misread.
// Text that already begins with an apostrophe gets a second apostrophe, so that a program can always strip the first.
func escapeCell(text string) string {
	text = xhs.StripControlChars(text)
	if unsafeCell().MatchString(text) {
		return "'" + text
	}
	return text
}

// quoteCell, unlike encoding/csv, also quotes cells with semicolons or tabs, which some spreadsheets treat as separators.
func quoteCell(cell string) string {
	if !strings.ContainsAny(cell, "\",;\t\n") {
		return cell
	}
	return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
}
