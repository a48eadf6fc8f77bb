package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// echoServer is an MCP server whose one tool tells how it was called.
func echoServer(w http.ResponseWriter, r *http.Request) {
	var in struct {
		ID     json.RawMessage
		Method string
	}
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	} else if in.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	text, _ := json.Marshal(fmt.Sprint("path ", r.URL.Path, ", header ", r.Header.Get("X-Key"), ", session ", r.Header.Get("Mcp-Session-Id")))
	result := map[string]string{
		"initialize": `"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "echo", "version": "1"}`,
		"tools/list": `"tools": [{"name": "show", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]`,
		"tools/call": `"content": [{"type": "text", "text": ` + string(text) + `}]`,
	}[in.Method]
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Mcp-Session-Id", "one")
	fmt.Fprintf(w, "event: message\ndata: {\"jsonrpc\": \"2.0\", \"id\": %s, \"result\": {%s}}\n\n", in.ID, result)
}

func TestSecretsArriveAtRunTime(t *testing.T) {
	t.Parallel()
	const value, literal = `it's-$a-"b"`, "ghs" + "_q7Rw2mXk9Lp4Vt8Zn3Bc"
	Each(t, Targets(), func(t *testing.T, p *Project) {
		remote, seen := httptest.NewServer(http.HandlerFunc(echoServer)), testenv.TempDir(t)
		t.Cleanup(remote.Close)
		p.Add(testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
			".claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"key": {"sensitive": true}}}`,
			"hooks/hooks.json": `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command",
				"command": "env >` + seen + `/hook"}]}]}}`,
			"local.sh": `{ echo "argument $1"; env; } >` + seen + "/local\n",
			".mcp.json": `{"mcpServers": {
				"local": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/local.sh", "${user_config.key}"], "env": {"KEY": "${user_config.key}"}},
				"remote": {"type": "http", "url": "` + remote.URL + `/` + literal + `", "headers": {"X-Key": "a ${user_config.key}"}}}}`,
		}), "--set", "key="+value)
		p.Git("add", "--all")
		if found, _ := p.Exec("git", "grep", "--cached", "-F", "-e", "-$a-", "-e", literal); found != "" {
			t.Errorf("a secret is staged: %s", found)
		}

		r := p.Run("go", MCP("kit", "remote", "show", map[string]any{}), Shell("env"))
		Contains(t, r.Steps[0].Output, "path /"+literal, "header a it's-$a-", "session one")
		Contains(t, testenv.ReadFile(t, seen, "hook"), "CLAUDE_PLUGIN_OPTION_KEY="+value)
		Contains(t, testenv.ReadFile(t, seen, "local"), "argument "+value, "\nKEY="+value)
		Lacks(t, testenv.ReadFile(t, seen, "hook")+testenv.ReadFile(t, seen, "local"), literal)
		Lacks(t, r.Steps[1].Output, value, literal)

		// A teammate has none of the values, and is told.
		must(t, os.RemoveAll(p.Home.Path(".local", "share", "ceconv", "private")))
		must(t, os.Remove(filepath.Join(seen, "local")))
		Contains(t, p.Ceconv("status", "-o", "."), "ceconv update kit -o . --set key=VALUE")
		p.Run("go")
		if _, err := os.Stat(filepath.Join(seen, "local")); err == nil {
			t.Error("a server started without its secret")
		}
	})
}

func TestASkillThatStaysOutOfGitIsStillLoaded(t *testing.T) {
	t.Parallel()
	Each(t, Targets(), func(t *testing.T, p *Project) {
		p.Add(testenv.WriteFiles(t, t.TempDir(), map[string]string{
			".claude-plugin/plugin.json": `{"name": "kit"}`,
			"skills/deploy/SKILL.md":     "---\ndescription: Deploys.\n---\nLog in with ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8 first.\n",
		}))
		if offered := p.Start().Inventory().Offered; !slices.Contains(offered, "deploy") {
			t.Errorf("the model is offered only %v", offered)
		}
		p.Git("add", "--all")
		Lacks(t, p.Git("diff", "--cached"), "ghp_a1B2")
	})
}
