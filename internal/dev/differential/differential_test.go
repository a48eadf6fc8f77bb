package differential

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/drivers"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/hosts"
)

func TestMain(m *testing.M) { e2e.Main(m, drivers.All()) }

// scenarios is the one list. Each line is a file of this package.
func scenarios() []Scenario {
	return slices.Concat(
		liveScenarios(),
		guardScenarios(),
		packageScenarios(),
		inputScenarios(),
		answerScenarios(),
		edgeScenarios(),
		tableScenarios(),
		terminalScenarios(),
		textScenarios(),
		setupScenarios(),
		partScenarios(),
		childScenarios(),
	)
}

func TestScenario(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			s.Test(t)
		})
	}
}

// unplayed gives the reason for each difference that no scenario shows.
var unplayed = map[string]string{
	"server-transport":  "it needs a server that speaks only SSE",
	"hook-allow":        "the hook's answer races with the client's own",
	"hook-permitter":    "the test of the guards shows it in the real client",
	"hook-permission":   "the hook's answer races with the client's own",
	"hook-notification": "Claude Code gives notices only in a terminal, after a long wait",
	"hook-async":        "no turn shows when an idle session should have woken",
	"hook-output":       "it needs a script of the model's own, or a race with a slow command",
	"skill-arguments":   "the scripted model has no way to pass any there",
	"hook-worktree":     "the conversion fails there, so there is no session to play",
	"agent-web-search":  "it needs the provider's own search",
	"setup-web":         "it needs the provider's own search",
	"setup-allow":       "the harness allows every command in each client",
	"instructions-size": "the host warns of its own cut, and a script of the command line shows ours",
}

func TestEveryDifferenceIsPlayed(t *testing.T) {
	for _, host := range hosts.All() {
		for _, row := range host.Differences {
			if unplayed[row.Rule] == "" && !isUnplayable(row.Rule) && !slices.ContainsFunc(scenarios(), func(s Scenario) bool { return s.Excuses[row.Rule] != nil }) {
				t.Errorf("no scenario shows the difference %s of %s: excuse a fact with it, or say in unplayed why none can", row.Rule, host.Title)
			}
		}
	}
}

func TestFactsDiffer(t *testing.T) {
	got := facts{"same": "1", "changed": "1", "empty": "", "hook#1": "ran", "hook#1/folder": "/a", "hook#10": "ran"}
	want := []string{"changed", "empty", "hook#1", "hook#10", "missing"}
	if names := got.differences(facts{"same": "1", "changed": "2", "missing": "1"}); !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}
