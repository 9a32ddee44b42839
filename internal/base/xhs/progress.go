package xhs

import (
	"context"

	"xhs-mcp/internal/base/messages"
)

// Progress hears of a step of slow work, and how far the work has come, from 0 to 1. It must not block for long.
type Progress func(step messages.Text, done float64)

type progressKey struct{}

// WithProgress returns a context whose work reports to hear.
func WithProgress(ctx context.Context, hear Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, hear)
}

// ProgressOf returns where the work of ctx reports, which may be nowhere.
func ProgressOf(ctx context.Context) Progress {
	if hear, ok := ctx.Value(progressKey{}).(Progress); ok {
		return hear
	}
	return func(messages.Text, float64) {}
}
