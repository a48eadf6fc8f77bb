package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func installKit() map[string]string {
	return map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "version": "1.0.0"}`,
		"agents/kit-helper.md":       "---\ndescription: Helps\n---\nHelp.",
		"commands/kit-ship.md":       "---\ndescription: Ships\n---\nShip $ARGUMENTS with ${CLAUDE_PLUGIN_ROOT}/run.sh now.",
		"skills/kit-triage/SKILL.md": "---\ndescription: Sorts reports\n---\nSort.",
		"run.sh":                     "#!/bin/sh\necho SCRIPT-RAN\n",
		".mcp.json":                  `{"mcpServers": {"kit-docs": {"command": "true"}}}`,
	}
}

func installWants(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	got = slices.DeleteFunc(slices.Clone(got), func(name string) bool { return !strings.Contains(name, "kit") })
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// installRunsScript runs the script at the path that the command gives the model.
func installRunsScript(t *testing.T, p *Project, s *Session) {
	t.Helper()
	_, after, _ := strings.Cut(s.Command("kit-ship", "v2").Text(), " with /")
	script, _, _ := strings.Cut(after, " now.")
	if out, _ := p.Exec("/" + script); !strings.Contains(out, "SCRIPT-RAN") {
		t.Errorf("/%s printed %q", script, out)
	}
}

func TestInstallFromGitURL(t *testing.T) {
	Each(t, Targets(), func(t *testing.T, p *Project) {
		repo := testenv.WriteFiles(t, testenv.TempDir(t), installKit())
		p.Git("-C", repo, "init", "--quiet")
		p.Git("-C", repo, "add", ".")
		p.Git("-C", repo, "commit", "--quiet", "-m", "Add the plugin")
		p.Install("file://" + repo)
		must(t, os.RemoveAll(repo))
		if left := p.Git("status", "--porcelain"); left != "" {
			t.Errorf("the project has changed: %s", left)
		}

		s := p.Start()
		loaded := s.Inventory()
		installWants(t, "agents", loaded.Agents, "kit-helper")
		installWants(t, "commands", loaded.Commands, "kit-ship", "kit-triage")
		installWants(t, "servers", loaded.Servers, "kit-docs")
		installRunsScript(t, p, s)
		s.Stop()

		p.Ceconv("uninstall", "kit")
		left := p.Start().Inventory()
		installWants(t, "after uninstall", slices.Concat(left.Agents, left.Commands, left.Skills, left.Servers))
	})
}

func TestInstallInARootOfItsOwn(t *testing.T) {
	Each(t, []Client{OpenCode}, func(t *testing.T, p *Project) {
		root := testenv.TempDir(t) + "/my config/opencode"
		p.Install(testenv.WriteFiles(t, testenv.TempDir(t), installKit()), "-o", root)
		p.Env = append(p.Env, "OPENCODE_CONFIG_DIR="+root)
		s := p.Start()
		installWants(t, "servers", s.Inventory().Servers, "kit-docs")
		installRunsScript(t, p, s)
	})
}

func TestVendoredRealPlugin(t *testing.T) {
	p := NewProject(t, Claude)
	p.Ceconv("--to", "claude", testenv.Shared(t, "corpus/every-marketplace/plugins/compound-engineering"))
	loaded := p.Start().Inventory()
	for what, c := range map[string]struct {
		names []string
		want  int
	}{"agents": {loaded.Agents, 29}, "commands and skills": {loaded.Commands, 42}, "servers": {loaded.Servers, 1}} {
		own := slices.DeleteFunc(c.names, func(name string) bool { return !strings.Contains(name, "compound-engineering:") })
		if len(own) != c.want {
			t.Errorf("got %d %s, want %d: %q", len(own), what, c.want, own)
		}
	}
	if len(loaded.Rejected) > 0 {
		t.Errorf("rejected: %q", loaded.Rejected)
	}
}

// A plugin that its marketplace entry defines needs a manifest of our making.
func TestVendoredEntryAndPart(t *testing.T) {
	p := NewProject(t, Claude)
	market := testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		".claude-plugin/marketplace.json": `{"name": "m", "plugins": [{"name": "kit", "source": "./kit",
			"commands": ["./more/extra.md"], "skills": ["./lib/deep"], "mcpServers": {"docs": {"command": "true"}},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo HOOK-RAN"}]}]}}]}`,
		"kit/commands/flow/plan.md": "Plan.", "kit/more/extra.md": "Extra.", "kit/agents/team/helper.md": "Help.",
		"kit/lib/deep/SKILL.md": "---\ndescription: Deep\n---\nDeep.",
	})
	p.Ceconv("--to", "claude", market, "--only", "skill/deep")
	s := p.Start()
	part := s.Inventory()
	installWants(t, "with --only", slices.Concat(part.Agents, part.Commands, part.Servers), "kit:deep")
	s.Stop()

	p.Ceconv("--to", "claude", market)
	s = p.Start()
	whole := s.Inventory()
	installWants(t, "whole", slices.Concat(whole.Agents, whole.Commands, whole.Servers, whole.Rejected),
		"kit:team:helper", "kit:deep", "kit:extra", "kit:flow:plan", "plugin:kit:docs")
	Contains(t, s.Prompt("Hello").Text(), "HOOK-RAN")
}
