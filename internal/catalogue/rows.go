package catalogue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
)

// Rows returns a successful result as the rows of a table, each a JSON object.
// The rows are the items of the first list that the tool declares. A result without that list, such as one draft, is one row.
// Some analytics reports have their own rows.
func (t *Tool) Rows(result json.RawMessage, lang messages.Language) []json.RawMessage {
	if t == analyticsTool {
		if rows, hasTable := analyticsRows(result, lang); hasTable {
			return rows
		}
	}
	fields := t.ResultFields()
	listIndex := slices.IndexFunc(fields, func(f Field) bool { return f.Type == "array" })
	for key, value := range xhs.JSONMembers(result) {
		var items []json.RawMessage
		if listIndex >= 0 && key == fields[listIndex].Name && json.Unmarshal(value, &items) == nil && items != nil {
			return items
		}
	}
	return []json.RawMessage{result}
}

// columnTerms maps a JSON key to the term that is translated in its place, where the key itself would be mistranslated.
var columnTerms = map[string]string{"day": "date", "published": "date posted", "notes": "note count", "from": "first day", "to": "last day"}

// ColumnHeading translates a column's path, which is JSON keys joined by dots. In English the path is unchanged, since programs read it.
func ColumnHeading(path string, lang messages.Language) string {
	if lang == messages.English {
		return path
	}
	var words []string
	for key := range strings.SplitSeq(path, ".") {
		term := cmp.Or(columnTerms[key], toWords(key))
		switch translated := lang.Format(messages.Term(term)); {
		case key == "noteCard" || key == "interactInfo": // These only group other keys, so the heading omits them.
		case translated == term: // There is no translation.
			words = append(words, key)
		default:
			words = append(words, translated)
		}
	}
	return strings.Join(words, "·")
}

func analyticsRows(result json.RawMessage, lang messages.Language) (rows []json.RawMessage, hasTable bool) {
	var r struct {
		Account, Note, Usual json.RawMessage
		Daily, Notes         []json.RawMessage
		Audience             *xhs.AudienceStats
		Insights             *struct{ Rates []json.RawMessage }
		Week, Previous       *insights.Week
	}
	switch err := json.Unmarshal(result, &r); {
	case err != nil:
		return nil, false
	case r.Account != nil && r.Daily == nil:
		return []json.RawMessage{r.Account}, true
	case r.Notes != nil:
		return r.Notes, true
	case r.Insights != nil:
		return r.Insights.Rates, true
	case r.Week != nil:
		return encodeRows(slices.Concat(weekRows("week", *r.Week, lang), weekRows("previous", *r.Previous, lang))), true
	case r.Note != nil:
		return encodeRows(noteAnalysisRows(r.Note, r.Usual, lang)), true
	case r.Audience != nil:
		return encodeRows(audienceRows(*r.Audience, lang)), true
	}
	return nil, false
}

func encodeRows[Row any](rows []Row) []json.RawMessage {
	return mapSlice(rows, func(row Row) json.RawMessage {
		encoded, _ := xhs.EncodeJSON(row) // Rows are plain structs.
		return encoded
	})
}

// weekRow holds a week's statistics: the account's, or those of one note posted that week.
type weekRow struct {
	Period       string           `json:"period"`
	From         string           `json:"from"`
	To           string           `json:"to"`
	Subject      string           `json:"subject"`
	ID           string           `json:"id"`
	Title        string           `json:"title"`
	PostedAt     time.Time        `json:"postedAt,omitzero"`
	ReviewStatus xhs.ReviewStatus `json:"reviewStatus,omitempty"`
	Visibility   string           `json:"visibility,omitempty"`
	insights.Performance
}

func weekRows(period string, week insights.Week, lang messages.Language) []weekRow {
	row := weekRow{Period: ColumnHeading(period, lang), From: week.From, To: week.To}
	row.Subject, row.Performance = ColumnHeading("account", lang), week.Performance
	rows := []weekRow{row}
	for _, note := range week.Notes {
		row.Subject, row.Performance = ColumnHeading("note", lang), note.Performance
		row.ID, row.Title, row.PostedAt = note.ID, note.Title, note.PostedAt
		row.ReviewStatus, row.Visibility = note.ReviewStatus, note.Visibility
		rows = append(rows, row)
	}
	return rows
}

// figureRow is one number from the note report or the audience report.
type figureRow struct {
	Group string   `json:"group"`
	Name  string   `json:"name"`
	Value float64  `json:"value"`
	Unit  string   `json:"unit"`
	Usual *float64 `json:"usual,omitempty"`
}

func noteAnalysisRows(note, usual json.RawMessage, lang messages.Language) (rows []figureRow) {
	var medians map[string]*float64
	_ = json.Unmarshal(usual, &medians) // The result may have no medians.
	for key, value := range xhs.JSONMembers(note) {
		row := figureRow{Group: ColumnHeading("figures", lang), Name: ColumnHeading(key, lang), Usual: medians[key]}
		if isPercent(key) {
			row.Unit = "%"
		}
		if json.Unmarshal(value, &row.Value) == nil {
			rows = append(rows, row)
		}
	}
	var analysis xhs.NoteAnalysis
	_ = json.Unmarshal(note, &analysis) // This JSON was encoded from a noteAnalysis, which embeds this type.
	return append(rows, percentageRows(analysis.Sources, analysis.Demographics, lang)...)
}

func audienceRows(audience xhs.AudienceStats, lang messages.Language) []figureRow {
	hourRows := mapSlice(audience.Hours, func(h xhs.HourViews) figureRow {
		return figureRow{
			Group: ColumnHeading("hours", lang), Name: fmt.Sprintf("%02d:00", h.Hour), Value: h.Views, Unit: ColumnHeading("views", lang),
		}
	})
	return append(percentageRows(audience.Sources, audience.Demographics, lang), hourRows...)
}

func percentageRows(sources []xhs.Share, viewers xhs.Demographics, lang messages.Language) (rows []figureRow) {
	add := func(group string, shares []xhs.Share) {
		for _, share := range shares {
			rows = append(rows, figureRow{Group: ColumnHeading(group, lang), Name: share.Name, Value: share.Percent, Unit: "%"})
		}
	}
	add("sources", sources)
	add("gender", viewers.Gender)
	add("age", viewers.Age)
	add("city", viewers.City)
	add("interest", viewers.Interest)
	return rows
}
