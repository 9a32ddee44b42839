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

// Progress is a function that slow work calls to report its current step. It must not block for long.
type Progress func(step messages.Text, fractionDone float64)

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

// WithWarnings returns a context in which [Warn] calls report, once for each distinct warning.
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
