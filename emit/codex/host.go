package codex

import (
	"encoding/json"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// Host describes Codex.
func Host() emit.Host {
	return emit.Host{
		Name: "codex", Title: "Codex", InAll: true,
		Layout: emit.Layout{
			Project:  ".codex",
			User:     emit.UserRoot{Variable: "CODEX_HOME", Default: ".codex"},
			Variable: "CODEX_HOME", Flag: "codex-home",
			Owned:          []string{"agents", "skills", "rules"},
			Components:     []emit.Folder{{Kind: model.KindAgent, Path: "agents", Ext: ".toml"}, {Kind: model.KindSkill, Path: "skills"}},
			Packaged:       []string{".agents"},
			OtherSkills:    []string{".agents/skills"},
			PrefixesSkills: true,
			Configs: []emit.Config{{
				Name: configFile,
				Tables: []emit.Table{
					{Name: "mcp_servers", Owned: true, Declares: model.KindServer, HostKeys: []string{"tools"}},
					{Name: "shell_environment_policy", Owned: true, Depth: 3},
					{Name: "web_search", Owned: true, Depth: 1},
				},
			}, {
				// Codex keeps the user's review of a hook under its position. The
				// filler's matcher tells it from an empty group of the user's.
				Name: "hooks.json", Merge: emit.MergeHooks, Filler: json.RawMessage(`{"hooks":[],"matcher":"^$"}`),
				Tables:   []emit.Table{{Name: "hooks", Owned: true}},
				OnlyKeys: []string{"hooks", "description"},
				Review:   "with /hooks", InMainCheckout: true,
			}},
		},
		Gains:       gains,
		Differences: differences(),
		Health:      health(),
		Package:     func(emit.Settings) (emit.Packer, error) { return packer{}, nil },
		New:         func(emit.Settings) (emit.Target, error) { return Target{}, nil },
	}
}
