package opencode

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

var setupAllow = emit.Difference{Rule: "setup-allow", Severity: model.Note, Part: "Set-ups",
	Claude: "An allow rule of any kind lets a call run without a prompt.",
	Why:    "OpenCode's nearest rule for a path, a domain or a pattern with a star inside would allow more, so such rules stay behind.",
	Fix:    "If OpenCode asks about those calls, add a rule to your OpenCode config."}

// allow lists the user's allow rules for the shim, which applies them only where
// OpenCode would ask for want of a rule.
func (j *job) allow() {
	var behind []model.Permission
	for _, p := range j.Setup().Allow {
		r, _ := perm.Parse(p.Rule) // the parser has checked it
		rules, exact := j.translate(r)
		if !exact || len(rules) != 1 || !noWider(r) {
			behind = append(behind, p)
			continue
		}
		j.values.Allow = append(j.values.Allow, rules[0])
		j.Bundle.Effects = append(j.Bundle.Effects, emit.AllowEffect(p))
	}
	for _, p := range behind {
		j.Differs(setupAllow, p.At, p.Rule, "the allow rule %s is left out, so you may be asked", p.Rule)
	}
}

// noWider reports whether OpenCode's reading of a rule stays within Claude Code's.
func noWider(r perm.Rule) bool {
	if r.Tool != "Bash" {
		return r.Pattern == "" && (strings.HasPrefix(r.Tool, "mcp__") || slices.Contains([]string{"WebFetch", "WebSearch"}, r.Tool))
	}
	prefix, open := r.Prefix()
	if r.Pattern == "" || strings.Contains(prefix, "*") {
		return false
	}
	// Claude Code does not let a rule about one program stand for what that runs in turn.
	grants := func(rest string) bool { return perm.Granted([]perm.Rule{r}, perm.Bash(prefix+rest)) }
	return !open || grants(" 5 other") && grants(` . -exec other {} \;`)
}

// hideOriginals keeps from the model what Claude Code keeps from it. OpenCode reads
// .claude/skills by itself, and knows neither disable-model-invocation nor the settings.
func (j *job) hideOriginals() {
	names := slices.Clone(j.Setup().SkillsOff)
	for _, s := range j.Plugin.Skills {
		if s.UserOnly && strings.Contains("/"+s.At.File, "/.claude/skills/") {
			names = append(append(names, s.Name), s.Aliases...)
		}
	}
	j.values.Originals = slice.Distinct(names)
}
