package claude

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// effects lists all that Claude Code runs or allows for the copy.
func (s selection) effects() []emit.Effect {
	var effects []emit.Effect
	seen := map[emit.Effect]bool{}
	add := func(kind, name string, words ...string) {
		e := emit.Effect{Kind: kind, Name: name, Detail: strings.Join(words, " ")}
		if e.Detail != "" && !seen[e] {
			seen[e], effects = true, append(effects, e)
		}
	}
	addHooks := func(hooks []*model.Hook) {
		for _, h := range hooks {
			add("hook", h.Event, append([]string{cmp.Or(h.Command, h.URL, h.Type)}, h.Args...)...)
		}
	}
	addHooks(s.Hooks)
	for _, a := range s.Agents {
		addHooks(a.Hooks)
	}
	for _, server := range s.MCPServers {
		add("server", server.Name, append([]string{cmp.Or(server.Command, server.URL)}, server.Args...)...)
		add("command", server.Name, server.HeadersHelper)
	}
	for _, extra := range s.Extras {
		if !s.partial && extra.Kind == model.ExtraProgram {
			add("program", extra.Name, "is on the PATH of the model's commands")
		}
		if !s.partial && (extra.Kind == model.ExtraLanguageServer || extra.Kind == "monitor") {
			add("server", extra.Name, cmp.Or(s.commandOf(extra), "a program"), "("+extra.Kind+")")
		}
	}
	for _, p := range slices.Concat(s.Commands, s.Skills) {
		addHooks(p.Hooks)
		for _, span := range p.Body.Spans {
			if span.Kind == model.SpanInline {
				add("command", p.Name, span.Name)
			}
		}
		add("permission", p.Name, strings.Join(p.AllowedTools, ", "))
	}
	return effects
}

// commandOf reads what an extra runs from the file that declares it, or returns "".
func (s selection) commandOf(extra model.Extra) string {
	var document any
	data, err := fs.ReadFile(s.FS, extra.At.File)
	if err != nil || json.Unmarshal(data, &document) != nil {
		return ""
	}
	return commandIn(document, "", extra.Name)
}

// commandIn searches value, which is under key, for the named object's command line.
func commandIn(value any, key, name string) string {
	var found string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = cmp.Or(found, commandIn(item, "", name))
		}
	case map[string]any:
		if command, ok := value["command"].(string); ok && (key == name || value["name"] == name) {
			args, _ := value["args"].([]any)
			for _, arg := range args {
				command += " " + header.Text(arg)
			}
			return command
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "mcpServers" { // one of these may have the same name
				found = cmp.Or(found, commandIn(value[key], key, name))
			}
		}
	}
	return found
}
