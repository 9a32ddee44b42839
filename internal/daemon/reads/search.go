package reads

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/www"
)

// maxKeywordLength is well above the length of any real keyword.
const maxKeywordLength = 200

func (r *Reader) Feed(ctx context.Context, channelName string, pageRequest xhs.PageRequest) (FeedCardPage, error) {
	channel, err := www.ChannelNamed(channelName)
	if err != nil {
		return FeedCardPage{}, err
	}
	recorder := r.Library.NewRecorder()
	page, err := r.mainSite.Feed(ctx, channel, pageRequest)
	r.saveCards(ctx, recorder, page.Items, fromFeed)
	return FeedCardPage{Page: page, URL: r.mainSite.FeedURL(channel)}, err
}

// Search reads the notes that match a keyword. It also returns the filters in canonical form.
func (r *Reader) Search(
	ctx context.Context,
	keyword string,
	asked xhs.SearchFilters,
	pageRequest xhs.PageRequest,
) (FeedCardPage, xhs.SearchFilters, error) {
	filters, problems := r.mainSite.CheckFilters(asked)
	problems = append(problems, checkKeyword(keyword)...)
	if len(problems) > 0 {
		return FeedCardPage{}, filters, xhs.Invalid(problems...)
	}
	if filters.Among == "seen" || filters.Among == "unseen" {
		pageRequest.MaxAge = 0 // Opening any note changes these lists.
	}
	found, err := r.readList(ctx, pageRequest, cardSource{
		dependsOnFollows: filters.Among == "following",
		key:              fmt.Sprintf("search %s %q", database.JSON(filters), strings.ToLower(xhs.CollapseSpaces(keyword))),
		tokenSource:      fromSearch,
		read: func(pageRequest xhs.PageRequest) (*xhs.Profile, xhs.Page[xhs.FeedCard], error) {
			page, err := r.mainSite.Search(ctx, keyword, filters, pageRequest)
			return nil, page, err
		},
	})
	found.URL = r.mainSite.SearchURL(keyword)
	return found, filters, err
}

func checkKeyword(keyword string) []xhs.Problem {
	if keyword == "" {
		return []xhs.Problem{xhs.Problemf("keyword", "is blank")}
	}
	if n := utf8.RuneCountInString(keyword); n > maxKeywordLength {
		return []xhs.Problem{xhs.Problemf("keyword", "has %d characters; the limit is %d", n, maxKeywordLength)}
	}
	return nil
}

func (r *Reader) SearchPeople(ctx context.Context, keyword string, pageRequest xhs.PageRequest) (xhs.Page[xhs.FoundUser], error) {
	if problems := checkKeyword(keyword); problems != nil {
		return xhs.Page[xhs.FoundUser]{}, xhs.Invalid(problems...)
	}
	page, err := r.mainSite.SearchPeople(ctx, keyword, pageRequest)
	var refs []xhs.Ref
	for _, person := range page.Items {
		refs = append(refs, xhs.Ref{ID: person.ID, Token: person.Token, Source: fromSearch})
		r.Names.Add(person.ID, names.Name{Text: person.Nickname})
	}
	r.SaveTokens(ctx, refs...)
	return page, err
}

type Ideas struct {
	Suggestions []string
	Topics      []xhs.TopicIdea
	// TopicsErr says why Topics could not be read.
	TopicsErr error
}

// Ideas reads the search box's suggestions. If keyword is empty, it also reads the topics that the creator site recommends.
func (r *Reader) Ideas(ctx context.Context, keyword string) (ideas Ideas, err error) {
	if problems := checkKeyword(keyword); keyword != "" && problems != nil {
		return ideas, xhs.Invalid(problems...)
	}
	ideas.Suggestions, err = r.mainSite.Suggestions(ctx, keyword)
	if err != nil || keyword != "" {
		return ideas, err
	}
	err = r.session.ReadyCreator(ctx)
	if err == nil {
		ideas.Topics, err = r.creatorSite.Inspiration(ctx)
	}
	if len(ideas.Suggestions) > 0 && !site.IsFatal(err) {
		ideas.TopicsErr, err = err, nil // The suggestions alone are still useful.
	}
	return ideas, err
}
