package daemon

import (
	"context"
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/account"
)

// backUp starts a backup, unless one is already running, and returns the backup's progress.
func (d *daemon) backUp(ctx context.Context, reply *protocol.ResultBuilder, body []byte) (any, error) {
	var request protocol.Backup
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	// Scope.Warn is not set, because the backup continues after this reply is sent. Its warnings arrive with each progress report.
	ctx, err := d.account.Begin(ctx, account.Scope{Policy: request.Policy})
	if err != nil {
		return nil, err
	}
	progress, err := d.account.Backups.StartOrPoll(ctx, request)
	reply.Warn(progress.Warnings...)
	return progress, err
}

func (d *daemon) libraryStats(ctx context.Context, _ *protocol.ResultBuilder, _ []byte) (any, error) {
	library, err := d.account.Library.Open()
	if err != nil {
		return nil, err
	}
	return library.Stats(ctx)
}

// forgetSavedData erases what is saved about a note, comment or user. If idOrLink is empty, it erases the whole library.
func (d *daemon) forgetSavedData(ctx context.Context, reply *protocol.ResultBuilder, idOrLink []byte) (any, error) {
	count, err := d.account.Forget(xhs.WithWarnings(ctx, reply.Warn), string(idOrLink))
	return protocol.Forgotten{Message: messages.New("Saved notes, comments and authors erased: %d.", count), Forgotten: count}, err
}
