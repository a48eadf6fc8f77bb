package opencode

import (
	"testing"

	"github.com/ceconv/ceconv/emit/internal/manual"
)

func TestTheManualShowsTheNames(t *testing.T) { manual.CheckNames(t, "opencode.md", agentFor, toolFor) }
