package xhs

import (
	"context"
	"sync"
	"time"

	"xhs-mcp/internal/base/messages"
)

// Sleep waits for d. If ctx ends first, Sleep returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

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
