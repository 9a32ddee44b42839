package messages

type messageError struct {
	text  Text
	cause error
}

// Errorf returns an error whose text is a message. It wraps the first error among its arguments.
func Errorf(id string, args ...any) error { return &messageError{New(id, args...), Cause(args)} }

// Cause returns the first error among a message's arguments, or nil.
func Cause(args []any) error {
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			return err
		}
	}
	return nil
}

func (f *messageError) Error() string { return f.text.String() }
func (f *messageError) Text() Text    { return f.text }
func (f *messageError) Unwrap() error { return f.cause }
