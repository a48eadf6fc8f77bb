package opencode

import (
	"testing"

	"github.com/ceconv/ceconv/emit/internal/manual"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
)

func TestTheManualShowsTheNames(t *testing.T) {
	manual.CheckNames(t, "opencode.md", adapter.Adapter{}.Dialect().Agent, adapter.ToolFor)
}
