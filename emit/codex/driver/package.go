package driver

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

// The scripted model does what the notes in a packed plugin's text tell it to.

// withFolder writes the plugin's folder where a text has the word for it. That is
// where the note of the skill that the user started says it is.
func withFolder(text string, r e2e.Request) string {
	files, ups := loose.Captures(`<path>(.*/SKILL\.md)</path>`, r.Prompt), loose.Captures("which is `([./]+)` from the folder of this file", r.Prompt)
	if len(files) == 0 || len(ups) == 0 {
		return text
	}
	return strings.ReplaceAll(text, emit.PackageRoot, path.Join(path.Dir(files[len(files)-1]), ups[len(ups)-1]))
}

// spawnRole starts a packed agent, which Codex knows only as a task.
func spawnRole(step e2e.Step, r e2e.Request) []e2e.Reply {
	message := step.Text
	for _, sentence := range loose.Captures(`"(Unless you have been given your role[^"]*)"`, r.Prompt) {
		message = withFolder(strings.ReplaceAll(sentence, "NAME", step.Target), r) + "\n" + step.Text
	}
	return []e2e.Reply{{Tool: "collaboration.spawn_agent", Input: object{
		"task_name": fmt.Sprint(step.Target, "_", len(r.Outputs)), "message": message, "fork_turns": "none",
	}}}
}

// packedServers returns the servers that Codex has once a package is installed. Those of
// plugins are not in its config.
func (d *conn) packedServers() []string {
	if !d.Project.Exists(d.Project.Home.Path(".codex", "plugins", "cache")) {
		return nil
	}
	out, _ := d.Project.Exec("sh", "-c", "codex mcp list --json 2>/dev/null")
	var servers []any
	d.Must(json.Unmarshal([]byte(out), &servers))
	return loose.Texts(servers, "name")
}
