package cli

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/term"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// views holds the templates that format the results of commands that are not tools.
//
//go:embed views
var views embed.FS

// commonKeys holds the keys that any result may have.
type commonKeys struct {
	protocol.Failure
	protocol.Footer
	protocol.AccountField
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) wantsText() bool { return !a.asJSON && !a.compact && isTerminal(a.Out) }

// reply returns a builder for a result that this process makes itself, rather than the daemon. The result includes a.warnings.
func (a *app) reply() protocol.ResultBuilder {
	reply := protocol.ResultBuilder{Audience: a.config.Audience, Footer: protocol.Footer{Sandbox: a.config.Sandbox}}
	reply.Warn(a.warnings...)
	return reply
}

// audience returns how to format messages for a person at a terminal. Standard error uses this audience even while serving MCP.
func (a *app) audience() messages.Audience {
	audience := a.config.Audience
	audience.Terminal, audience.Lang = true, a.config.Lang
	return audience
}

// printMessage prints a translated message on standard error.
func (a *app) printMessage(format string, args ...any) {
	fmt.Fprintln(a.Err, xhs.StripControlChars(a.audience().Say(format, args...)))
}

// showOutcome builds a result from err, or from outcome if err is nil, and passes it to [app.showResult].
func (a *app) showOutcome(view string, outcome any, err error) error {
	if err != nil {
		return a.showResult(view, a.reply().Failure(err))
	}
	return a.showResult(view, a.reply().Success(outcome))
}

// showResult prints a result as CSV, as JSON or through the template named view. For a failed result it returns an [exitCode].
func (a *app) showResult(view string, result *mcp.CallToolResult) error {
	keys := protocol.DecodeResult[commonKeys](result)
	if keys.Context.Reason == xhs.ReasonCancelled {
		return exitCode(exitInterrupted)
	}
	switch {
	case a.asCSV && !result.IsError:
		a.printCSV(catalogue.Lookup(view), result, keys) // Only tools have --csv, and a tool's view has the tool's name.
	case !a.wantsText():
		a.printJSON(protocol.ResultJSON(result))
	default:
		if err := a.printText(view, result, keys); err != nil {
			return xhs.AsError(err)
		}
	}
	if result.IsError {
		return exitCodeFor(keys.Kind)
	}
	return nil
}

func (a *app) printJSON(data []byte) {
	var out bytes.Buffer
	if a.compact || json.Indent(&out, data, "", "  ") != nil {
		out.Write(data)
	}
	// In a pipe, PowerShell decodes this output with the console's code page. Unless that is UTF-8, only ASCII arrives intact.
	asciiOnly := codePage() != utf8CodePage && !isTerminal(a.Out)
	fmt.Fprintln(a.Out, escapeJSON(out.String(), asciiOnly))
}

const utf8CodePage = 65001

// escapeJSON escapes the control characters U+007F to U+009F, which JSON allows but a terminal interprets.
// With asciiOnly it escapes all non-ASCII characters.
func escapeJSON(text string, asciiOnly bool) string {
	var safe strings.Builder
	for _, r := range text {
		if r < 0x7f || (r > 0x9f && !asciiOnly) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}

func (a *app) printFooter(footer protocol.Footer) {
	if footer.Sandbox {
		a.printMessage("(sandbox: nothing here is real)")
	}
	for _, warning := range footer.Warnings {
		a.printMessage("Warning: %s", messages.Untranslated(warning))
	}
}

func (a *app) printText(view string, result *mcp.CallToolResult, keys commonKeys) error {
	a.printFooter(keys.Footer)
	if keys.Account.Name != "" {
		a.printMessage("Account: %s", keys.Account.String())
	}
	if result.IsError {
		a.printError(keys.Message, keys.Next)
		return nil
	}
	text, err := a.render(view, result)
	fmt.Fprint(a.Out, text)
	return err
}

func (a *app) render(view string, result *mcp.CallToolResult) (string, error) {
	return catalogue.Render(view, protocol.ResultJSON(result), a.config.Audience, views)
}
