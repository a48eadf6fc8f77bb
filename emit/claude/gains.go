package claude

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// gains compares a plugin's limits and servers with those of its installed copy.
func gains(installed fs.FS, p *model.Plugin, _ *emit.Bundle) []emit.Effect {
	copied, err := fs.Sub(installed, selection{Plugin: p}.folder())
	if err != nil || len(p.Agents)+len(p.Commands)+len(p.Skills)+len(p.MCPServers) == 0 {
		return nil
	}
	source, err := parser.Load(copied, parser.Options{Name: p.Name})
	if err != nil || len(source.Plugins) == 0 {
		return nil // there is no copy to compare with
	}
	var effects []emit.Effect
	for _, old := range source.Plugins[0].Agents {
		if i := slices.IndexFunc(p.Agents, func(a *model.Agent) bool { return a.Name == old.Name }); i >= 0 {
			gained := perm.NewTools(p.Agents[i].Tools, p.Agents[i].DisallowedTools).Beyond(perm.NewTools(old.Tools, old.DisallowedTools))
			effects = append(effects, convert.AgentGains(old.Name, gained)...)
		}
	}
	prompts := slices.Concat(p.Commands, p.Skills)
	for _, old := range slices.Concat(source.Plugins[0].Commands, source.Plugins[0].Skills) {
		if i := slices.IndexFunc(prompts, func(now *model.Prompt) bool { return now.Ref() == old.Ref() }); i >= 0 {
			effects = append(effects, convert.PromptGains(old.Kind, old.Name, old.DisallowedTools, prompts[i].DisallowedTools)...)
		}
	}
	for _, old := range source.Plugins[0].MCPServers {
		if i := slices.IndexFunc(p.MCPServers, func(s *model.MCPServer) bool { return s.Name == old.Name }); i >= 0 {
			if keys := jsontext.Changed(settingsOf(old), settingsOf(p.MCPServers[i])); len(keys) > 0 {
				effects = append(effects, emit.Effect{Kind: "server", Name: old.Name, Detail: "changes " + strings.Join(keys, ", ")})
			}
		}
	}
	return effects
}

// settingsOf returns the fields of a server that its effect does not show.
func settingsOf(s *model.MCPServer) map[string]any {
	fields := header.Values(s.Fields)
	for _, shown := range []string{"command", "args", "url", "type", "headersHelper"} {
		delete(fields, shown)
	}
	return fields
}
