package needs

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

func spell(l list) string {
	var words []string
	for _, n := range l {
		words = append(words, string(n.Kind)+":"+n.Name)
	}
	return strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", "ROOT", "${CLAUDE_PROJECT_DIR}", "PROJECT").Replace(strings.Join(words, " "))
}

func TestWhatAHookNeeds(t *testing.T) {
	for command, want := range map[string]string{
		`python3 "${CLAUDE_PLUGIN_ROOT}/a.py"`:                  "program:python3 script:ROOT/a.py",
		`$CLAUDE_PLUGIN_ROOT/a.sh || true`:                      "program:ROOT/a.sh",
		`cd "$CLAUDE_PROJECT_DIR" && ./bin/check`:               "program:PROJECT/bin/check",
		`jq -r .x | xargs prettier`:                             "program:jq program:xargs program:prettier",
		`bash -c 'node ${CLAUDE_PLUGIN_ROOT}/a.js'`:             "program:bash program:node script:ROOT/a.js",
		`~/bin/notify "$CHANNEL" "${LEVEL:-low}" "$TOOL_INPUT"`: "program:${HOME}/bin/notify variable:CHANNEL",
		`echo hello; exit 0`:                                    "",
		`command -v ruff && ruff check`:                         "",
		`[ -x ./check ] && ./check`:                             "",
		`python3 a.py || python a.py`:                           "",
		`"${CLAUDE_PLUGIN_DATA}/venv/bin/python" -m a`:          "",
		`uv run --directory ${CLAUDE_PLUGIN_ROOT} main.py`:      "program:uv",
	} {
		var l list
		if l.hook(&model.Hook{Type: "command", Command: command}, false); spell(l) != want {
			t.Errorf("%s needs %q, want %q", command, spell(l), want)
		}
	}
}

func TestAHookInAHeaderCountsIfItIsCarried(t *testing.T) {
	run := func(event, command string) []*model.Hook {
		return []*model.Hook{{Event: event, Type: "command", Command: command}}
	}
	p := &model.Plugin{
		Agents:   []*model.Agent{{Hooks: run("Stop", "notify")}},
		Skills:   []*model.Prompt{{Hooks: run("PreToolUse", "lint")}},
		Commands: []*model.Prompt{{Hooks: run("PreToolUse", "lost")}},
	}
	b := &emit.Bundle{Effects: []emit.Effect{{Kind: "hook", Name: "SubagentStop", Detail: "notify"}, {Kind: "hook", Name: "PreToolUse", Detail: "lint"}}}
	if got := spell(Of(p, b)); got != "program:notify program:lint" {
		t.Errorf("got %q", got)
	}
}

func TestWhatAServerNeeds(t *testing.T) {
	for want, server := range map[string]*model.MCPServer{
		"program:/My Apps/db variable:KEY":     {Type: "stdio", Command: "/My Apps/db", Env: map[string]string{"A": "${KEY}", "B": "${REGION:-eu}", "C": "${EMPTY:-}"}},
		"program:node script:ROOT/my files.js": {Type: "stdio", Command: "node", Args: []string{"${CLAUDE_PLUGIN_ROOT}/my files.js", "a; b"}},
		"program:docker":                       {Type: "stdio", Command: "docker", Args: []string{"run", "image", "/in/the/image.sh"}},
		"variable:HOST variable:TOKEN":         {Type: "http", URL: "https://${HOST}/mcp", Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"}},
	} {
		var l list
		if l.server(Need{}, server); spell(l) != want {
			t.Errorf("got %q, want %q", spell(l), want)
		}
	}
}
