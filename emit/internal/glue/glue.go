// Package glue holds the JavaScript that the hosts' glue has in common.
package glue

import (
	_ "embed" // for the module
	"strings"
)

// Name is the file that holds [Shared] in a plugin's folder.
const Name = "shared.mjs"

// Shared is the module's source.
//
//go:embed shared.mjs
var Shared string

// Beside returns a module's source as it must be with the shared one beside it.
func Beside(source string) string {
	return strings.ReplaceAll(source, `"../../internal/glue/`+Name, `"./`+Name)
}

// Within returns a script with the shared module in the place of its import, for a
// host that loads it as one file. Their names must not clash.
func Within(script string) string {
	end := strings.Index(script, `} from "../internal/glue/`+Name)
	start := strings.LastIndex(script[:end], "import {")
	_, rest, _ := strings.Cut(script[end:], "\n")
	return script[:start] + "\n" + strings.ReplaceAll(Shared, "\nexport ", "\n") + rest
}
