package xhs

import (
	"context"

	"xhs-mcp/internal/base/messages"
)

// Progress receives a step of slow work, and how far the work has come, from 0 to 1. It must not block for long.
type Progress func(step messages.Text, done float64)

type progressKey struct{}

func WithProgress(ctx context.Context, report Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ProgressOf returns the progress function of ctx, or a function that does nothing.
func ProgressOf(ctx context.Context) Progress {
	if report, ok := ctx.Value(progressKey{}).(Progress); ok {
		return report
	}
	return func(messages.Text, float64) {}
}
