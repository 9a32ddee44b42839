package creator

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	// topicTries is the maximum number of times that a topic is typed.
	// A try fails if the search fails or an onboarding tip closes the suggestions.
	topicTries = 3
	// maxFailedSearches is the number of failed searches after which the site is assumed to be down.
	maxFailedSearches = 2
)

// sameTopics ignores letter case, as the site does.
func sameTopics(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

func hasTopic(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// addTopicsAfterBody adds the topics that follow the body, in the editor's last paragraph.
func (f *form) addTopicsAfterBody(ctx context.Context) error {
	for i := len(f.note.InlineTopics); i < len(f.note.Topics); i++ {
		step := messages.New("adding topic %d of %d", i+1, len(f.note.Topics))
		f.beginStep(step, progressTopics+topicsSpan*float64(i)/float64(len(f.note.Topics)))
		if err := f.addTopic(ctx, step, i, len(f.wantedParagraphs())); err != nil {
			return err
		}
	}
	// The editor puts a space after the last topic. If the text is now too long, delete that space.
	if isTooLong, err := f.IsVisible(ctx, f.table.Form.TooLong); err != nil || !isTooLong || len(f.note.TrailingTopics()) == 0 {
		return err
	}
	if err := f.caretToParagraphEnd(ctx, messages.New("adding the topics"), len(f.wantedParagraphs())); err != nil {
		return err
	}
	return f.Press(ctx, browser.Backspace)
}

// addTopic types topic i and picks the exact match. The first suggestion is often a similar, more popular topic.
// The site's response decides whether the topic exists, since rows from the previous search can stay visible.
func (f *form) addTopic(ctx context.Context, step messages.Text, i, paragraph int) error {
	name := f.note.Topics[i]
	failureCount := 0
	var search topicSearch
	for try := range topicTries {
		beforeTyping := f.Mark()
		isRetry := try > 0
		err := f.typeTopic(ctx, step, name, paragraph, isRetry)
		if err == nil {
			search, err = f.awaitTopicSearch(ctx, step, beforeTyping, name)
		}
		if err != nil {
			return err
		}
		if search.failure != nil {
			failureCount++
			if failureCount == maxFailedSearches || site.IsFatal(search.failure) {
				break
			}
			continue
		}
		isClicked, err := f.chooseTopic(ctx, name, search)
		isInserted := false
		if isClicked && err == nil {
			isInserted, err = f.AwaitUpdate(ctx, func() (bool, error) {
				body, err := f.readEditor(ctx)
				return len(body.Topics) > i, err
			})
		} else if err == nil && len(search.names) > 0 && !hasTopic(search.names, name) {
			// The site offers only other topics, so another try would not help.
			break
		}
		if isInserted || err != nil {
			return err
		}
	}
	return f.topicFailure(ctx, step, name, search)
}

// typeTopic types #name. If an earlier try has typed it already, only the last character is retyped, which starts a new search.
func (f *form) typeTopic(ctx context.Context, step messages.Text, name string, paragraph int, isRetry bool) error {
	if err := f.caretToParagraphEnd(ctx, step, paragraph); err != nil {
		return err
	}
	text, err := f.readParagraph(ctx, paragraph)
	if err != nil {
		return err
	}
	if !isRetry || !strings.HasSuffix(text, "#"+name) {
		return f.Insert(ctx, "#"+name)
	}
	if err := f.Press(ctx, browser.Backspace); err != nil {
		return err
	}
	// One Backspace can delete a whole emoji, so read the remaining text again.
	text, err = f.readParagraph(ctx, paragraph)
	if err != nil {
		return err
	}
	kept := name
	for kept != "" && !strings.HasSuffix(text, "#"+kept) {
		_, size := utf8.DecodeLastRuneInString(kept)
		kept = kept[:len(kept)-size]
	}
	return f.Insert(ctx, name[len(kept):])
}

type topicSearch struct {
	// answered is false if the editor made no known search request. The suggestion rows are then used instead of a response.
	answered bool
	// names are the existing topics that the site offered.
	names   []string
	failure error
}

func (f *form) awaitTopicSearch(
	ctx context.Context, step messages.Text, beforeTyping browser.Mark, name string,
) (search topicSearch, err error) {
	isThisSearch := func(x browser.Exchange) bool {
		return f.table.Form.TopicSearch.Matches(x) && wire.TopicKeyword(wire.MergeParameters(x.URL.Query(), x.RequestBody)) == name
	}
	if requested, err := f.AwaitUpdate(ctx, f.RequestedSince(beforeTyping, isThisSearch)); !requested {
		return search, err
	}
	response, err := f.AwaitLastResponse(ctx, step, beforeTyping, isThisSearch)
	if err != nil {
		return search, err
	}
	data, failure := site.ResponseData(response)
	return topicSearch{answered: true, names: wire.ReadTopicNames(data), failure: failure}, nil
}

// chooseTopic clicks the suggestion for the name. It creates a new topic only if none exists, even in another letter case.
func (f *form) chooseTopic(ctx context.Context, name string, search topicSearch) (isClicked bool, err error) {
	t := &f.table.Form
	exists := hasTopic(search.names, name)
	wait := f.AwaitOptionalUpdate
	if exists {
		wait = f.AwaitUpdate
	}
	return wait(ctx, func() (bool, error) {
		names, err := f.Find(ctx, t.TopicName.In(t.TopicRow))
		if err != nil {
			return false, err
		}
		spellings := []string{"#" + name}
		for _, shown := range names {
			if strings.EqualFold(shown.Text, "#"+name) && !slices.Contains(spellings, shown.Text) {
				spellings = append(spellings, shown.Text)
			}
		}
		for _, spelling := range spellings {
			matching := t.TopicRow.Having(t.TopicName.Labelled(spelling))
			rows, err := f.Find(ctx, matching)
			if err != nil {
				return false, err
			}
			if i := slices.IndexFunc(rows, func(row browser.Element) bool { return !t.NewTopic.Match(row.Text) }); i >= 0 {
				return f.TryClick(ctx, matching.At(i+1))
			}
		}
		if exists {
			return false, nil
		}
		created, err := f.TryClick(ctx, t.TopicRow.Having(t.TopicName.Labelled("#"+name)))
		if created {
			f.attempt.Warn(messages.New("The topic #%s did not exist, so the site created it.", name))
		}
		return created, err
	})
}

func (f *form) topicFailure(ctx context.Context, step messages.Text, name string, search topicSearch) error {
	if site.IsFatal(search.failure) {
		return search.failure
	}
	if search.failure != nil {
		return xhs.Errorf(xhs.Unavailable, "the site's search for the topic #%s keeps failing (%v); nothing was posted",
			name, search.failure).
			Because(xhs.ReasonSiteError).Then("Make the same call again later, or leave the topics out.")
	}
	t := &f.table.Form
	rows, err := f.Find(ctx, t.TopicName.In(t.TopicRow))
	offered := browser.JoinText(rows)
	if search.answered {
		offered = strings.Join(search.names, ", ")
	}
	switch {
	case err != nil:
		return err
	case hasTopic(search.names, name):
		return f.Unexpected(ctx, step, "the site has the topic #%s, but the editor did not insert it", name)
	case !search.answered && len(rows) == 0:
		return f.Unexpected(ctx, step, "the editor suggested no topics")
	}
	return xhs.Invalid(xhs.Problemf("tags", "the site has no topic spelt exactly #%s; it offers [%.200s]", name, offered)).
		Then("Use one of those, or leave the topic out; nothing was posted.")
}

// trailingTopicOrMention matches a #word or @name at the end of a text, for which the editor shows suggestions.
var trailingTopicOrMention = xhs.LazyRegexp(`[#@][^\s#@]+$`)

// awaitUnwantedSuggestions waits for suggestions to open if the body ends in a plain #word or @name, so that they can be closed.
// Suggestions that open later could cover another control.
func (f *form) awaitUnwantedSuggestions(ctx context.Context) (err error) {
	typedLast := f.note.Body
	if nodes := f.inlineNodes(); len(nodes) > 0 {
		typedLast = typedLast[nodes[len(nodes)-1].end:]
	}
	switch word := trailingTopicOrMention().FindString(typedLast); {
	case word == "" || len(f.note.TrailingTopics()) > 0:
		// The last thing typed was not a plain #word or @name, so no suggestions will open.
	case word[0] == '#':
		_, err = f.AwaitUpdate(ctx, f.Visible(ctx, f.table.Form.TopicPopup))
	default:
		// A name may match nobody, and then no suggestions open, so wait only briefly.
		_, err = f.AwaitOptionalUpdate(ctx, f.Visible(ctx, f.table.Form.TopicPopup))
	}
	return err
}

// closePopups moves the focus out of the editor, since open suggestions block the other controls.
func (f *form) closePopups(ctx context.Context) error {
	step := messages.New("closing the topic suggestions")
	t := &f.table.Form
	if open, err := f.IsVisible(ctx, t.TopicPopup); err != nil || !open {
		return err
	}
	if err := f.Press(ctx, browser.Escape); err != nil {
		return err
	}
	if err := f.ClickWhenReady(ctx, step, t.Title); err != nil {
		return err
	}
	return f.Expect(ctx, step, f.Hidden(ctx, t.TopicPopup), "the suggestions stay open")
}
