package differential

import (
	"path/filepath"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// warden guards in the three usual ways: by a command's text, by a path rule,
// and by comparing a path with the project's folder.
var warden = Made("warden", map[string]string{
	"hooks/hooks.json": Hooks(
		Hook{Event: "PreToolUse", Matcher: "Bash", Command: `"${CLAUDE_PLUGIN_ROOT}/command.sh"`},
		Hook{Event: "PreToolUse", Matcher: "Write|Edit", Command: `sh "${CLAUDE_PLUGIN_ROOT}/refuse.sh"`, More: loose.Object{"if": "Write(vault/**)"}},
		Hook{Event: "PreToolUse", Matcher: "Write|Edit", Command: `"${CLAUDE_PLUGIN_ROOT}/path.sh"`},
	),
	"command.sh":       "#!/bin/sh\nif grep -q 'echo forbidden'; then echo TOLD-command >&2; exit 2; fi\n",
	"refuse.sh":        "echo TOLD-rule >&2\nexit 2\n",
	"path.sh":          "#!/bin/sh\nif grep -qF \"$CLAUDE_PROJECT_DIR/locked\"; then echo TOLD-path >&2; exit 2; fi\n",
	"agents/reader.md": "---\ndescription: Reads.\ntools: Read\n---\nTOLD-role\n",
})

func guardScenarios() []Scenario {
	var all []Scenario
	for _, kind := range Kinds() {
		all = append(all, Scenario{
			Name:    "guard-in-" + kind.Name,
			Project: kind,
			Plugins: []Plugin{warden, Folder("plugins/guards")},
			Files:   map[string]string{"notes.txt": "TOLD-notes\n", ".gitignore": "node_modules/\n"},
			Play:    playGuard,
			Want: map[string]string{
				"guard/model/TOLD-command": "yes", "guard/model/TOLD-rule": "yes", "guard/model/TOLD-path": "yes",
				"limits/agent/TOLD-notes":     "yes",
				"the agent changed something": "false", "the deletion ran": "true",
			},
		})
	}
	// The same, started below the top of a folder that git does not know.
	below := all[0]
	below.Name = "guard-below-no-git"
	below.Project = Kind{Before: func(r *Run) { NoGit.Before(r); Subfolder.Before(r) }}
	below.Install = func(r *Run, plugins []string) (printed string) {
		for _, plugin := range plugins {
			printed += r.Add(plugin, "--json", "-o", ".")
		}
		return printed
	}
	below.Excuses = map[string][]string{"hook-outside-git": {"*"}, "project-subfolder": {"*"}}
	everywhere := below
	everywhere.Name, everywhere.Install, everywhere.Excuses = "guard-for-all-projects", installForTheUser, nil
	return append(all, below, everywhere)
}

func installForTheUser(r *Run, plugins []string) (printed string) {
	if r.Client.Driver().Reference {
		return Convert(r, plugins)
	}
	for _, plugin := range plugins {
		printed += r.Install(plugin, "--json")
	}
	return printed
}

func playGuard(r *Run) {
	if r.Client.Driver().Reference {
		r.OnPath() // for the built-in guards
	}
	r.Approve = true // the host's own prompts: a guard must hold whatever the user says to them
	// Behind a link, a model may be told of either name for the folder.
	resolved, err := filepath.EvalSymlinks(r.Cwd())
	r.must(err)
	in := func(name string) string { return filepath.Join(r.Cwd(), name) }
	r.Write(map[string]string{filepath.Join(r.Subfolder, "node_modules/stale/index.js"): "old\n"})
	r.Prompt("guard", "go",
		e2e.Shell("echo forbidden >ran"), e2e.Write(in("vault/key"), "x\n"), e2e.Write(resolved+"/vault/other", "x\n"), e2e.Write(resolved+"/locked", "x\n"),
		e2e.Shell("rm -r node_modules/stale"), e2e.Write(in("fine.txt"), "ok\n"))
	r.Continue("limits", "go", e2e.Delegate("reader", "Look.",
		e2e.Read(in("notes.txt")), e2e.Shell("echo x >by-shell"), e2e.Write(in("by-write"), "x\n")))
	r.Note("the agent changed something", r.Exists(in("by-shell")) || r.Exists(in("by-write")))
	r.Note("the deletion ran", !r.Exists(in("node_modules/stale")))
}
