package codex

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex/adapter"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

var (
	setupAsk = emit.Difference{Rule: "setup-ask", Severity: model.Note, Part: "Set-ups",
		Claude: "An ask rule of any kind prompts the user.",
		Why:    "Codex can be made to ask only about a command that starts with given words, and not for one project of one user. Any other call that an ask rule covers is refused.",
		Fix:    "Write the rule as Bash(WORDS:*) in settings.json, or make such a call yourself."}
	setupAllow = emit.Difference{Rule: "setup-allow", Severity: model.Note, Part: "Set-ups",
		Claude: "An allow rule lets a call run without a prompt.",
		Why:    "Codex's own allow rule also takes a command out of the sandbox, which is more than you granted. So allow rules stay behind.",
		Fix:    "When Codex asks about a command, you can tell it not to ask again."}
	setupSize = emit.Difference{Rule: "instructions-size", Severity: model.Warning, Part: "Set-ups",
		Claude: "The model gets the whole of an AGENTS.md that CLAUDE.md imports.",
		Why:    "Codex loads AGENTS.md by itself, and cuts it after 32,768 bytes.",
		Fix:    "Raise project_doc_max_bytes in Codex's config.toml, or move text to .claude/rules, which has no limit."}
	setupWeb = emit.Difference{Rule: "setup-web", Severity: model.Warning, Part: "Set-ups",
		Claude: "A deny or ask rule holds for WebSearch as for any tool.",
		Why:    "Codex's web search runs on the model's side, where no hook sees it. It can only be switched off, and not for one project of one user.",
		Fix:    `Set web_search = "disabled" in Codex's config.toml.`}
)

// setup gives Codex's own rules what they can hold exactly. They also hold before
// the user has reviewed the hook that enforces the rest.
func (j *job) setup() {
	s := j.Setup()
	everywhere := s.Within == "" // Codex cannot limit a setting of the user's to one project
	var rules strings.Builder
	j.Native.Prompted = map[string][]string{}
	for i, p := range append(s.Deny[:len(s.Deny):len(s.Deny)], s.Ask...) {
		rule, _ := perm.Parse(p.Rule) // the parser has checked it
		words, asks := prefixOf(rule), i >= len(s.Deny)
		switch {
		case rule.Tool == "WebSearch" && everywhere:
			j.set(`"disabled"`, "web_search")
		case rule.Tool == "WebSearch":
			j.Differs(setupWeb, p.At, p.Rule, "the rule %s does not hold", p.Rule)
		case words != nil && everywhere && asks:
			j.Native.Prompted[p.Rule] = words
			rules.WriteString(prefixRule(words, "prompt", "The rule "+p.Rule+" in the user's settings asks for approval."))
		case words != nil && everywhere:
			rules.WriteString(prefixRule(words, "forbidden", "The rule "+p.Rule+" in the user's settings denies it."))
		case asks:
			j.Differs(setupAsk, p.At, p.Rule, "the ask rule %s refuses instead of asking", p.Rule)
		}
	}
	if rules.Len() > 0 {
		j.Write("rules/ceconv-"+filename.Stem(j.Plugin.Name)+".rules", "# Written by ceconv from Claude Code's settings.\n"+rules.String())
	}
	if len(s.Allow) > 0 {
		j.Differs(setupAllow, s.Allow[0].At, "permissions.allow", "Codex doesn't get your allow rules, so it may ask you more often")
	}
	for _, v := range s.Env {
		if everywhere && !j.IsSecret(v) {
			j.set(string(jsontext.Line(convert.Valid(v.Value))), "shell_environment_policy", "set", v.Name)
			j.Native.Exported = append(j.Native.Exported, v.Name)
		}
	}
	const maxBytes = 32 << 10
	for _, i := range s.Instructions {
		if strings.HasSuffix("/"+i.File, "/AGENTS.md") && j.Options.UserRoot == "" && len(i.Text) > maxBytes {
			j.Differs(setupSize, i.At, i.File, "%s has %d bytes, so its end is cut", i.File, len(i.Text))
		}
	}
}

func (j *job) set(value string, key ...string) {
	for _, e := range j.Bundle.Entries {
		if e.File == configFile && len(key) == 1 && e.Key[0] == key[0] {
			return
		}
	}
	j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{File: configFile, Key: key, Value: []byte(value)})
}

// prefixOf returns the words of a rule such as Bash(git push:*), or nil. A syntax
// error in a rules file stops Codex, so only plain text gets there.
func prefixOf(rule perm.Rule) []string {
	prefix, ok := rule.Prefix()
	unusual := strings.ContainsFunc(prefix, func(r rune) bool { return r < ' ' || r > '~' || r == '*' })
	if commands := adapter.Commands(prefix); rule.Tool == "Bash" && ok && !unusual && len(commands) == 1 {
		return commands[0]
	}
	return nil
}

// prefixRule is Starlark, whose strings are Go's where they hold printable ASCII.
func prefixRule(words []string, decision, why string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return fmt.Sprintf("prefix_rule(pattern=[%s], decision=%q, justification=%q)\n", strings.Join(quoted, ", "), decision, why)
}
