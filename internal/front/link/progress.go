package link

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/protocol"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressListeners routes the daemon's progress to the running calls, by call id.
type progressListeners struct{ byCall sync.Map }

// add passes one call's progress to report, which may be nil. Once remove has returned, report is never called again.
func (l *progressListeners) add(callID string, report func(protocol.Progress)) (remove func()) {
	var mu sync.Mutex
	l.byCall.Store(callID, func(p protocol.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if report != nil {
			report(p)
		}
	})
	return func() {
		l.byCall.Delete(callID)
		mu.Lock()
		defer mu.Unlock()
		report = nil
	}
}

func (l *progressListeners) notify(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
	if report, ok := l.byCall.Load(request.Params.ProgressToken); ok {
		report.(func(protocol.Progress))(protocol.Progress{Percent: request.Params.Progress, Step: request.Params.Message})
	}
}
