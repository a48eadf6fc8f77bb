package differential

import (
	"slices"

	"github.com/ceconv/ceconv/internal/dev/e2e"
)

// What differs in a host whose agents are processes of their own.
func childScenarios() []Scenario {
	return []Scenario{{
		Name:    "agents-as-processes",
		Clients: func() []e2e.Client { return []e2e.Client{"pi"} },
		Plugins: []Plugin{Made("kit", map[string]string{
			"agents/helper.md":       "---\ndescription: Helps.\ntools: Read, WebFetch, mcp__plugin_kit_my-notes\n---\nHelp.\n",
			"skills/hidden/SKILL.md": "---\ndescription: Knows.\nuser-invocable: false\n---\nKnow.\n",
			".mcp.json":              notesConfig,
			"server.sh":              "#!/bin/sh\necho started >>\"$WITNESS_LOG-starts\"\n" + notesServer,
		})},
		Play: func(r *Run) {
			r.Allow = append(r.Allow, "mcp__plugin_kit_my-notes")
			child := r.Prompt("agent", "go", e2e.Delegate("helper", "Look.", e2e.MCP("kit", "my-notes", "get-note", map[string]any{}))).Steps[0].Child
			r.Note("the server's starts", r.Read(r.witnessLog()+"-starts"))
			r.Note("the agent has WebFetch", slices.Contains(child.Last().Tools, "WebFetch"))
			commands := r.Session().Inventory().Commands
			r.Note("the user has the skill", slices.Contains(commands, "hidden") || slices.Contains(commands, "kit:hidden"))
		},
		Want: map[string]string{"agent/agent/TOLD-note": "yes", "the agent has WebFetch": "true", "the user has the skill": "false"},
		Excuses: map[string][]string{
			"agent-servers": {"the server's starts"}, "agent-tool": {"the agent has WebFetch"}, "user-invocable": {"the user has the skill"},
		},
	}}
}
