package cli

import (
	"io"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/hooks/launch"
	"github.com/ceconv/ceconv/internal/hosts/adapters"
)

// runBridge is "ceconv hook run", which converted hooks call. A failure exits
// with 1, and the glue then applies the handler's onFailure.
func runBridge(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	answer, err := bridge.Run(adapters.All(), args, stdin)
	if err == nil {
		_, err = stdout.Write(answer)
	}
	if err != nil {
		newPrinter(stderr).printf("ceconv hook run: %v\n", err)
		return exitFailed
	}
	return exitOK
}

// runServer starts an MCP server that needs the user's secrets.
func runServer(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if err := launch.Run(env.Process(), args, stdin, stdout); err != nil {
		newPrinter(stderr).printf("ceconv: %v\n", err)
		return exitFailed
	}
	return exitOK
}
