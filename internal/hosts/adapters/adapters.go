// Package adapters is the one list of the hosts' hook adapters. It is apart from
// the list of hosts so that a program can run hooks without linking the emitters.
package adapters

import (
	codex "github.com/ceconv/ceconv/emit/codex/adapter"
	opencode "github.com/ceconv/ceconv/emit/opencode/adapter"
	pi "github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
)

// All returns every adapter.
func All() []bridge.Adapter {
	return []bridge.Adapter{
		opencode.Adapter{},
		codex.Adapter{},
		pi.Adapter{},
	}
}
