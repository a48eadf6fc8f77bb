package e2e

import "github.com/ceconv/ceconv/internal/dev/loose"

// The clients, for the tests of what is particular to one.
const (
	Claude        Client = "claude"
	OpenCode      Client = "opencode"
	OpenCodePatch Client = "opencode-patch"
	Codex         Client = "codex"
	Pi            Client = "pi"
)

type object = loose.Object

var (
	at       = loose.At
	textAt   = loose.Text
	encode   = loose.Encode
	captures = loose.Captures

	eventually = Eventually
)

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
