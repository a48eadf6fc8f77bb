package pack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/model"
)

// settingVariables names the variables in which a package's users give their settings.
// Each has the plugin's name in it, so that no plugin gets another's secret.
func settingVariables(p *model.Plugin) map[string]string {
	variables := map[string]string{}
	for _, s := range p.Settings {
		variables[s.Key] = "CECONV_OPTION_" + strings.ToUpper(strings.ReplaceAll(rewrite.Plain(p.Name+"__"+s.Key, 200, toolset.IsWord), "-", "_"))
	}
	return variables
}

// settingReferences returns the value of each setting, as a reference to its variable.
func settingReferences(p emit.Packed) map[string]string {
	values := map[string]string{}
	for _, s := range p.Settings {
		switch {
		case s.Default == nil:
			values[s.Key] = "${" + p.Variables[s.Key] + "}"
		case !strings.Contains(*s.Default, "}"): // such a default would end the reference, so it stays fixed
			values[s.Key] = "${" + p.Variables[s.Key] + ":-" + *s.Default + "}"
		}
	}
	return values
}

// callsCeconv reports whether a plugin runs ceconv itself. A script counts only for the
// commands that are of use in a session, since the author's own scripts may validate or pack.
func callsCeconv(p *model.Plugin) bool {
	calls := func(text string, commands ...string) bool {
		for before, after, ok := strings.Cut(text, "ceconv "); ok; before, after, ok = strings.Cut(after, "ceconv ") {
			last := cmp.Or(before, " ")[max(0, len(before)-1)]
			if !toolset.IsWord(rune(last)) && !strings.ContainsRune("./", rune(last)) &&
				slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(after, command) }) {
				return true
			}
		}
		return false
	}
	hooks, bodies := slices.Clone(p.Hooks), []string{}
	for _, a := range p.Agents {
		bodies = append(bodies, a.Body.Content)
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		hooks, bodies = append(hooks, prompt.Hooks...), append(bodies, prompt.Body.Content)
	}
	return slices.ContainsFunc(hooks, func(h *model.Hook) bool { return calls(h.Command+" ", "") }) ||
		slices.ContainsFunc(bodies, func(body string) bool { return calls(body, "hook ", "state ", "validate", "inspect") }) ||
		calls(privacy.Scripts(p), "hook ", "state ")
}
