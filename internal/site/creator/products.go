package creator

import (
	"context"
	"slices"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

// productIDPattern matches a product id, as opposed to a product name.
var productIDPattern = xhs.LazyRegexp(`^[0-9a-f]{12,}$`)

func (f *form) chooseProducts(ctx context.Context, step messages.Text) error {
	t := &f.table.Goods
	if err := f.Expect(ctx, step, f.Visible(ctx, t.Open), "the page has no %v; the account may have no shop", t.Open); err != nil {
		return err
	}
	// The section's heading has the same label as the button and comes first, so click the last match.
	openers, err := f.Find(ctx, t.Open)
	if err != nil {
		return err
	}
	if err := f.Reveal(ctx, step, f.ClickOpener(ctx, step, t.Open.At(len(openers))), t.Search); err != nil {
		return err
	}
	for _, product := range f.note.Products {
		if err := f.tickProduct(ctx, step, product); err != nil {
			return err
		}
	}
	// The save button's label and position are unknown, so click the last button that does not discard the choice.
	buttons, err := f.Find(ctx, t.Save)
	if err != nil {
		return err
	}
	for i, button := range slices.Backward(buttons) {
		if !t.Discard.Match(button.Text) {
			return f.confirmDialog(ctx, step, t.Save.At(i+1), t.Dialog)
		}
	}
	return f.Unexpected(ctx, step, "the products dialog has no save button")
}

func (f *form) tickProduct(ctx context.Context, step messages.Text, product string) error {
	t := &f.table.Goods
	if err := f.searchProducts(ctx, step, product); err != nil {
		return err
	}
	// Each product has a card in the dialog. A name must equal the whole text of an element in the card, but an id may be anywhere in it.
	card := t.Card.Having(site.Control{CSS: "*"}.Labelled(xhs.CollapseSpaces(product)))
	if productIDPattern().MatchString(product) {
		card = t.Card
		card.Contains = product
	}
	if err := f.awaitChoice(ctx, "products", product, card, t.Card); err != nil {
		return err
	}
	found, err := f.FindEach(ctx, card, t.Ticked.In(card))
	if err != nil {
		return err
	}
	cards, ticked := found[0], found[1]
	if len(ticked) > 0 {
		return nil
	}
	if len(cards) > 1 {
		return xhs.Invalid(xhs.Problemf("products", "%d products are named %q; give the id instead", len(cards), product))
	}
	if err := f.ClickWhenReady(ctx, step, t.Box.In(card)); err != nil {
		return err
	}
	return f.Expect(ctx, step, f.Visible(ctx, t.Ticked.In(card)), "the product %s does not show as ticked", product)
}

// searchProducts returns once the list shows the search's results, so that late results cannot replace a ticked card.
func (f *form) searchProducts(ctx context.Context, step messages.Text, product string) error {
	t := &f.table.Goods
	if err := f.Fill(ctx, step, t.Search, product); err != nil {
		return err
	}
	if err := f.Press(ctx, browser.Enter); err != nil {
		return err
	}
	if _, err := f.AwaitOptionalUpdate(ctx, f.Visible(ctx, t.Loading)); err != nil {
		return err
	}
	return f.Wait(ctx, step, f.Hidden(ctx, t.Loading))
}
