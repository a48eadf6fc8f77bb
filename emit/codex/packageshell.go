package codex

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/shell"
)

// The shell code of a loose install has its root's path in it. In a package, a variable takes its place.

// withRootIn returns shell code of ceconv's making with a variable in place of the root.
// It also breaks up each quoted "${". Codex would put its own paths there, unquoted, and
// a guard whose path then has a space in it would fail and let the call through.
func withRootIn(script, variable string) string {
	var out strings.Builder
	for script != "" {
		at := strings.IndexAny(script, `'\`)
		if at < 0 {
			at = len(script)
		}
		out.WriteString(strings.ReplaceAll(script[:at], emit.PackageRoot, `"$`+variable+`"`))
		if script = script[at:]; strings.HasPrefix(script, "'") {
			quoted, rest, _ := strings.Cut(script[1:], "'")
			out.WriteString("'" + strings.NewReplacer(emit.PackageRoot, `'"$`+variable+`"'`, "${", "$''{").Replace(quoted) + "'")
			script = rest
		} else {
			escape := min(len(script), len(`\'`))
			out.WriteString(script[:escape])
			script = script[escape:]
		}
	}
	return out.String()
}

// packedGroup returns a group of hooks whose lines work from a plugin's folder.
func packedGroup(value json.RawMessage) json.RawMessage {
	var group struct {
		Matcher string           `json:"matcher,omitempty"`
		Hooks   []map[string]any `json:"hooks"`
	}
	convert.Must(json.Unmarshal(value, &group))
	for _, h := range group.Hooks {
		if command, ok := h["command"].(string); ok {
			h["command"] = withRootIn(command, "PLUGIN_ROOT")
		}
		if command, ok := h["commandWindows"].(string); ok {
			// PowerShell joins no quoted pieces by itself, so the words get their "${" back in one step.
			words, rest, _ := strings.Cut(command, ");$p=$f='"+emit.PackageRoot)
			if strings.Contains(words, "${") {
				words = strings.ReplaceAll(words, "${", "$<ceconv>{") + ");$hook=@($hook.Replace('<ceconv>','')"
			}
			h["commandWindows"] = words + ");$p=$f=$env:PLUGIN_ROOT+'" + rest
		}
	}
	return jsontext.Line(group)
}

// packedServer returns a server's entry for a plugin's manifest. Codex tells a server nothing
// of its plugin's folder. "cwd" would start it there, but then it would not know the project.
// So it starts in the project, as in Claude Code, and looks for the folder in Codex's cache.
func packedServer(value json.RawMessage, market, plugin string) json.RawMessage {
	if !strings.Contains(string(value), emit.PackageRoot) {
		return value
	}
	const variable = "ceconv_plugin"
	find := `for ` + variable + ` in "${CODEX_HOME:-$HOME/.codex}"/plugins/cache/` + market + "/" + plugin + `/*; do :; done; `
	var fields map[string]any
	var entry serverEntry
	convert.Must(json.Unmarshal(value, &fields))
	convert.Must(json.Unmarshal(value, &entry))
	for key, field := range fields {
		if command, ok := field.(string); ok && key != "command" && strings.Contains(command, emit.PackageRoot) { // such as a helper for headers
			fields[key] = find + withRootIn(command, variable)
		}
	}
	if entry.Command == nil {
		return jsontext.Line(fields)
	}
	script := "exec " + shell.Join(append([]string{*entry.Command}, entry.Args...)...)
	if *entry.Command == "sh" && len(entry.Args) == 2 && strings.HasSuffix(entry.Args[1], `; exec "$@"`) {
		script = entry.Args[1] // it is ours already
	}
	for _, key := range slices.Sorted(maps.Keys(entry.Env)) {
		if strings.Contains(entry.Env[key], emit.PackageRoot) && convert.IsVariable(key) {
			script = "export " + key + "=" + shell.Quote(entry.Env[key]) + "; " + script
			delete(entry.Env, key)
		}
	}
	fields["command"], fields["args"], fields["env"] = "sh", []string{"-c", find + withRootIn(script, variable)}, entry.Env
	if len(entry.Env) == 0 {
		delete(fields, "env")
	}
	fields["env_vars"] = slices.Compact(slices.Sorted(slices.Values(append(entry.EnvVars, "CODEX_HOME"))))
	return jsontext.Line(fields)
}
