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
