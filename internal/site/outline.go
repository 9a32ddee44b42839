package site

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// maxOutlineExchanges is the number of recent requests that an outline describes.
const maxOutlineExchanges = 60

type pageSnapshot struct {
	address   *url.URL
	elements  []browser.OutlineElement
	exchanges []browser.Exchange
}

// forUser describes the snapshot, including the page's text. It leaves out URL queries, which hold tokens.
func (s pageSnapshot) forUser() string {
	var out strings.Builder
	fmt.Fprintf(&out, "page %s%s\n", s.address.Host, s.address.Path)
	for _, x := range s.exchanges {
		fmt.Fprintf(&out, "%s %s%s %d %s\n", x.Method, x.URL.Host, x.URL.Path, x.Status, x.Failure)
	}
	out.WriteString("\n")
	for _, element := range s.elements {
		out.WriteString(outlineLine(element))
	}
	return out.String()
}

// shareable describes the snapshot without private data: it has only names, types, and status and error codes.
// It includes a text from the page only if that text is in table.toml, the public file of selectors and phrases.
func (s pageSnapshot) shareable() string {
	mask := s.mask()
	var out strings.Builder
	fmt.Fprintf(&out, "# Page\n\n%s\n\n", mask.Address(s.address))
	for _, element := range s.elements {
		out.WriteString(outlineLine(maskElement(mask, element)))
	}
	out.WriteString("\n# Requests, oldest first\n")
	for _, x := range s.exchanges {
		fmt.Fprintf(&out, "\n%s %s: %s\n", mask.Name(x.Method), mask.Address(x.URL), outcomeOf(x))
		for _, key := range mask.Shape(x.RequestBody) {
			fmt.Fprintf(&out, "  > %s\n", key)
		}
		for _, key := range mask.Shape(x.Body) {
			fmt.Fprintf(&out, "  < %s\n", key)
		}
	}
	return out.String()
}

// mask returns a [wire.Mask] that hides the values seen in the snapshot, in case a name such as a CSS class contains one of them.
func (s pageSnapshot) mask() *wire.Mask {
	mask := wire.NewMask(string(builtInTable))
	mask.HideRequest(s.address, nil)
	for _, element := range s.elements {
		mask.Hide(element.Text)
		mask.HideWords(element.Typed)
	}
	for _, x := range s.exchanges {
		mask.HideRequest(x.URL, x.RequestBody)
		mask.HideResponse(x.Body)
	}
	return mask
}

func maskElement(mask *wire.Mask, element browser.OutlineElement) browser.OutlineElement {
	element.Tag, element.Text = mask.Name(element.Tag), redactUnlessInTable(element.Text)
	if element.Typed != "" {
		element.Text = messages.Withheld
	}
	element.Attributes = slices.Clone(element.Attributes)
	for i, a := range element.Attributes {
		element.Attributes[i].Value = maskAttribute(mask, a)
	}
	return element
}

func maskAttribute(mask *wire.Mask, a browser.Attribute) string {
	switch {
	case a.Name == "placeholder":
		return redactUnlessInTable(a.Value)
	case a.Name == "accept":
		types := strings.Split(a.Value, ",")
		for i, mimeType := range types {
			types[i] = mask.Names(strings.TrimSpace(mimeType), "/")
		}
		return strings.Join(types, ",")
	case a.Value == "true" || a.Value == "false":
		return a.Value
	}
	return mask.Names(xhs.CollapseSpaces(a.Value), " ")
}

func outlineLine(element browser.OutlineElement) string {
	var attributes, remark string
	for _, a := range element.Attributes {
		attributes += fmt.Sprintf(" %s=%q", a.Name, a.Value)
	}
	if element.Invisible {
		remark = " (not visible)"
	}
	indent := strings.Repeat(" ", element.Depth)
	return fmt.Sprintf("%s<%s%s>%.40s%s\n", indent, element.Tag, attributes, element.Text, remark)
}

// networkError matches the browser's name for a network error, such as net::ERR_TIMED_OUT or TimedOut.
var networkError = xhs.LazyRegexp(`^(net::ERR_[A-Z0-9_]+|[A-Z][A-Za-z]+$)`)

func outcomeOf(x browser.Exchange) string {
	switch {
	case x.Blocked:
		return "stopped in the browser"
	case !x.Done:
		return "no reply yet"
	case x.Failure != "":
		return "failed (" + cmp.Or(networkError().FindString(x.Failure), messages.Withheld) + ")"
	}
	return strings.TrimSpace(fmt.Sprint("HTTP ", x.Status, " ", wire.EnvelopeStatus(x.Body)))
}

// isInTable reports whether the text is a whole quoted string in table.toml. That file is public, so the text is not private.
func isInTable(text string) bool { return bytes.Contains(builtInTable, []byte(`"`+text+`"`)) }

func redactUnlessInTable(text string) string {
	if text == "" || isInTable(text) {
		return text
	}
	return messages.Withheld
}

// selectorNames matches each name in a CSS selector, such as div and card in "div.card".
var selectorNames = xhs.LazyRegexp(`[^\s.#>+~,:()\[\]=*^$'"]+`)

// describeControl names a control for an error message.
// The control may hold private data: a driver may have put an id into the selector, or the user's text into the label.
func describeControl(control Control) messages.Text {
	shareable := Control{CSS: control.CSS, Text: redactUnlessInTable(control.Text + control.Contains)}
	if !isInTable(control.CSS) {
		shareable.CSS = selectorNames().ReplaceAllStringFunc(control.CSS, func(name string) string {
			if bytes.Contains(builtInTable, []byte(name)) {
				return name
			}
			return messages.Withheld
		})
	}
	return messages.Masked(control.String(), shareable.String())
}

// withEntryNames appends the names of the [SelectorTable] entries that match the control, so that the user can override them in site.toml.
func (t *SelectorTable) withEntryNames(description messages.Text, control Control) messages.Text {
	var names []string
	for _, entry := range Inspect(t).Entries {
		if c, ok := entry.field.(*Control); ok && c.String() == control.String() {
			names = append(names, entry.Name)
		}
	}
	if len(names) == 0 {
		return description
	}
	return messages.New("%s (%s in site.toml)", description, messages.Identifier(strings.Join(names, ", ")))
}
