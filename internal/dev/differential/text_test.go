package differential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/hosts/adapters"
)

func described(header, body string) string {
	return "---\ndescription: Does a job.\n" + header + "---\n" + body + "\n"
}

var writer = Made("kit", map[string]string{
	"hooks/hooks.json":        Hooks(Hook{Event: "SessionStart", Command: "echo Load kit:tour with the Skill tool."}),
	"agents/code-reviewer.md": described("", "TOLD-mine"),
	"skills/tour/SKILL.md":    described("", "TOLD-tour %%sh .claude/skills/tour/run.sh%%"),
	"skills/tour/run.sh":      "echo ran >toured\n",
	"commands/explain.md":     described("argument-hint: a b c\n", `%%[$ARGUMENTS] [$0] [$1] [$2] [$3] [$4] [\$1] [\\$1] [$5.00] [\$10]%%`),
	"commands/bare.md":        described("", "%%It costs $5."),
	"commands/panel.md":       described("", "Launch 4 agents in parallel. Then code-reviewer checks it. Ask with `AskUserQuestion` in Claude Code."),
	"commands/look.md":        described("", "!`git log -1 --format=%s` !`git diff HEAD` !`cat $0`"),
	"commands/make.md":        described("allowed-tools: Bash(sh:*)\n", "!`sh ${CLAUDE_PLUGIN_ROOT}/make.sh $ARGUMENTS`"),
	"commands/peek.md":        described("", "!`head denied.txt`"),
	"make.sh":                 `printf "%s|" "$@" >made`,
})

func textScenarios() []Scenario {
	return []Scenario{{
		Name:    "text",
		Plugins: []Plugin{Made("first", map[string]string{"agents/code-reviewer.md": described("", "TOLD-theirs"), "commands/plain.md": described("", "%%$ARGUMENTS%%")}), writer},
		Files: map[string]string{
			"work.txt": "old\n", "named.txt": "TOLD-named\n", "attached.txt": "TOLD-attached\n", "denied.txt": "TOLD-denied\n",
			// The user's own rule, in each client's form.
			".claude/settings.json":  `{"permissions": {"deny": ["Bash(head:*)"]}}`,
			"opencode.json":          `{"$schema": "https://opencode.ai/config.json", "permission": {"bash": {"head *": "deny"}}}`,
			".codex/rules/own.rules": `prefix_rule(pattern=["head"], decision="forbidden")`,
		},
		Play: func(r *Run) {
			carryRules(r)
			r.Commit()
			playArguments(r)
			r.Write(map[string]string{"work.txt": "TOLD-change\n"})
			r.Command("look", "look", "named.txt")
			r.Command("make", "make", `--now "two words"`)
			r.Command("peek", "peek", "")
			playNames(r)
		},
		Want: map[string]string{
			"arguments: placed":   `[a$&b$$c "x y" C:\Users\1\.a "p\"q"] [a$&b$$c] [x y] [C:\Users\1.a] [p\"q] [$4] [$1] [\\x y] [$5.00] [$10]`,
			"arguments: appended": "true", "bare/model/TOLD-attached": "yes", "bang/file/ran": "",
			"look/model/TOLD-change": "yes", "look/model/TOLD-named": "yes", "peek/model/TOLD-denied": "",
			"make/file/made":       "--now|two words|",
			"tour/model/TOLD-tour": "yes", "tour/file/toured": "ran",
			"panel/agent/TOLD-mine": "yes", "panel/agent/TOLD-theirs": "",
			"Claude Code's name stays": "true", "the model knows how to start many agents": "true",
		},
		Excuses: map[string][]string{
			"inline-hook": {"make/file/*"}, "text-placeholders": {"arguments: *", "bare/model/TOLD-attached"}, "text-arguments": {"arguments: with no glue"},
		},
	}, {
		Name:    "menu",
		Plugins: []Plugin{Made("zebra", map[string]string{"commands/enumerate.md": described("", "One."), "skills/configure/SKILL.md": described("", "Two.")})},
		Play: func(r *Run) {
			sigil := "/"
			for _, a := range adapters.All() {
				if d := a.Dialect(); d.Host == r.Client.Host() {
					sigil = d.Sigil
				}
			}
			r.Terminal = true
			r.Note("the plugin's name finds its commands", r.Session().Menu(sigil+"zebr", "enumerate", "configure"))
		},
		Want: map[string]string{"the plugin's name finds its commands": "true"},
	}}
}

// found returns the first group of a pattern in text, or "".
func found(pattern, text string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(text), "", "")[1]
}

func playArguments(r *Run) {
	r.Note("arguments: placed", found(`%%(.*)%%`, r.Command("explain", "explain", `a$&b$$c "x y" C:\Users\1\.a "p\"q"`).Text()))
	r.Note("arguments: with no glue", found(`%%(.*)%%`, r.Command("plain", "plain", "a$$b").Text()))
	text := r.Command("bare", "bare", "see @attached.txt").Text()
	r.Note("arguments: appended", regexp.MustCompile(`%%It costs \$5\.\s+ARGUMENTS: see @attached.txt`).MatchString(text))
	r.Command("bang", "bare", "!`touch ran`")
}

// playNames has the model use the names and paths that it is given.
func playNames(r *Run) {
	has := func(request e2e.Request, tools ...string) bool {
		return slices.ContainsFunc(request.Tools, func(tool string) bool { return slices.Contains(tools, strings.ToLower(tool)) })
	}
	isJudge := r.Client.Driver().Reference
	if isJudge { // the author's own copy, by which the path works
		r.Write(map[string]string{".claude/skills/tour/run.sh": "echo ran >toured\n"})
	}
	r.Prompt("tour", "go",
		e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
			if has(request, "skill") {
				return e2e.Skill("kit:tour"), true
			}
			return e2e.Skill(found("`kit:tour` is the skill `(.*)`", request.Text)), true
		}),
		e2e.Decide(func(request e2e.Request) (e2e.Step, bool) { return e2e.Shell(found(`%%(sh .*)%%`, request.Text)), true }))

	first := r.Command("panel", "panel", "", e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
		if isJudge { // its model picks the plugin's own from the list
			return e2e.Delegate("kit:code-reviewer", "work"), true
		}
		return e2e.Delegate(found(`Then (\S+) checks it`, request.Text), "work"), true
	})).Requests[0]
	r.Note("Claude Code's name stays", strings.Contains(first.Text, "`AskUserQuestion` in Claude Code"))
	r.Note("the model knows how to start many agents", has(first, "agent", "task", "ceconv_agent") || strings.Contains(first.Text, "work in batches"))
}
