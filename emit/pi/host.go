package pi

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// Host describes Pi.
func Host() emit.Host {
	return emit.Host{
		Name: "pi", Title: "Pi", SwitchesServers: true,
		Layout: emit.Layout{
			Project:  ".pi",
			User:     emit.UserRoot{Variable: "PI_CODING_AGENT_DIR", Default: ".pi/agent"},
			Variable: "PI_CODING_AGENT_DIR", Flag: "pi-home",
			Owned:       []string{agentsFolder, commandsFolder, "skills", "extensions"},
			Components:  []emit.Folder{{Kind: model.KindCommand, Path: "prompts", Ext: ".md"}, {Kind: model.KindSkill, Path: "skills"}},
			OtherSkills: []string{".agents/skills"},
			Glue:        []string{"extensions"},
			// It is only read: a server of the user's would replace a plugin's of the same name.
			Configs: []emit.Config{{Name: "mcp.json", Tables: []emit.Table{{Name: "mcpServers", Declares: model.KindServer}}}},
		},
		Gains:       gains,
		Package:     func(emit.Settings) (emit.Packer, error) { return packer{}, nil },
		Health:      health(),
		Differences: differences(),
		New:         func(emit.Settings) (emit.Target, error) { return Target{}, nil },
	}
}
