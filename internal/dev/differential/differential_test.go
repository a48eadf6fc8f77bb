package differential

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/drivers"
	"github.com/ceconv/ceconv/internal/dev/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m, drivers.All()) }

// scenarios is the one list. Each line is a file of this package.
func scenarios() []Scenario {
	return slices.Concat(
		liveScenarios(),
		guardScenarios(),
		inputScenarios(),
		answerScenarios(),
		terminalScenarios(),
	)
}

// open lists the scenarios in which a host still differs, by the start of their names.
var open = []string{"live", "guard", "what-a-script", "terminal"}

func TestScenario(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			if !*hurry && slices.ContainsFunc(open, func(name string) bool { return strings.HasPrefix(s.Name, name) }) {
				t.Skip("a host still differs")
			}
			s.Test(t)
		})
	}
}

func TestFactsDiffer(t *testing.T) {
	got := facts{"same": "1", "changed": "1", "empty": "", "hook#1": "ran", "hook#1/folder": "/a", "hook#10": "ran"}
	want := []string{"changed", "empty", "hook#1", "hook#10", "missing"}
	if names := got.differences(facts{"same": "1", "changed": "2", "missing": "1"}); !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}
