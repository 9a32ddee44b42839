package www

import (
	"cmp"
	"context"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

func (d *Driver) SearchPeople(ctx context.Context, keyword string, pageRequest xhs.PageRequest) (page xhs.Page[xhs.FoundUser], err error) {
	t := &d.table.People
	source := site.ListSource[xhs.FoundUser]{
		Step: messages.New(
			"searching for users",
		),
		Parse:     wire.ReadPeople,
		Container: t.Rows,
		Key:       func(u xhs.FoundUser) string { return u.ID },
		Match: func(x browser.Exchange) bool {
			return t.Search.Matches(x) && matchesKeyword(wire.PeopleKeyword(x.RequestBody), keyword)
		},
	}
	err = d.env.Read(ctx, tabForList, d.watch, func(p *site.Page) (err error) {
		page, err = d.cache().people.NextPage(ctx, p, keyword, pageRequest, nil, func() (*site.List[xhs.FoundUser], error) {
			if _, err := d.loadLoggedIn(ctx, p, d.SearchURL(keyword)); err != nil {
				return nil, err
			}
			// Wait for the page's search for notes, which shows that the page's scripts have run.
			if _, err := p.AwaitLastResponse(ctx, source.Step, p.DocumentStart(), d.firstPageMatcher(keyword)); err != nil {
				return nil, err
			}
			list := site.NewList(p, p.DocumentStart(), source)
			if _, err := p.ClickToLoad(ctx, source.Step, t.Tab, list.BatchRequested(p)); err != nil {
				return nil, err
			}
			return list, list.Receive(ctx, p)
		})
		limitErr := d.searchLimitError(cmp.Or(err, page.CutShort))
		return cmp.Or(limitErr, err)
	})
	return page, err
}

// Follow follows the target user, or unfollows them if shouldFollow is false. userID is the logged-in user's id.
// It returns the target's name, and whether a click was needed.
func (d *Driver) Follow(
	ctx context.Context, target xhs.Ref, shouldFollow bool, userID string, attempt xhs.Attempt,
) (name string, changed bool, err error) {
	attempt.Step(messages.New("opening the profile"), 0.1)
	err = d.env.InNewTab(ctx, d.watch, func(p *site.Page) error {
		profile, following, err := d.readFollowState(ctx, p, target, userID)
		name = profile.Nickname
		if following == shouldFollow || err != nil {
			return err
		}
		_, err = p.Submit(ctx, attempt, d.followSubmission(target, shouldFollow))
		changed = err == nil
		return err
	})
	if changed && err == nil {
		return name, true, d.confirmFollow(ctx, target, shouldFollow, userID, attempt)
	}
	return name, changed, wire.AsProfileError(err)
}

func (d *Driver) followSubmission(target xhs.Ref, shouldFollow bool) site.Submission {
	t := &d.table.People
	s := site.Submission{
		Step: messages.New("following"), Button: t.Button, Request: t.Follow, Opposite: t.Unfollow,
		Check: func(body []byte) error {
			if wire.FollowTargetID(body) != target.ID {
				return xhs.Errorf(xhs.SiteChanged, "the page's request could not be confirmed to be about this user, "+
					"so it was stopped; nothing was sent").
					Then("Do this in the app, and report this error.")
			}
			return nil
		},
	}
	if !shouldFollow {
		s.Step = messages.New("unfollowing")
		s.Request, s.Opposite = t.Unfollow, t.Follow
		// The site may ask to confirm an unfollow. That dialog's selector is a guess, so the dialog is never answered.
		// If it appears, the unfollow fails with the dialog's text.
		s.Dialog = t.Question
	}
	return s
}

// confirmFollow loads the profile again, since neither the button's new text nor a success response proves that the change was saved.
func (d *Driver) confirmFollow(ctx context.Context, target xhs.Ref, shouldFollow bool, userID string, attempt xhs.Attempt) error {
	switch following, err := d.IsFollowing(ctx, target, userID); {
	case xhs.IsSiteWarning(err):
		return err
	case err != nil:
		attempt.Warn(messages.New("The site accepted the change, but the profile could not be read again to confirm it."))
	case following != shouldFollow:
		return xhs.Errorf(xhs.SiteChanged, "the site reported success, but the profile still shows the old state").
			Then("Check it in the app.")
	}
	return nil
}

// IsFollowing reloads a profile, and reports whether the user follows its owner.
func (d *Driver) IsFollowing(ctx context.Context, target xhs.Ref, userID string) (following bool, err error) {
	err = d.env.InNewTab(ctx, d.watch, func(p *site.Page) (err error) {
		_, following, err = d.readFollowState(ctx, p, target, userID)
		return err
	})
	return following, err
}

// mutualFollow is the Relation of a profile whose owner and the logged-in user follow each other.
const mutualFollow = "both"

// readFollowState loads a profile and reports whether the user follows its owner.
// It reads the follow button's label, since not all values of the profile's Relation field are known.
func (d *Driver) readFollowState(
	ctx context.Context, p *site.Page, target xhs.Ref, userID string,
) (_ xhs.Profile, following bool, err error) {
	t := &d.table.People
	state, err := d.loadLoggedIn(ctx, p, d.ProfileURL(target))
	if err != nil {
		return xhs.Profile{}, false, err
	}
	owner, err := d.readProfileHeader(ctx, p, state)
	if err == nil {
		err = d.checkViewer(ctx, p, state.Viewer(), userID)
	}
	if err != nil {
		return xhs.Profile{}, false, err
	}
	err = p.Expect(ctx, messages.New("reading the follow button"), func() (bool, error) {
		buttons, err := p.Find(ctx, t.Button)
		if len(buttons) == 0 {
			return false, err
		}
		following = t.Following.Match(buttons[0].Text)
		notFollowing := t.NotFollowing.Match(buttons[0].Text)
		return following || notFollowing, nil
	}, "the page has no %v with a recognised label", t.Button)
	return owner.Profile, following || owner.Relation == mutualFollow, err
}

// matchesKeyword reports whether a request sent the wanted keyword. A request without a keyword always matches.
func matchesKeyword(sent, keyword string) bool {
	return sent == "" || strings.EqualFold(xhs.CollapseSpaces(sent), xhs.CollapseSpaces(keyword)) || sent == escape(keyword)
}
