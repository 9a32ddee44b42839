package reads

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/messages"
)

type warningsKey struct{}

// WithWarnings has the reads of a context tell hear of trouble that does not fail them. It hears each warning once.
func WithWarnings(ctx context.Context, hear func(...messages.Text)) context.Context {
	var heard sync.Map
	return context.WithValue(ctx, warningsKey{}, func(warning messages.Text) {
		if _, repeated := heard.LoadOrStore(warning.String(), true); !repeated {
			hear(warning)
		}
	})
}

func warn(ctx context.Context, warning messages.Text) {
	if hear, ok := ctx.Value(warningsKey{}).(func(messages.Text)); ok {
		hear(warning)
	}
}
