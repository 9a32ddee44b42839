package www

import (
	"testing"
	"time"

	"xhs-mcp/internal/site/wire"
)

func TestAnOldPageIsReusedWhileItsCommentsAreBeingRead(t *testing.T) {
	opened := &openedNote{viewer: wire.Viewer{LoggedIn: true}, loadedAt: time.Now().Add(-2 * noteReuseTime)}
	if opened.isReusable() {
		t.Error("an old page is reused")
	}
	opened.extendedAt.Store(new(time.Now()))
	if !opened.isReusable() {
		t.Error("a page that has just loaded more comments is not reused")
	}
}
