package differential

import "slices"

// unplayable lists further differences that no scenario shows, by the reason that they share.
var unplayable = map[string][]string{
	"the part is left out whole, with a diagnostic": {
		"hook-event", "no-counterpart", "theme", "plugin-setting", "dependency", "server-bundle", "server-transport", "server-variable", "server-field",
		"server-personal", "server-oauth", "language-server-field", "field-not-carried", "model", "alias", "variable", "unknown-tool",
		"tool-limit-narrowed", "agent-delegation",
	},
	"it shows only in a client's interface":           {"argument-hint", "color", "user-invocable", "output-style"},
	"the harness allows every command in each client": {"allowed-tools"},
	"it takes minutes, or a second connection":        {"server-timeout", "server-helper"},
	"it is a limit of a part that a scenario plays":   {"server-folders", "hook-session-id", "hook-native", "hook-env-once", "language-server-tool"},
}

func isUnplayable(rule string) bool {
	for _, rules := range unplayable {
		if slices.Contains(rules, rule) {
			return true
		}
	}
	return false
}
