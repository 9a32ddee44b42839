package browser

import (
	"context"
	_ "embed"
	"errors"
	"strings"
)

var (
	//go:embed scripts/look.js
	readElementsScript Script
	//go:embed scripts/pictures.js
	picturesScript Script
)

// Locator selects elements, by default only visible ones. Its field names are also keys in site/table.toml.
type Locator struct {
	CSS string `json:"css"`
	// Text, if set, must equal the element's whole text.
	Text string `json:"text,omitempty"`
	// Contains, if set, is a substring that the element's text must have.
	Contains string `json:"contains,omitempty"`
	// Within, if set, must match an ancestor of the element.
	Within *Locator `json:"within,omitempty"`
	// Has, if set, must match the element or a descendant.
	Has *Locator `json:"has,omitempty"`
	// Nth, if set, keeps only the nth match, counting from 1.
	Nth int `json:"nth,omitempty"`
	// Hidden makes the locator match hidden elements, such as file inputs, as well as visible ones.
	Hidden bool `json:"hidden,omitempty"`
	// Host, if set, is the element in whose shadow root, open or closed, [Tab.FindClickTarget] and [Tab.Click] look for the control.
	Host *Locator `json:"-"`
}

// InShadowRootOf returns a locator that searches the shadow root of host.
func (l Locator) InShadowRootOf(host Locator) Locator {
	l.Host = &host
	return l
}

// In narrows the locator to descendants of outer.
func (l Locator) In(outer Locator) Locator {
	l.Within = &outer
	return l
}

// Having narrows the locator to elements that match inner or contain a match.
func (l Locator) Having(inner Locator) Locator {
	l.Has = &inner
	return l
}

// Labelled narrows the locator to elements with exactly this text.
func (l Locator) Labelled(text string) Locator {
	l.Text = text
	return l
}

// At narrows the locator to its nth match, counting from 1.
func (l Locator) At(nth int) Locator {
	l.Nth = nth
	return l
}

func (l Locator) String() string {
	if label := l.Text + l.Contains; label != "" {
		return l.CSS + " “" + label + "”"
	}
	return l.CSS
}

type Element struct {
	Text    string   `json:"text"`
	Value   string   `json:"value"`
	Classes []string `json:"classes"`
	// Attribute is the value of the attribute that was named in [Tab.FindWithAttribute].
	Attribute string `json:"attribute"`
}

func JoinText(elements []Element) string {
	texts := make([]string, len(elements))
	for i, e := range elements {
		texts[i] = e.Text
	}
	return strings.Join(texts, " ")
}

// FindEach returns the matches of each locator, all from the same instant. A page that is being replaced has no matches.
func (t *Tab) FindEach(ctx context.Context, locators ...Locator) ([][]Element, error) {
	return t.findElements(ctx, "", locators)
}

func (t *Tab) Find(ctx context.Context, locator Locator) ([]Element, error) {
	return t.FindWithAttribute(ctx, locator, "")
}

// FindWithAttribute returns the matches of a locator, each with the value of one attribute.
func (t *Tab) FindWithAttribute(ctx context.Context, locator Locator, attribute string) ([]Element, error) {
	found, err := t.findElements(ctx, attribute, []Locator{locator})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// IsVisible reports whether the locator has a match.
func (t *Tab) IsVisible(ctx context.Context, locator Locator) (bool, error) {
	found, err := t.Find(ctx, locator)
	return len(found) > 0, err
}

// PictureIDs returns an identifier for each image in the matching elements, so that a caller can detect a change.
func (t *Tab) PictureIDs(ctx context.Context, locator Locator) ([]string, error) {
	pictures, err := Run[[]string](ctx, t, picturesScript, locator)
	if errors.Is(err, ErrNavigated) {
		return nil, nil
	}
	return pictures, err
}

func (t *Tab) findElements(ctx context.Context, attribute string, locators []Locator) ([][]Element, error) {
	found, err := Run[[][]Element](ctx, t, readElementsScript, struct {
		Locators  []Locator `json:"locators"`
		Attribute string    `json:"attribute"`
	}{locators, attribute})
	if errors.Is(err, ErrNavigated) {
		return make([][]Element, len(locators)), nil
	}
	return found, err
}
