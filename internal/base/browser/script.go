package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/runtime"
)

//go:embed scripts/dom.js
var domHelpers string

// Script is the source of a JavaScript function of one argument. It may call
// the helpers in scripts/dom.js, and leaves nothing behind in the page.
type Script string

var ErrNavigated = errors.New("the page changed while it was being read")

// resultForm says whether a script returns its value, or a handle to the value in the page.
type resultForm bool

const asValue, asHandle resultForm = true, false

// withHelpers puts further helpers in the script's scope.
func (s Script) withHelpers(helpers string) Script {
	return Script(fmt.Sprintf("(() => {%s\nreturn (\n%s\n)})()", helpers, s))
}

// functionSource returns the source of a JavaScript function that calls the script with the argument.
// The argument is encoded as JSON, so that it cannot run as code.
func (s Script) functionSource(argument any) (string, error) {
	encoded, err := json.Marshal(argument)
	return fmt.Sprintf("function () {%s\nreturn (\n%s\n)(%s)}", domHelpers, s, encoded), err
}

// Run calls the script in the page and decodes its result.
func Run[T any](ctx context.Context, t *Tab, script Script, argument any) (result T, err error) {
	object, err := t.evaluate(ctx, script, argument, asValue)
	if err != nil {
		return result, err
	}
	return valueOf[T](object)
}

func valueOf[T any](object *runtime.RemoteObject) (value T, err error) {
	if len(object.Value) > 0 {
		err = json.Unmarshal(object.Value, &value)
	}
	return value, err
}

func (t *Tab) evaluate(ctx context.Context, script Script, argument any, form resultForm) (*runtime.RemoteObject, error) {
	function, err := script.functionSource(argument)
	if err != nil {
		return nil, err
	}
	response, err := call(ctx, t, runtime.Evaluate, runtime.EvaluateParams{
		Expression: "(" + function + ")()", ReturnByValue: new(form == asValue), AwaitPromise: new(true),
	})
	return scriptResult(response.Result, response.ExceptionDetails, err)
}

// evaluateIn is like evaluate, but resolves the script's locators in the shadow root of host, if host is not nil.
// A missing host gives [ErrNavigated].
func (t *Tab) evaluateIn(ctx context.Context, host *Locator, script Script, argument any, form resultForm) (*runtime.RemoteObject, error) {
	if host == nil {
		return t.evaluate(ctx, script, argument, form)
	}
	function, err := script.functionSource(argument)
	if err != nil {
		return nil, err
	}
	root, err := t.shadowRoot(ctx, *host)
	if root == "" {
		return scriptResult(nil, nil, cmp.Or(err, ErrNavigated))
	}
	response, err := call(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, ObjectID: root, ReturnByValue: new(form == asValue), AwaitPromise: new(true),
	})
	return scriptResult(response.Result, response.ExceptionDetails, err)
}

// scriptResult turns the browser's answer to a script into a result or an error. A protocol error is taken to mean [ErrNavigated].
func scriptResult(result *runtime.RemoteObject, thrown *runtime.ExceptionDetails, err error) (*runtime.RemoteObject, error) {
	if isProtocolError(err) {
		return nil, ErrNavigated
	}
	if err != nil {
		return nil, err
	}
	if thrown != nil && thrown.Exception != nil {
		return nil, fmt.Errorf("a page script failed: %.300s", thrown.Exception.Description)
	}
	return result, nil
}
