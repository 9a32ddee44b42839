package console

import (
	"cmp"
	"net/http"
	"strconv"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/phone"
)

// shownRevision selects the revision that the user saw, so that no other revision is posted.
func shownRevision(v visit) draft.Input {
	revision, _ := strconv.Atoi(v.PostFormValue("revision"))
	return draft.Input{Policy: draftPolicy, DraftID: v.PathValue("draft"), Revision: revision}
}

// publishDraft creates a job that waits for approval, so that the user can check the post once more.
func (c *Console) publishDraft(v visit) (redirect, error) {
	in, back := shownRevision(v), redirect{path: draftPath(v.PathValue("draft"))}
	if v.PostFormValue("not_posted") != "" {
		// The user says that they did not post the draft by hand. With a repeat key, it is published even if a note has the same title.
		in.Change.Set.RepeatKey = "not posted by hand"
	}
	caller := c.caller()
	ctx, err := c.account.Begin(v.Context(), account.Scope{Policy: caller.Policy})
	if err != nil {
		return back, err
	}
	request, err := c.account.Drafts.BuildPost(ctx, in, draft.DrawCards)
	if err != nil {
		return back, rewordForUser(err)
	}
	ticket, err := c.account.Writes.Publish(ctx, caller, request)
	if err != nil {
		return back, rewordForUser(err)
	}
	return redirect{path: "/approvals?job=" + ticket.ID}, nil
}

// rewordForUser replaces an error that advises an AI assistant with one that advises the user. Other errors are unchanged.
func rewordForUser(err error) error {
	switch xhs.ReasonOf(err) {
	case xhs.ReasonDraftChanged:
		return errChangedMeanwhile()
	case xhs.ReasonMayBePosted:
		return xhs.Errorf(xhs.InvalidInput, "you may have posted this draft by hand. If not, tick “I have not posted it by hand” below, "+
			"and publish it again")
	}
	return err
}

// consoleURL returns the console's address as the visitor's browser reaches it.
func (v visit) consoleURL() string { return cmp.Or(v.visitor.auth.fixed.URL(), "http://"+v.Host) }

// openByHand redirects to the page for posting a draft by hand.
func (c *Console) openByHand(w http.ResponseWriter, r *http.Request) {
	v := visitOf(r)
	link, err := c.account.Phone.Send(v.Context(), shownRevision(v), phone.Route{ConsoleURL: new(v.consoleURL())})
	if err == nil {
		http.Redirect(w, r, link.URL, http.StatusSeeOther)
		return
	}
	// Show the error on the draft's page, as for any other form.
	c.formHandler(func(visit) (redirect, error) {
		return redirect{path: draftPath(v.PathValue("draft"))}, rewordForUser(err)
	})(w, r)
}

// showQRCode creates a link that opens the draft on a phone. The draft's page then shows the link as a QR code.
// If a phone cannot reach the console, the link is served on the local network, provided that the settings allow it.
func (c *Console) showQRCode(v visit) (redirect, error) {
	next := redirect{path: draftPath(v.PathValue("draft"))}
	settings, err := c.account.Config.Reload()
	if err != nil {
		return next, err
	}
	route, _ := phone.RouteFor(settings.PhoneLink, v.consoleURL())
	if route.ConsoleURL != nil && phone.IsOnlyLocal(*route.ConsoleURL) {
		return next, xhs.Errorf(xhs.NotAllowed, "a phone cannot reach this console; set phone_link = \"lan\" in config.toml, "+
			"or run %v in a terminal", messages.SendDraft.WithPositional(v.PathValue("draft")))
	}
	next.payload, err = c.account.Phone.Send(v.Context(), shownRevision(v), route)
	return next, rewordForUser(err)
}
