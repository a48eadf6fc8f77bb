package claude

import "github.com/ceconv/ceconv/emit"

// Host describes Claude Code. A vendored plugin keeps its own namespace, so no
// name of the user's is in its way.
func Host() emit.Host {
	return emit.Host{
		Name: "claude", Title: "Claude Code", Verbatim: true,
		Layout: emit.Layout{
			Project:  ".claude",
			User:     emit.UserRoot{Variable: "CLAUDE_CONFIG_DIR", Default: ".claude"},
			Variable: "CLAUDE_CONFIG_DIR",
			Owned:    []string{"skills"},
			Configs:  []emit.Config{{Name: ".gitignore", Merge: emit.MergeLines}},
		},
		Gains: gains, HideSkills: hideSkills, Health: health(),
		New: func(emit.Settings) (emit.Target, error) { return Target{}, nil },
	}
}
