package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// understandsEscapes turns them on, since the classic console starts without them.
func understandsEscapes(file *os.File) bool {
	var mode uint32
	handle := windows.Handle(file.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
