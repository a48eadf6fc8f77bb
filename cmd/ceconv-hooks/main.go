// Command ceconv-hooks is the small hook runtime that "ceconv pack" puts in a package.
// It does what "ceconv hook run" does, and nothing else.
package main

import (
	"fmt"
	"os"

	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/internal/hosts/adapters"
)

func main() {
	// To a host, 2 means "block". On 1 the glue tries an installed ceconv.
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ceconv-hooks:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 || args[0] != "hook" || args[1] != "run" {
		return bridge.ErrUsage()
	}
	answer, err := bridge.Run(adapters.All(), args[2:], os.Stdin)
	if err == nil {
		_, err = os.Stdout.Write(answer)
	}
	return err
}
