package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

//go:embed scripts/find.js
var findScript Script

// findNode returns the browser's handle for an element, or "" if the locator has no match.
func (t *Tab) findNode(ctx context.Context, locator Locator) (runtime.RemoteObjectID, error) {
	object, err := t.evaluate(ctx, findScript, locator, asHandle)
	if errors.Is(err, ErrNavigated) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return object.ObjectID, nil
}

// ChooseFile gives a file to a file input, and reports whether the input was there.
func (t *Tab) ChooseFile(ctx context.Context, input Locator, path string) (found bool, err error) {
	// Check that the file exists, since Chrome would treat a missing file as an empty file.
	if _, err := os.Stat(path); err != nil {
		return false, err
	}
	id, err := t.findNode(ctx, input)
	if id == "" {
		return false, err
	}
	return true, send(ctx, t, dom.SetFileInputFiles, dom.SetFileInputFilesParams{ObjectID: id, Files: []string{path}})
}

// AnswerFileChooser gives path to the page when the page asks for a file. open must make the page ask. No dialog is shown.
// It reports false if the page opens no file chooser within the timeout.
func (t *Tab) AnswerFileChooser(ctx context.Context, path string, timeout time.Duration, open func() error) (wasAsked bool, err error) {
	if _, err := os.Stat(path); err != nil {
		return false, err
	}
	intercept := func(on bool) error {
		return send(ctx, t, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: on})
	}
	if err := intercept(true); err != nil {
		return false, err
	}
	// Stop intercepting afterwards: the user may take over the page later, and needs the real dialog.
	defer func() { err = cmp.Or(err, intercept(false)) }()
	if err := open(); err != nil {
		return false, err
	}
	select {
	case input := <-t.fileChooser:
		return true, send(ctx, t, dom.SetFileInputFiles, dom.SetFileInputFilesParams{BackendNodeID: input, Files: []string{path}})
	case <-time.After(timeout):
		return false, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

func (t *Tab) shadowRoot(ctx context.Context, host Locator) (runtime.RemoteObjectID, error) {
	id, err := t.findNode(ctx, host)
	if id == "" {
		return "", err
	}
	described, err := call(ctx, t, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: id, Pierce: new(true)})
	if err != nil || len(described.Node.ShadowRoots) == 0 {
		return "", err
	}
	resolved, err := call(ctx, t, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.ShadowRoots[0].BackendNodeID})
	if err != nil {
		return "", err
	}
	return resolved.Object.ObjectID, nil
}
