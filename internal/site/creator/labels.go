package creator

import (
	"context"
	"strconv"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// Labels are the author's declarations about a note. Only the note's edit page shows them.
type Labels struct {
	Declaration post.Declaration `json:"declaration,omitempty"`
	// HasOtherDeclaration is true if the note has a declaration that this program does not support, such as "reposted".
	HasOtherDeclaration bool `json:"otherDeclaration,omitempty"`
	Original            bool `json:"original,omitempty"`
}

// Labels reads a note's labels from its edit page, and leaves the page without changing anything.
func (d *Driver) Labels(ctx context.Context, listed xhs.OwnNote) (labels Labels, err error) {
	err = d.visitInNewTab(ctx, editPath(listed), func(p *site.Page) (err error) {
		labels, err = d.readLabels(ctx, p)
		return err
	})
	return labels, err
}

// readLabels looks for each label in both the page's responses and the form, since neither source is known to be complete.
func (d *Driver) readLabels(ctx context.Context, p *site.Page) (Labels, error) {
	loaded, err := d.awaitNote(ctx, p)
	if err != nil {
		return Labels{}, err
	}
	t := &d.table.Options
	err = p.Wait(ctx, messages.New("waiting for the note in the form"), func() (bool, error) {
		fields, err := p.FindEach(ctx, d.table.Form.Title, t.Declaration)
		if err != nil {
			return false, err
		}
		titles, dropdowns := fields[0], fields[1]
		if len(titles) == 0 || withoutSpaces(titles[0].Value) != withoutSpaces(loaded.Title) {
			return false, nil
		}
		// The settings may arrive in a later response, so read the note's responses again on each poll.
		settingsRequest := p.LastRequest(p.DocumentStart(), d.table.Edit.Settings.Matches)
		loaded, err = d.awaitNote(ctx, p)
		_, isInResponse := loaded.Settings[wire.Declaration]
		isInForm := len(dropdowns) > 0 && !settingsRequest.IsPending()
		return isInResponse || isInForm, err
	})
	if err != nil {
		return Labels{}, err
	}
	found, err := p.FindEach(ctx,
		dropdownShowing(t.Declaration, t.AI), dropdownShowing(t.Declaration, t.Fiction), dropdownShowing(t.Declaration, t.Ad),
		t.Declaration, t.OriginalOn)
	if err != nil {
		return Labels{}, err
	}
	ai, fiction, ad, dropdown, originalOn := found[0], found[1], found[2], found[3], found[4]
	isShown := map[post.Declaration]bool{post.AI: len(ai) > 0, post.Fiction: len(fiction) > 0, post.Ad: len(ad) > 0}
	loadedCode := loaded.Settings[wire.Declaration]
	shownText := browser.JoinText(dropdown)
	labels := Labels{Original: loaded.Settings[wire.Originality] != "" || len(originalOn) > 0}
	for _, declaration := range []post.Declaration{post.AI, post.Fiction, post.Ad} {
		isOnlyInForm := loadedCode == "" && isShown[declaration]
		if loadedCode == strconv.Itoa(declarationCodes[declaration]) || isOnlyInForm {
			labels.Declaration = declaration
		}
	}
	formHasDeclaration := shownText != "" && !d.table.Edit.Unset.Match(shownText)
	hasDeclaration := loadedCode != "" || formHasDeclaration
	labels.HasOtherDeclaration = hasDeclaration && labels.Declaration == ""
	return labels, nil
}
