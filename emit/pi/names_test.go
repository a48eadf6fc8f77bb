package pi

import (
	"testing"

	"github.com/ceconv/ceconv/emit/internal/manual"
)

func TestTheManualShowsTheNames(t *testing.T) { manual.CheckNames(t, "pi.md", agentFor, toolFor) }
