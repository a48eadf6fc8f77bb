// Package hosts is the one list of the hosts that ceconv comes with.
package hosts

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/claude"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/emit/pi"
)

// All returns every host. The first is the default, and a run locks their
// roots in this order.
func All() []emit.Host {
	return []emit.Host{
		opencode.Host(),
		codex.Host(),
		pi.Host(),
		claude.Host(),
	}
}
