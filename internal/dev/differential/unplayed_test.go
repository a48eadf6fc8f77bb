package differential

import "testing"

func TestPartScenario(t *testing.T) {
	for _, s := range partScenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			s.Test(t)
		})
	}
}

func init() {
	for reason, rules := range map[string][]string{
		"the part is left out whole, with a diagnostic": {
			"hook-event", "no-counterpart", "theme", "plugin-setting", "dependency", "server-bundle", "server-transport", "server-variable", "server-field",
			"server-personal", "server-oauth", "language-server-field", "field-not-carried", "model", "alias", "variable", "unknown-tool",
		},
		"it shows only in a client's interface":           {"argument-hint", "color", "user-invocable", "output-style"},
		"the harness allows every command in each client": {"allowed-tools"},
		"it takes minutes, or a second connection":        {"server-timeout", "server-helper"},
		"it is a limit of a part that a scenario plays":   {"server-folders", "hook-native", "hook-env-once", "language-server-tool"},
		"TestPartScenario plays it": {
			"hook-server", "hook-connection", "hook-judge", "hook-batch", "server-environment", "server-helper-environment", "language-server", "disallowed-tools",
		},
	} {
		for _, rule := range rules {
			unplayed[rule] = reason
		}
	}
}
