package www

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// InboxTab is a section of the notifications page.
type InboxTab struct {
	Name    string
	control site.Control
	request site.Endpoint
}

const MentionsTab = "mentions"

func (d *Driver) inboxTabs() []InboxTab {
	t := &d.table.Inbox
	return []InboxTab{
		{Name: MentionsTab, control: t.MentionsTab, request: t.Mentions},
		{Name: "likes", control: t.LikesTab, request: t.Likes},
		{Name: "connections", control: t.ConnectionsTab, request: t.Connections},
	}
}

// InboxTabNamed returns the tab with this name or label. Empty text selects the mentions tab.
func (d *Driver) InboxTabNamed(text string) (InboxTab, error) {
	return chooseOrError("tab", text, d.inboxTabs(), func(tab InboxTab) []string { return []string{tab.Name, tab.control.Contains} })
}

// Unread reads the numbers of unread notifications from the home page, without marking any as read.
func (d *Driver) Unread(ctx context.Context) (counts xhs.UnreadCounts, err error) {
	step := messages.New("counting unread notifications")
	err = d.env.Read(ctx, tabForStatus, d.watch, func(p *site.Page) error {
		if _, err := d.loadLoggedIn(ctx, p, d.HomeURL()); err != nil {
			return err
		}
		counts, err = site.ReadResponse(ctx, p, step, d.table.Inbox.Unread, wire.ReadUnreadCounts)
		return err
	})
	return counts, err
}

type Inbox struct {
	xhs.Page[xhs.Notification]
	// Unread holds the unread counts at the time the page opened, if the page requested them.
	Unread *xhs.UnreadCounts
	// AlsoOpened names another [InboxTab] that the page opened by itself. The site has marked that tab as read too.
	AlsoOpened string
}

// Notifications reads the wanted notifications of one [InboxTab]. The site then marks that tab as read.
func (d *Driver) Notifications(
	ctx context.Context, tab InboxTab, wanted func(xhs.Notification) bool, pageRequest xhs.PageRequest,
) (inbox Inbox, err error) {
	err = d.env.Read(ctx, tabForInbox, d.watch, func(p *site.Page) (err error) {
		openList := func() (list *site.List[xhs.Notification], err error) {
			err = d.openInbox(ctx, p)
			if err == nil {
				list, inbox.AlsoOpened, err = d.openInboxTab(ctx, p, tab)
			}
			return list, err
		}
		inbox.Page, err = d.cache().inbox.NextPage(ctx, p, tab.Name, pageRequest, wanted, openList)
		if response, requested := p.FirstRequest(0, d.table.Inbox.Unread.Matches); requested && response.Done {
			// The notifications are useful without the counts, so the error is ignored.
			data, _ := site.ResponseData(response)
			if counts, err := wire.ReadUnreadCounts(data); err == nil {
				inbox.Unread = &counts
			}
		}
		return err
	})
	for _, n := range inbox.Items {
		// A note's open page is stale if a comment was posted after the page loaded.
		opened := d.cache().notes.findOpenNote(n.FeedID)
		postedBy := time.UnixMilli(n.Time).Add(time.Second) // The site rounds its times down to the second.
		if opened != nil && n.CommentID != "" && opened.loadedAt.Before(postedBy) {
			opened.stale.Store(true)
		}
	}
	return inbox, err
}

// openInbox loads the notifications page. Outside China, the URL can redirect to the other site (xiaohongshu.com
// or rednote.com), where the user is a guest. In that case openInbox clicks the link in the home page's sidebar, which still works.
func (d *Driver) openInbox(ctx context.Context, p *site.Page) error {
	const path = "/notification"
	step := messages.New("opening the notifications")
	if _, err := p.Load(ctx, d.address(path)); err != nil {
		return err
	}
	if loadedSite, _ := xhs.SiteOf(p.URL().Hostname()); loadedSite == d.env.Site() {
		state, err := d.readLoadedPage(p)
		if err != nil {
			return err
		}
		return d.requireLogin(ctx, p, state)
	}
	if _, err := d.loadLoggedIn(ctx, p, d.HomeURL()); err != nil {
		return err
	}
	if err := p.AwaitReady(ctx); err != nil {
		return err
	}
	arrived := func() (bool, error) { return p.URL().Path == path, nil }
	if _, err := p.ClickToLoad(ctx, step, d.table.Inbox.Link, arrived); err != nil {
		return err
	}
	return p.Wait(ctx, step, arrived)
}

// openInboxTab loads a tab's first batch. It never clicks the active tab, since that can empty the list.
func (d *Driver) openInboxTab(
	ctx context.Context, p *site.Page, tab InboxTab,
) (list *site.List[xhs.Notification], alsoOpened string, err error) {
	list = site.NewList(p, p.DocumentStart(), site.ListSource[xhs.Notification]{
		Step: messages.New("reading the %s tab", messages.Identifier(tab.Name)), Match: tab.request.Matches,
		Parse: wire.ReadNotifications, Container: d.table.Inbox.Rows,
		Key: func(n xhs.Notification) string { return n.ID },
	})
	if err := p.AwaitReady(ctx); err != nil {
		return nil, "", err
	}
	tabs, openedIndex := d.inboxTabs(), -1
	_, err = p.AwaitUpdate(ctx, func() (bool, error) {
		openedIndex = slices.IndexFunc(tabs, func(t InboxTab) bool { return p.HasRequested(p.DocumentStart(), t.request.Matches) })
		return openedIndex >= 0, nil
	})
	if err == nil && !list.HasPendingBatch(p) {
		if openedIndex >= 0 {
			alsoOpened = tabs[openedIndex].Name
			// A page that is still loading one tab may ignore a click on another.
			_, err = p.AwaitResponse(ctx, list.Step, p.DocumentStart(), tabs[openedIndex].request.Matches)
		}
		if err == nil {
			err = d.clickInboxTab(ctx, p, tab, list)
		}
	}
	if err != nil {
		return nil, "", err
	}
	return list, alsoOpened, list.Receive(ctx, p)
}

func (d *Driver) clickInboxTab(ctx context.Context, p *site.Page, tab InboxTab, list *site.List[xhs.Notification]) error {
	current := browser.Locator{CSS: d.table.Inbox.Current.CSS, Contains: tab.control.Contains}
	if isActive, err := p.IsVisible(ctx, current); isActive || err != nil {
		return err
	}
	_, err := p.ClickToLoad(ctx, list.Step, tab.control, list.BatchRequested(p))
	return err
}
