package e2e

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func mergePlugin(t *testing.T, name string) string {
	return testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		".claude-plugin/plugin.json": `{"name": "` + name + `"}`,
		".mcp.json":                  `{"mcpServers": {"` + name + `": {"command": "false"}}}`,
		"hooks/hooks.json":           `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo FROM-` + name + `"}]}]}}`,
	})
}

// Codex must load the empty group that keeps a later hook in its place, and a
// server that is added to a table that has no header.
func TestCodexLoadsMergedConfig(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"inline": "\uFEFFmcp_servers = { mine = { command = 'false' } }\r\n",
		"dotted": "mcp_servers.mine.command = 'false'",
	} {
		t.Run(name, func(t *testing.T) {
			p := NewProject(t, Codex)
			p.Write(map[string]string{".codex/config.toml": config})
			p.Add(mergePlugin(t, "first"))
			p.Add(mergePlugin(t, "second"))
			p.Ceconv("uninstall", "first", "--to", "codex", "-o", ".")
			Contains(t, p.Read(".codex/hooks.json"), `"hooks": []`)

			s := p.Start()
			v := s.Inventory()
			if !slices.Equal(slices.Sorted(slices.Values(v.Servers)), []string{"mine", "second"}) || len(v.Rejected) > 0 {
				t.Errorf("inventory: %+v", v)
			}
			text := s.Prompt("hello").Text()
			Contains(t, text, "FROM-second")
			Lacks(t, text, "FROM-first")
		})
	}
}
