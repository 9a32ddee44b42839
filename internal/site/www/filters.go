package www

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// filterGroup is one group of options in the search page's filter panel.
type filterGroup struct {
	// argument is the name by which the caller sets the filter.
	argument string
	value    *string
	heading  site.Control
	// options starts with the default option, which has no control because it is never clicked.
	options []option
}

type option struct {
	name    string
	control site.Control
}

// filterPanel returns the panel's groups, each with a pointer to the field of f that holds its value.
func (d *Driver) filterPanel(f *xhs.SearchFilters) []filterGroup {
	t, all := &d.table.Filters, option{name: "all"}
	return []filterGroup{
		{"sort", &f.Sort, t.Sort, []option{
			{name: "general"}, {"latest", t.Latest}, {"most_liked", t.MostLiked},
			{"most_commented", t.MostCommented}, {"most_collected", t.MostCollected},
		}},
		{"note_type", &f.NoteType, t.NoteType, []option{all, {"image", t.Image}, {"video", t.Video}}},
		{"published", &f.Published, t.Published, []option{all, {"day", t.Day}, {"week", t.Week}, {"half_year", t.HalfYear}}},
		{"among", &f.Among, t.Among, []option{all, {"seen", t.Seen}, {"unseen", t.Unseen}, {"following", t.Following}}},
		{"distance", &f.Distance, t.Distance, []option{all, {"city", t.City}, {"nearby", t.Nearby}}},
	}
}

// CheckFilters accepts each value as an option's name or its label on the site. It returns the names, with "" for a default option.
func (d *Driver) CheckFilters(f xhs.SearchFilters) (xhs.SearchFilters, []xhs.Problem) {
	var problems []xhs.Problem
	for _, group := range d.filterPanel(&f) {
		chosen, groupProblems := choose(group.argument, *group.value, group.options, func(o option) []string {
			if o == group.options[0] {
				return append([]string{o.name}, d.table.Filters.Unset.Any...)
			}
			if o.name == "image" {
				return []string{o.name, o.control.Text, "normal"} // Results give an image note's type as "normal".
			}
			return []string{o.name, o.control.Text}
		})
		*group.value = chosen.name
		problems = append(problems, groupProblems...)
		if chosen == group.options[0] {
			*group.value = ""
		}
	}
	return f, problems
}

// filterControls returns the controls to click for filters that [Driver.CheckFilters] returned.
func (d *Driver) filterControls(f xhs.SearchFilters) []site.Control {
	var controls []site.Control
	for _, group := range d.filterPanel(&f) {
		for _, o := range group.options[1:] {
			if o.name == *group.value {
				controls = append(controls, o.control.In(d.table.Filters.Group.Having(group.heading)))
			}
		}
	}
	return controls
}

// applyFilter selects one more filter option and returns the new results. The panel must show the option as selected.
// choice comes from [Driver.filterControls], so choice.Within is the option's group, and choice.Within.Has is the group's heading.
func (d *Driver) applyFilter(
	ctx context.Context, p *site.Page, keyword string, choice site.Control, oldResults *site.List[xhs.FeedCard],
) (*site.List[xhs.FeedCard], error) {
	step := messages.New("choosing the filter %s", messages.Identifier(choice.Text))
	t, openPanel := &d.table.Filters, d.panelOpener(ctx, p, step)
	selectedMark := t.Chosen.Labelled(choice.Text).In(*choice.Within)
	if err := p.Reveal(ctx, step, openPanel, t.Panel); err != nil {
		return nil, err
	}
	if isAlreadyChosen, err := p.IsVisible(ctx, selectedMark); isAlreadyChosen || err != nil {
		return oldResults, err
	}
	if err := p.Charge(ctx); err != nil {
		return nil, err
	}
	beforeClick := p.Mark()
	byDistance := *choice.Within.Has == t.Distance
	hasSearched := p.RequestedSince(beforeClick, d.firstPageMatcher(keyword))
	// The page reacts with a search. For a distance filter without a location, it shows a toast instead.
	reacted, err := p.ChooseFromMenu(ctx, step, openPanel, choice, func() (bool, error) {
		if searched, _ := hasSearched(); searched || !byDistance {
			return searched, nil
		}
		return p.IsVisible(ctx, d.table.WWW.Toast)
	})
	searched := false
	if reacted && err == nil {
		searched, err = p.AwaitOptionalUpdate(ctx, hasSearched)
	}
	switch {
	case err != nil:
		return nil, err
	case !searched && byDistance:
		return nil, xhs.Errorf(xhs.Refused, "the site did not search by distance, which needs a location, and this browser gives it none").
			Because(xhs.ReasonNoLocation).Then("Leave distance out, and put the name of the city or district in the keyword.")
	case !searched:
		return nil, p.Unexpected(ctx, step, "clicking the filter did not start a search")
	}
	list, err := d.searchResults(ctx, p, beforeClick, keyword)
	if err != nil || len(list.Items) == 0 {
		return list, err
	}
	return list, p.Reveal(ctx, step, openPanel, selectedMark)
}

// panelOpener returns an Opener for the filter panel. Hovering should be enough, so it hovers and clicks on alternate tries.
// Each try finds the button again, since the site's AI summary can move or replace the button.
func (d *Driver) panelOpener(ctx context.Context, p *site.Page, step messages.Text) site.Opener {
	button := d.table.Filters.Open
	return func(try int) error {
		if try%2 == 1 {
			return p.ClickWhenReady(ctx, step, button)
		}
		return p.HoverWhenReady(ctx, step, button)
	}
}
