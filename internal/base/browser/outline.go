package browser

import (
	"context"
	_ "embed"
)

//go:embed scripts/outline.js
var outlineScript Script

// maxOutlinedHosts limits how many elements are checked for a closed shadow root. Each check takes several commands.
const maxOutlinedHosts = 12

// OutlineElement is one element in a page's outline.
type OutlineElement struct {
	Depth      int
	Tag        string
	Attributes []Attribute
	// Text is the element's own text, excluding the text of its children.
	Text string
	// Typed is the content of an input field or an editor.
	Typed     string
	Invisible bool
}

type Attribute struct{ Name, Value string }

// Outline returns the page's elements in document order, without scripts or URLs.
// A shadow root is listed under its host, as an element with the tag "shadow-root".
func (t *Tab) Outline(ctx context.Context) ([]OutlineElement, error) {
	found, err := Run[[]struct {
		OutlineElement
		Host *Locator // set if the element may have a closed shadow root, which the script cannot enter
	}](ctx, t, outlineScript, nil)
	var elements []OutlineElement
	hostCount := 0
	for _, f := range found {
		elements = append(elements, f.OutlineElement)
		if f.Host == nil || hostCount == maxOutlinedHosts {
			continue
		}
		hostCount++
		for _, inner := range t.outlineShadowRoot(ctx, f.Host) {
			inner.Depth += f.Depth + 1
			elements = append(elements, inner)
		}
	}
	return elements, err
}

// outlineShadowRoot returns nil if the host has no readable shadow root. The page's outline is useful even then.
func (t *Tab) outlineShadowRoot(ctx context.Context, host *Locator) []OutlineElement {
	object, err := t.evaluateIn(ctx, host, outlineScript, nil, asValue)
	if err != nil {
		return nil
	}
	elements, _ := valueOf[[]OutlineElement](object)
	return elements
}
