package www

import (
	"cmp"
	"context"
	_ "embed"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

func (d *Driver) cardSource(step messages.Text, match func(browser.Exchange) bool) site.ListSource[xhs.FeedCard] {
	return site.ListSource[xhs.FeedCard]{
		Step: step, Match: match, Parse: wire.ReadFeedCards, Container: d.table.WWW.Cards,
		Key: func(card xhs.FeedCard) string { return card.ID },
	}
}

// readCards reads a list of cards (the previews of notes) in the named browser tab. For query and newList, see [site.Cursors.NextPage].
func (d *Driver) readCards(
	ctx context.Context, tab, query string, pageRequest xhs.PageRequest, newList func(*site.Page) (*site.List[xhs.FeedCard], error),
) (page xhs.Page[xhs.FeedCard], err error) {
	err = d.env.Read(ctx, tab, d.watch, func(p *site.Page) (err error) {
		page, err = d.cache().cards.NextPage(
			ctx,
			p,
			query,
			pageRequest,
			nil,
			func() (*site.List[xhs.FeedCard], error) { return newList(p) },
		)
		d.prepareNoteTab(ctx, p)
		limitErr := d.searchLimitError(cmp.Or(err, page.CutShort))
		return cmp.Or(limitErr, err)
	})
	return page, err
}

// Channel is a category of the home feed.
type Channel struct{ Name, Label, ID string }

//go:embed channels.toml
var channelFile []byte

var channelTable = xhs.LazyTOML[struct{ Channels []Channel }](channelFile)

// ChannelNamed returns the channel with this name, label or id. Empty text selects the site's recommendations.
func ChannelNamed(text string) (Channel, error) {
	return chooseOrError("channel", text, channelTable().Channels, func(c Channel) []string { return []string{c.Name, c.Label, c.ID} })
}

func (d *Driver) FeedURL(channel Channel) string {
	if recommended := channelTable().Channels[0]; channel == recommended {
		return d.HomeURL()
	}
	return d.address("/explore", "channel_id", channel.ID)
}

func (d *Driver) Feed(ctx context.Context, channel Channel, pageRequest xhs.PageRequest) (xhs.Page[xhs.FeedCard], error) {
	step := messages.New("reading the home feed")
	return d.readCards(ctx, tabForList, "feed "+channel.ID, pageRequest, func(p *site.Page) (*site.List[xhs.FeedCard], error) {
		state, err := d.loadLoggedIn(ctx, p, d.FeedURL(channel))
		if err != nil {
			return nil, err
		}
		isThisChannel := func(id string) bool { return id == "" || id == channel.ID }
		list := site.NewList(p, p.DocumentStart(), d.cardSource(step, func(x browser.Exchange) bool {
			isFeed := d.table.WWW.HomeFeed.Matches(x) || d.table.WWW.FirstFeed.Matches(x)
			return isFeed && isThisChannel(wire.ReadListRequest(x.RequestBody).Category)
		}))
		if !isThisChannel(state.Feed.CurrentChannel) {
			// The server rendered another channel, so ignore those notes.
			err = clickUnlessRequested(ctx, p, list, d.table.WWW.Channel.Labelled(channel.Label))
		} else if rendered := state.HomeFeed(); len(rendered) > 0 {
			list.Add(xhs.Batch[xhs.FeedCard]{Items: rendered, HasMore: true})
			return list, nil
		}
		if err != nil {
			return nil, err
		}
		return list, list.Receive(ctx, p)
	})
}

// requestsOnLoad reports whether the page, once loaded, requests the list without a click.
func requestsOnLoad[T any](ctx context.Context, p *site.Page, list *site.List[T]) (bool, error) {
	if err := p.AwaitReady(ctx); err != nil {
		return false, err
	}
	return p.AwaitOptionalUpdate(ctx, list.BatchRequested(p))
}

func clickUnlessRequested[T any](ctx context.Context, p *site.Page, list *site.List[T], control site.Control) error {
	if requested, err := requestsOnLoad(ctx, p, list); requested || err != nil {
		return err
	}
	_, err := p.ClickToLoad(ctx, list.Step, control, list.BatchRequested(p))
	return err
}
