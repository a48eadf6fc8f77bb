// Package drivers is the one list of the clients that tests run.
package drivers

import (
	claude "github.com/ceconv/ceconv/emit/claude/driver"
	codex "github.com/ceconv/ceconv/emit/codex/driver"
	opencode "github.com/ceconv/ceconv/emit/opencode/driver"
	pi "github.com/ceconv/ceconv/emit/pi/driver"
	"github.com/ceconv/ceconv/internal/dev/e2e"
)

// All returns every driver, for [e2e.Main].
func All() []e2e.Driver {
	return []e2e.Driver{
		claude.Driver(),
		opencode.Driver(),
		opencode.PatchDriver(),
		codex.Driver(),
		pi.Driver(),
	}
}
