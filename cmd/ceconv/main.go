// Command ceconv converts Claude Code plugins so that they work in OpenCode,
// Codex and Pi. Run "ceconv --help" for its commands.
package main

import (
	"os"

	"github.com/ceconv/ceconv/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
