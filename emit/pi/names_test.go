package pi

import (
	"testing"

	"github.com/ceconv/ceconv/emit/internal/manual"
	"github.com/ceconv/ceconv/emit/pi/adapter"
)

func TestTheManualShowsTheNames(t *testing.T) {
	manual.CheckNames(t, "pi.md", adapter.Adapter{}.Dialect().Agent, adapter.ToolFor)
}
