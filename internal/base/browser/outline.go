package browser

import (
	"context"
	_ "embed"
)

//go:embed scripts/outline.js
var outlineScript Script

// outlinedHosts bounds how many elements are asked for a closed shadow root, since each takes several commands.
const outlinedHosts = 12

type Part struct {
	Depth      int
	Tag        string
	Attributes []Attribute
	// Text is the element's own, without that of its children.
	Text string
	// Typed is what a field or an editor holds.
	Typed  string
	Unseen bool
}

type Attribute struct{ Name, Value string }

// Outline returns the page's elements in document order, without scripts or addresses.
// A shadow root is a part named "shadow-root" under its host.
func (t *Tab) Outline(ctx context.Context) ([]Part, error) {
	found, err := Run[[]struct {
		Part
		Host *Locator
	}](ctx, t, outlineScript, nil)
	var parts []Part
	hosts := 0
	for _, f := range found {
		parts = append(parts, f.Part)
		if f.Host == nil || hosts == outlinedHosts {
			continue
		}
		hosts++
		for _, part := range t.outlineRoot(ctx, f.Host) {
			part.Depth += f.Depth + 1
			parts = append(parts, part)
		}
	}
	return parts, err
}

// outlineRoot returns nothing if the host has no shadow root, or it cannot be read. The rest of the outline is of use without it.
func (t *Tab) outlineRoot(ctx context.Context, host *Locator) []Part {
	object, err := t.evaluateIn(ctx, host, outlineScript, nil, true)
	if err != nil {
		return nil
	}
	parts, _ := valueOf[[]Part](object)
	return parts
}
