package messages

type messageError struct {
	text  Text
	cause error
}

// Errorf returns an error whose text is a message. It wraps the first error among its arguments.
func Errorf(format string, args ...any) error {
	return &messageError{text: New(format, args...), cause: Cause(args)}
}

// Cause returns the first error among a message's arguments, or nil.
func Cause(args []any) error {
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			return err
		}
	}
	return nil
}

func (e *messageError) Error() string { return e.text.String() }
func (e *messageError) Text() Text    { return e.text }
func (e *messageError) Unwrap() error { return e.cause }
