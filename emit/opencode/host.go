package opencode

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// Host describes OpenCode.
func Host() emit.Host {
	return emit.Host{
		Name: "opencode", Title: "OpenCode", InAll: true, SwitchesServers: true,
		Layout: emit.Layout{
			Project:  ".opencode",
			User:     emit.UserRoot{Variable: "XDG_CONFIG_HOME", Default: ".config", Below: "opencode"},
			Variable: "OPENCODE_CONFIG_DIR",
			Owned:    []string{"agents", "commands", "skills", "plugins"},
			Components: []emit.Folder{
				{Kind: model.KindAgent, Path: "agents", Ext: ".md"}, {Kind: model.KindAgent, Path: "agent", Ext: ".md"},
				{Kind: model.KindCommand, Path: "commands", Ext: ".md"}, {Kind: model.KindCommand, Path: "command", Ext: ".md"},
				{Kind: model.KindSkill, Path: "skills"}, {Kind: model.KindSkill, Path: "skill"},
			},
			OtherSkills: []string{".claude/skills", ".agents/skills"},
			Glue:        []string{"plugins"},
			Ignores:     []string{"node_modules", "package.json", "package-lock.json", "bun.lock", ".gitignore"},
			Configs: []emit.Config{{
				Name: configFile, Alias: "opencode.jsonc", InProject: true, Schema: "https://opencode.ai/config.json",
				Tables: []emit.Table{
					{Name: "agent", Declares: model.KindAgent},
					{Name: "command", Declares: model.KindCommand},
					{Name: "mcp", Owned: true, Declares: model.KindServer},
					{Name: "permission", Owned: true, Rules: true},
				},
			}},
		},
		Options: []emit.Option{
			{Name: "agent-mode", Key: "primary", Boolean: true, Values: []string{"subagent", "primary"}, Usage: "the agents' `mode`, subagent or primary"},
			{Name: "infer-temperature", Key: "inferTemperature", Usage: "give each agent a temperature that suits its role"},
			{Name: "permissions", Key: "permissions", Values: []string{"none", string(Broad), string(FromCommands)},
				Usage: "project-wide permissions, by `mode`: none, broad or from-commands"},
		},
		Gains:       gains,
		Differences: differences(),
		Health:      health(),
		Package:     func(emit.Settings) (emit.Packer, error) { return packer{}, nil },
		New: func(s emit.Settings) (emit.Target, error) {
			return Target{
				Primary: s["agent-mode"] == "primary", InferTemperature: s["infer-temperature"] != "", Permissions: Permissions(s["permissions"]),
			}, nil
		},
	}
}
