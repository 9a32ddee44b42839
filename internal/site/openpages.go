package site

import (
	"sync"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// OpenPages are the pages that stay open after their operation. These pages keep making requests,
// and the site may answer a request with a warning (see [xhs.IsSiteWarning]).
type OpenPages struct {
	mu    sync.Mutex
	pages map[*browser.Tab]*Page
}

// Add starts tracking a page whose operation has ended.
func (o *OpenPages) Add(p *Page) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pages == nil {
		o.pages = map[*browser.Tab]*Page{}
	}
	// If the operation loaded no new document, keep the tab's earlier Page.
	// Its StartMark is earlier, so it also sees late responses to the requests of earlier operations.
	isNewDocument := p.Document().Mark > p.StartMark
	if o.pages[p.Tab] == nil || isNewDocument {
		o.pages[p.Tab] = p
	}
}

func (o *OpenPages) Clear() {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.pages)
}

// TakeWarned removes and returns a page that got a warning, if any. The error is that warning. No browser call is made.
func (o *OpenPages) TakeWarned() (*Page, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for tab, p := range o.pages {
		if tab.Err() != nil {
			delete(o.pages, tab)
			continue
		}
		warning := p.Warning()
		// The document's URL can be a warning too, as a challenge's URL is. Ignore a document from before the page's operation.
		document := p.Document()
		isNewDocument := document.Mark > p.StartMark
		if isNewDocument && !xhs.IsSiteWarning(warning) {
			warning = wire.FailureOfURL(document.URL)
		}
		if xhs.IsSiteWarning(warning) {
			delete(o.pages, tab)
			return p, warning
		}
	}
	return nil, nil
}
