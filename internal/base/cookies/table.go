package cookies

import (
	"encoding/csv"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// columns names the columns of a table of cookies, from left to right.
type columns []string

var (
	netscapeColumns = columns{"domain", "subdomains", "path", "secure", "expires", "name", "value"}
	// chromeColumns are the columns assumed for a table that was copied without its header row.
	chromeColumns = columns{"name", "value", "domain", "path", "expires", "size", "httponly", "secure", "samesite"}

	headingSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

	cookieName = xhs.LazyRegexp(`^[!-~]+$`)
	totalLabel = xhs.LazyRegexp(`(?i)^(?:(?:sub|grand ?)?totals?|sum|count|合计|总计|小计)[:：]?$`)
)

// headerOf returns the columns that a row names, or nil if it is not a header row.
func headerOf(cells []string) (header columns) {
	for _, cell := range cells {
		heading := headingSeparators.Replace(strings.ToLower(cell))
		if canonical, ok := spellings().Headings[heading]; ok {
			heading = canonical
		}
		header = append(header, heading)
	}
	if !slices.Contains(header, "name") || !slices.Contains(header, "value") {
		return nil
	}
	return header
}

func (c columns) read(cells []string) rawCookie {
	cell := func(name string) string {
		if i := slices.Index(c, name); i >= 0 && i < len(cells) {
			return cells[i]
		}
		return ""
	}
	isTicked := func(name string) bool { return cell(name) == "✓" || strings.EqualFold(cell(name), "true") }
	domain, httpOnly := strings.CutPrefix(cell("domain"), "#HttpOnly_")
	return rawCookie{expiry: cell("expires"), Cookie: xhs.Cookie{
		Name: cell("name"), Value: cell("value"), Domain: domain, Path: cell("path"),
		HTTPOnly: httpOnly || isTicked("httponly"), Secure: isTicked("secure"), SameSite: cell("samesite"),
	}}
}

// cellsOf splits a row at its tabs. A spreadsheet may have put quotes around each cell.
func cellsOf(line string) []string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if strings.HasPrefix(line, `"`) {
			cells[i] = unquoted(cells[i])
		}
	}
	return cells
}

// rowsOf returns the cells of a table, or nil if the text is not a table.
// A table with commas or semicolons instead of tabs needs a row of headings, to distinguish it from an HTTP Cookie header.
func rowsOf(text string) (rows [][]string) {
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, cellsOf(line))
	}
	namesSiteOrLogin := func(cell string) bool {
		return cell == SessionCookieName || cell == "."+xhs.Xiaohongshu.Domain() || cell == "."+xhs.RedNote.Domain()
	}
	isCookieRow := func(cells []string) bool { return len(cells) > 1 && slices.ContainsFunc(cells, namesSiteOrLogin) }
	if slices.ContainsFunc(rows, isCookieRow) {
		return rows
	}
	for _, separator := range ",;" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.TrimLeadingSpace = separator, true
		reader.FieldsPerRecord = -1 // Rows may differ in length.
		rows, err := reader.ReadAll()
		if err == nil && slices.ContainsFunc(rows, func(cells []string) bool { return headerOf(cells) != nil }) {
			return rows
		}
	}
	return nil
}

// fromTable reads Netscape's cookies.txt, or the table of a browser's developer tools. Titles and totals are left out.
func fromTable(rows [][]string) (cookies []rawCookie) {
	layout, hasHeader := chromeColumns, false
	for _, cells := range rows {
		if header := headerOf(cells); header != nil {
			// Any rows above the first header row were a title, so discard what was read from them.
			if !hasHeader {
				cookies = nil
			}
			layout, hasHeader = header, true
			continue
		}
		c := layout.read(cells)
		// In cookies.txt, the second column is TRUE or FALSE, and the last of the seven columns may be missing.
		isNetscapeRow := len(cells) >= 6 && slices.Contains([]string{"TRUE", "FALSE"}, strings.ToUpper(cells[1]))
		if !hasHeader && isNetscapeRow {
			c = netscapeColumns.read(cells)
		}
		isCommentRow := isComment(strings.TrimPrefix(cells[0], "#HttpOnly_"))
		isTotalRow := c.Domain == "" && totalLabel().MatchString(cells[0])
		isTitleRow := c.Value == "" && c.Domain == ""
		if !isCommentRow && !isTotalRow && !isTitleRow && cookieName().MatchString(c.Name) {
			cookies = append(cookies, c)
		}
	}
	return cookies
}
