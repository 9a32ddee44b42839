package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// codePage returns the code page with which the console and PowerShell decode this program's output.
func codePage() uint32 {
	page, err := windows.GetConsoleOutputCP()
	if err != nil {
		return utf8CodePage // There is no console.
	}
	return page
}

// enableColours turns on a console's colour escape sequences, and reports whether that worked.
func enableColours(terminal *os.File) bool {
	var mode uint32
	handle := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
