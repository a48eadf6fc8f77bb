package opencode

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/model"
)

var projectWide = convert.Loss{Rule: "project-permission", Severity: model.Warning,
	Why: "--permissions allows these for every agent and session here, not for this plugin alone.",
	Fix: "Convert with --permissions none to keep your own settings in charge."}

// projectPermissions adds what the user asked for with Target.Permissions.
func (j *job) projectPermissions() {
	var rules []rule
	switch j.target.Permissions {
	case Broad:
		for _, key := range permissionKeys {
			rules = append(rules, rule{key, "*"})
		}
	case FromCommands:
		for _, p := range j.Plugin.Commands {
			for _, r := range perm.ParseAll(p.AllowedTools) {
				switch translated, exact := j.translate(r); {
				case slices.ContainsFunc(translated, rule.isAboutAPath): // here it would start at the repository's top, not the project
					j.Differs(setupAllow, p.At, r.String(), "the allow rule %s is left out, so you may be asked", r)
				case exact:
					rules = append(rules, translated...)
				}
			}
		}
	}
	for i, r := range rules {
		key := []string{"permission", r.Permission}
		if r.Pattern != "*" {
			key = append(key, r.Pattern)
		}
		// OpenCode would expand {env:X} and {file:p} in a key too.
		if slices.Contains(rules[:i], r) || r.Pattern != "*" && slices.Contains(rules, rule{r.Permission, "*"}) || substitutes(r.Permission+r.Pattern) {
			continue
		}
		j.Bundle.Entries = append(j.Bundle.Entries, emit.Entry{File: configFile, Key: key, Value: jsontext.Line("allow")})
		j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "permission", Name: r.Permission, Detail: "allow " + r.Pattern})
		j.Report(projectWide, j.Plugin.At, strings.Join(key[1:], " "), "%s is allowed without asking", strings.Join(key[1:], " "))
	}
}
