// Package xhs holds the plain types and error kinds that every other package shares.
package xhs

import (
	"context"
	"errors"
	"time"

	"xhs-mcp/internal/base/messages"
)

// ErrorKind classifies failures by what the user or the assistant should do about them.
type ErrorKind string

// The kinds of failure. Their names are part of the public contract.
const (
	InvalidInput         ErrorKind = "invalid_input"
	LoginRequired        ErrorKind = "login_required"
	VerificationRequired ErrorKind = "verification_required"
	RateLimited          ErrorKind = "rate_limited"
	NotAllowed           ErrorKind = "not_allowed"
	OutcomeUnknown       ErrorKind = "outcome_unknown"
	NotFound             ErrorKind = "not_found"
	Refused              ErrorKind = "refused"
	SiteChanged          ErrorKind = "site_changed"
	Unavailable          ErrorKind = "unavailable"
)

// IsEnum implements [messages.Enum].
func (ErrorKind) IsEnum() {}

// Error is a failure: Message says what went wrong, and Next advises what to do about it.
type Error struct {
	Kind     ErrorKind     `json:"kind"`
	Message  messages.Text `json:"message"`
	Next     messages.Text `json:"next"`
	Context  Details       `json:"context"`
	Delivery Delivery      `json:"-"`
	// cause is the error that led to this one. It is not stored.
	cause error
}

// Details holds the machine-readable facts of a failure.
type Details struct {
	Reason   Reason    `json:"reason,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	SiteCode int       `json:"siteCode,omitempty"`
	RetryAt  time.Time `json:"retryAt,omitzero"`
	Step     string    `json:"step,omitempty"`
	// Evidence is the folder with a screenshot and outline of the page.
	Evidence string `json:"evidence,omitempty"`
	// Feedback is the user's reason for rejecting a write.
	Feedback string `json:"feedback,omitempty"`

	NodeDetails
}

// Problem is one error in the caller's input.
type Problem struct {
	Field   string        `json:"field"`
	Message messages.Text `json:"message"`
	// place is Field as a translatable message. It is set only by [ProblemIn].
	place messages.Text
}

// Problemf describes a problem with the named field. The format is as for [messages.New].
func Problemf(field, format string, args ...any) Problem {
	return Problem{Field: field, Message: messages.New(format, args...)}
}

// ProblemIn is like [Problemf], for a place that has no argument name, such as a line of a file.
func ProblemIn(place messages.Text, format string, args ...any) Problem {
	return Problem{Field: place.String(), Message: messages.New(format, args...), place: place}
}

// Errorf returns a failure that wraps the first error among the arguments, if any. Add the advice with [Error.Then].
func Errorf(kind ErrorKind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: messages.New(format, args...), cause: messages.Cause(args)}
}

const maxProblems = 50

// Invalid reports every problem of a request in one failure.
func Invalid(problems ...Problem) *Error {
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems:maxProblems], Problemf("arguments", "have %d more problems", more))
	}
	lines := make([]messages.Text, len(problems))
	for i, p := range problems {
		where := p.place.Or(messages.Untranslated(messages.Shorten(p.Field)))
		lines[i] = messages.New("%v: %v", where, p.Message)
	}
	e := &Error{Kind: InvalidInput, Message: messages.Join("; ", lines...), Context: Details{Problems: problems}}
	return e.Then("Correct the input and try again; nothing was sent.")
}

// Then sets the advice on what to do next. To name a tool or command, pass a [messages.Step] argument.
func (e *Error) Then(format string, args ...any) *Error {
	e.Next = messages.New(format, args...)
	return e
}

// Because sets the reason, which distinguishes this failure from others of its kind.
func (e *Error) Because(reason Reason) *Error {
	e.Context.Reason = reason
	return e
}

func (e *Error) Error() string { return e.Message.String() }
func (e *Error) Unwrap() error { return e.cause }

// Text lets the failure be an argument of another message.
func (e *Error) Text() messages.Text { return e.Message }

// LogAttrs returns the parts of a failure that are safe to log, as keys and values for log/slog.
func (e *Error) LogAttrs() []any {
	attrs := []any{"kind", e.Kind}
	if e.Context.Reason != "" {
		attrs = append(attrs, "reason", e.Context.Reason)
	}
	if e.Context.Step != "" {
		attrs = append(attrs, "step", e.Context.Step)
	}
	return attrs
}

// AsError returns a copy of the [Error] in err, which the caller may change. If err holds none, the result's kind is [Unavailable].
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return new(*known)
	}
	var e *Error
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		e = Errorf(Unavailable, "the call ran out of time").Because(ReasonTimeout).Then("Check the network and try again.")
	case errors.Is(err, context.Canceled):
		e = Errorf(Unavailable, "the call was cancelled").Because(ReasonCancelled).Then("Try again.")
	case fullDiskPath(err) != "":
		e = DiskFull(fullDiskPath(err))
	default:
		e = Errorf(Unavailable, "%v", err).Then("Try again. If it keeps failing, run %v for a bug report.", messages.Report)
		e.Context.OriginalError = messages.Shorten(err.Error())
	}
	e.cause = err
	return e
}

func IsKind(err error, kind ErrorKind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}
