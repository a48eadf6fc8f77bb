package codex

import (
	"testing"

	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/emit/internal/manual"
)

func TestTheManualShowsTheNames(t *testing.T) {
	manual.CheckNames(t, "codex.md", adapter.Adapter{}.Dialect().Agent, adapter.ToolFor)
}
