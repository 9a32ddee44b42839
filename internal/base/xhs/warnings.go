package xhs

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/messages"
)

type warningsKey struct{}

// WithWarnings returns a context that passes each distinct warning from [Warn] to report once.
func WithWarnings(ctx context.Context, report func(...messages.Text)) context.Context {
	var reported sync.Map
	return context.WithValue(ctx, warningsKey{}, func(warning messages.Text) {
		if _, repeated := reported.LoadOrStore(warning.String(), true); !repeated {
			report(warning)
		}
	})
}

// Warn reports a non-fatal problem to the warning function of ctx.
func Warn(ctx context.Context, warning messages.Text) {
	if report, ok := ctx.Value(warningsKey{}).(func(messages.Text)); ok {
		report(warning)
	}
}
