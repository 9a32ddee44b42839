package site

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// A capture is a folder of evidence about one page. See [Page.capture].
const (
	maxCaptures    = 20
	captureTimeout = 3 * time.Second
)

// The files of a capture that show the page's content.
const screenshotFile, pageTextFile = "screenshot.jpg", "page.txt"

// Unexpected returns the error for a page that does not match the [SelectorTable]. It also saves evidence: a screenshot and a page outline.
// Text from the user or the page may appear only in args, since format is shown in bug reports.
func (p *Page) Unexpected(ctx context.Context, step messages.Text, format string, args ...any) *xhs.Error {
	args = slices.Clone(args)
	for i, arg := range args {
		if control, ok := arg.(Control); ok {
			args[i] = p.env.Table.withEntryNames(describeControl(control), control)
		}
	}
	e := xhs.Errorf(xhs.SiteChanged, "while %s: %s", step, messages.New(format, args...)).
		Then("The site may have changed. The saved screenshot shows what the page had instead.")
	e.Context.Step = step.Shareable()
	p.addEvidence(ctx, e)
	return e
}

// withEvidence saves a capture of the page if err is a SiteChanged error that has no evidence yet.
func (p *Page) withEvidence(ctx context.Context, err error) error {
	if !xhs.IsKind(err, xhs.SiteChanged) {
		return err
	}
	e := xhs.AsError(err)
	p.addEvidence(ctx, e)
	return e
}

// annotateSubmitError adds the step to an error from sending a write, and saves evidence if the write may have been sent.
func (p *Page) annotateSubmitError(ctx context.Context, step messages.Text, err error) error {
	if err == nil {
		return nil
	}
	e := xhs.AsError(err)
	e.Context.Step = cmp.Or(e.Context.Step, step.Shareable())
	if e.Delivery == xhs.MaybeSent {
		p.addEvidence(ctx, e)
	}
	return e
}

func (p *Page) addEvidence(ctx context.Context, e *xhs.Error) {
	if e.Context.Evidence != "" {
		return
	}
	dir, err := p.capture(ctx, e.Error())
	if err != nil {
		p.env.Log.Warn("saving evidence", "error", err)
		return
	}
	e.Context.Evidence = dir
	if e.Kind == xhs.SiteChanged {
		e.Message = messages.New("%v (evidence is in %s)", e.Message, dir)
	}
}

// capture saves a screenshot, the page's text and a shareable outline in a new folder, and returns the folder's path.
func (p *Page) capture(ctx context.Context, message string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), captureTimeout)
	defer cancel()
	root := p.env.EvidenceDir
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(root, time.Now().UTC().Format("20060102-150405.000-"))
	if err != nil {
		return "", err
	}
	defer PruneCaptures(root)

	elements, outlineErr := p.Outline(ctx)
	exchanges := p.ExchangesSince(allTraffic)
	snapshot := pageSnapshot{address: p.URL(), elements: elements, exchanges: exchanges[max(0, len(exchanges)-maxOutlineExchanges):]}
	text := message + "\n\n" + snapshot.forUser()
	shot, shotErr := p.Screenshot(ctx)
	if shotErr == nil {
		shotErr = os.WriteFile(filepath.Join(dir, screenshotFile), shot.Data, 0o600)
	}
	if err := errors.Join(outlineErr, shotErr); err != nil {
		text += "\n" + messages.Audience{}.Say("The capture is incomplete: %v", err) + "\n"
	}
	return dir, errors.Join(
		os.WriteFile(filepath.Join(dir, pageTextFile), []byte(text), 0o600),
		os.WriteFile(filepath.Join(dir, config.OutlineFile), []byte(snapshot.shareable()), 0o600),
	)
}

// PruneCaptures deletes all but the newest captures in root. Capture names sort by time. Errors are ignored: the next call tries again.
func PruneCaptures(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries[:max(0, len(entries)-maxCaptures)] {
		_ = os.RemoveAll(filepath.Join(root, entry.Name()))
	}
}

// EraseCapturedContent deletes the screenshot and the page text of every capture in root. The outlines stay for bug reports,
// since they hold none of the page's text.
func EraseCapturedContent(root string) (err error) {
	captures, _ := os.ReadDir(root)
	for _, capture := range captures {
		if capture.IsDir() {
			dir := filepath.Join(root, capture.Name())
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, screenshotFile)), os.RemoveAll(filepath.Join(dir, pageTextFile)))
		}
	}
	return err
}
