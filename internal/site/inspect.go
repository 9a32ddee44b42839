package site

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type EntryState string

const (
	Found EntryState = "found"
	// Missing means that the entry was not found on a page that must have it.
	Missing EntryState = "missing"
	// NotChecked means that no inspected page had the entry, and none had to.
	// Examples are error texts, and the form that appears only after an upload.
	NotChecked EntryState = "not_met"
)

// Entry is the result of an inspection for one entry of the [SelectorTable].
type Entry struct {
	// Name is "section.entry", as in site.toml, the user's file of overrides.
	Name  string
	State EntryState
	// Sought is the selector or path that was not found. It is set only for a missing entry.
	Sought string
	// Overridden is set if site.toml changes the entry.
	Overridden bool

	section string
	// field is a pointer to the entry's field in the [SelectorTable].
	field any
}

// Inspection compares pages with the [SelectorTable]. It changes nothing on the site.
type Inspection struct{ Entries []Entry }

// Inspect starts an inspection, with every entry not yet checked.
func Inspect(table *SelectorTable) *Inspection {
	var builtIn SelectorTable
	var sections map[string]map[string]any
	// These cannot fail: LoadTable has already parsed the same text.
	_ = toml.Unmarshal(builtInTable, &builtIn)
	_ = toml.Unmarshal(builtInTable, &sections)

	in := new(Inspection)
	for section, entries := range sections {
		for name := range entries {
			field := table.field(section, name)
			in.Entries = append(in.Entries, Entry{
				Name: section + "." + name, State: NotChecked, section: section, field: field,
				Overridden: !reflect.DeepEqual(field, builtIn.field(section, name)),
			})
		}
	}
	slices.SortFunc(in.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return in
}

// field returns a pointer to the struct field for a key path in table.toml.
func (t *SelectorTable) field(path ...string) any {
	value := reflect.ValueOf(t).Elem()
	for _, key := range path {
		value = value.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) })
	}
	return value.Addr().Interface()
}

// Expectation is what a page must have, as pointers to controls and endpoints of the [SelectorTable].
type Expectation struct {
	Shown []any
	// MayBeHidden lists controls that are in the page, but may be hidden until something is clicked.
	MayBeHidden []any
}

// Check waits for the expected entries, and fails with the names of the missing ones.
// It also looks for the other entries in the same sections of the table, and marks those that are on the page as found.
func (in *Inspection) Check(ctx context.Context, p *Page, step messages.Text, expected Expectation) error {
	var awaited []*Entry
	var sections []string
	for i, entry := range in.Entries {
		if slices.Contains(expected.Shown, entry.field) || slices.Contains(expected.MayBeHidden, entry.field) {
			awaited = append(awaited, &in.Entries[i])
			sections = append(sections, entry.section)
		}
	}
	if err := p.AwaitReady(ctx); err != nil {
		return err
	}
	_, err := p.AwaitUpdate(ctx, func() (bool, error) {
		for i, entry := range in.Entries {
			if !slices.Contains(sections, entry.section) {
				continue
			}
			found, err := entry.isOnPage(ctx, p, slices.Contains(expected.MayBeHidden, entry.field))
			if err != nil {
				return false, entry.blameOverride(err)
			}
			if found {
				awaited = slices.DeleteFunc(awaited, func(a *Entry) bool { return a.Name == entry.Name })
				if entry.State == NotChecked {
					in.Entries[i].State = Found
				}
			}
		}
		return len(awaited) == 0, nil
	})
	if err != nil || len(awaited) == 0 {
		return err
	}

	names, sought := make([]string, len(awaited)), make([]string, len(awaited))
	for i, entry := range awaited {
		entry.State, entry.Sought = Missing, entry.selectorOrPath()
		names[i], sought[i] = entry.Name, entry.Name+" ("+entry.Sought+")"
	}
	missingEntries := messages.Masked(strings.Join(sought, ", no "), strings.Join(names, ", no "))
	return p.Unexpected(ctx, step, "the page has no %s", missingEntries).
		Then("Find the element's new selector in page.txt in the evidence folder. " +
			"Add it to site.toml in the data folder, as section.entry.css = '.new-name'.")
}

func (e Entry) isOnPage(ctx context.Context, p *Page, mayBeHidden bool) (bool, error) {
	switch field := e.field.(type) {
	case *Endpoint:
		return p.HasRequested(allTraffic, field.Matches), nil
	case *Control:
		control := *field
		control.Hidden = control.Hidden || mayBeHidden
		return p.IsVisible(ctx, control)
	}
	return false, nil
}

// blameOverride reports err as a mistake in site.toml, such as invalid CSS, if the entry is overridden and err has no known reason.
func (e Entry) blameOverride(err error) error {
	if !e.Overridden || xhs.AsError(err).Context.Reason != "" {
		return err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return xhs.Invalid(xhs.Problemf(e.Name, "%s", cause)).Then("Correct that entry in site.toml.")
}

func (e Entry) selectorOrPath() string {
	if endpoint, ok := e.field.(*Endpoint); ok {
		return endpoint.Path
	}
	return fmt.Sprint(e.field)
}

// OverriddenEntries validates a site.toml and returns the names of the entries that it changes.
func OverriddenEntries(path string) (names []string, err error) {
	table, err := LoadTable(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range Inspect(table).Entries {
		if entry.Overridden {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}
