package emit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/model"
)

func TestTextForSeveralHostsKeepsClaudeCodesNames(t *testing.T) {
	const both = "Ask (`AskUserQuestion` in Claude Code, `ask` in Acme). In Claude Code, type /kit:go.\n"
	p := load(t, "kit", "commands/go.md", "Go.", "skills/a/SKILL.md", both+"Later, use AskUserQuestion.", "skills/a/more.md", both)
	for target, tool := range map[emit.Target]string{codex.Target{}: "request_user_input_async", opencode.Target{}: "question"} {
		b := target.Emit(p, emit.Options{})
		wantIn(t, b, "skills/a/SKILL.md", both+"Later, use `"+tool+"`.")
		wantIn(t, b, "skills/a/more.md", both)
	}
}

func TestBareMentionsFollowARenamedAgent(t *testing.T) {
	p := load(t, "kit", "agents/code-reviewer.md", "---\ndescription: Launch code-reviewer, or the critic agent, but no critic.\n---\nReview.", "agents/critic.md", "Judge.",
		"commands/go.md", "- code-reviewer: bugs\n- not agents/code-reviewer.md, other:code-reviewer or code-reviewer-2\nThen ask critic.",
		"commands/sample.md", "```json\n{\"by\": \"code-reviewer\"}\n```")
	var taken emit.Names
	for _, name := range []string{"code-reviewer", "critic"} {
		taken.Add(emit.Item{Kind: model.KindAgent, Name: name, Plugin: "first", Source: model.Ref{Kind: model.KindAgent, Name: name}})
	}
	for target, agent := range map[emit.Target]string{codex.Target{}: "agents/kit--code-reviewer.toml", opencode.Target{}: "agents/kit--code-reviewer.md"} {
		b := target.Emit(p, emit.Options{Names: &taken})
		wantIn(t, b, "skills/go/SKILL.md", "- kit:code-reviewer: bugs\n- not agents/code-reviewer.md, other:code-reviewer or code-reviewer-2\nThen ask critic.",
			"the agent `critic`, its name here is `kit:critic`.")
		wantIn(t, b, "skills/sample/SKILL.md", `{"by": "code-reviewer"}`, "its name here is `kit:code-reviewer`.")
		wantIn(t, b, agent, "Launch kit:code-reviewer, or the kit:critic agent, but no critic.")
	}
}

func TestAgentsWithNoNameGetTheNoteOnBatches(t *testing.T) {
	b := codex.Target{}.Emit(load(t, "kit", "skills/a/SKILL.md", "Launch 4 agents in parallel.", "skills/a/more.md", "Spawn five subagents."), emit.Options{})
	wantIn(t, b, "skills/a/SKILL.md", "spawn_agent", "in batches", "Launch 4 agents in parallel.")
	wantIn(t, b, "skills/a/more.md", "in batches")
}

func TestOwnFilesAreFoundByClaudeCodesPaths(t *testing.T) {
	files := []string{"skills/a/run.py", "", "NOTES.md", "", "skills/a/SKILL.md",
		"Run ~/.claude/skills/a/run.py on .claude/skills/a/new.json, with ~/.claude/plugins/cache/shop/kit/*/NOTES.md and ~/.claude/skills/b/x."}
	b := codex.Target{}.Emit(load(t, "kit", files...), emit.Options{})
	wantIn(t, b, "skills/a/SKILL.md", "Run .codex/skills/a/run.py on .codex/skills/a/new.json, with .codex/ceconv/kit/root/kit/NOTES.md and ~/.claude/skills/b/x.")
	wantIn(t, b, "ceconv/kit/root/kit/NOTES.md")
	b = codex.Target{}.Emit(load(t, "kit", "agents/a.md", "A.", "skills/b/SKILL.md", "ls ~/.claude/plugins/kit/agents ~/.claude/plugins/kit/skills/"), emit.Options{})
	wantIn(t, b, "skills/b/SKILL.md", "ls .codex/agents .codex/skills/", "end in `.toml`")
	wantIn(t, opencode.Target{}.Emit(load(t, "kit", files...), emit.Options{UserRoot: "/u"}), "skills/a/SKILL.md", "Run /u/skills/a/run.py on")
}

func TestMenusShowThePluginsName(t *testing.T) {
	p := load(t, "kit", "commands/list.md", "Lists.", "commands/kit-help.md", "Helps.",
		"skills/a/SKILL.md", "---\ndisable-model-invocation: true\n---\nA.", "skills/a/agents/openai.yaml", "interface:\n  icon_small: a.svg\n")
	b := opencode.Target{}.Emit(p, emit.Options{})
	wantIn(t, b, "commands/list.md", "name: \"list\"\ndescription: \"(kit) Lists.\"")
	wantIn(t, b, "skills/list/SKILL.md", `description: "Lists."`)
	wantIn(t, b, "commands/kit-help.md", `description: "Helps."`)

	b = codex.Target{}.Emit(p, emit.Options{})
	wantIn(t, b, "skills/list/agents/openai.yaml", "interface:\n  display_name: \"list (kit)\"\n")
	wantIn(t, b, "skills/a/agents/openai.yaml", "display_name: a (kit)", "icon_small: a.svg", "allow_implicit_invocation: false")
	if strings.Contains(paths(b), "kit-help/agents") {
		t.Errorf("a name that has the plugin's needs no display name: %s", paths(b))
	}
}

func TestOnlyCommandsThatReadCostAHookInCodex(t *testing.T) {
	for command, want := range map[string]bool{
		"git status": true, "cat $0 | wc -l": true, "ls ${CLAUDE_PLUGIN_ROOT}/commands 2>/dev/null": true,
		"npm test": false, "cat ~/.netrc": false, "cat ../x": false, "grep -f/etc/x y": false, "printenv": false, "echo $TOKEN": false, "ls >x": false,
		"grep -r x .": true, "grep -R x .": false, "cat list | xargs cat": false,
	} {
		b := codex.Target{}.Emit(load(t, "kit", "commands/go.md", "---\nallowed-tools: Bash\n---\nSee !`"+command+"`. Use no other tools."), emit.Options{})
		wantIn(t, b, "skills/go/SKILL.md", "> First run each command", "and use its output here)")
		if got := slices.Contains(rules(b), "inline-hook"); got != want || b.NeedsRuntime != want || want && len(b.Entries) != 1 {
			t.Errorf("%s: diagnostics %q, %d entries, needs the runtime: %v", command, rules(b), len(b.Entries), b.NeedsRuntime)
		}
	}
}
