package validate

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/model"
)

// StrictProfile is the profile that switches the house rules on.
const StrictProfile = "strict"

const off = "off"

// Profiles returns the names of the profiles.
func Profiles() []string { return []string{"default", StrictProfile} }

var severities = []string{string(model.Error), string(model.Warning), string(model.Note), off}

// severity returns what the config sets for a rule, or "".
func (r *run) severity(rule string) string {
	setting := r.Config.Severity[rule]
	if strings.Contains(rule, "/") {
		setting = cmp.Or(setting, r.Config.Severity[portability.Name])
	}
	if !slices.Contains(severities, setting) {
		return ""
	}
	return setting
}

func (r *run) enabled(rule *Rule) bool {
	return !rule.House || r.Config.Profile == StrictProfile || r.severity(rule.Name) != ""
}

// configDir returns the folder at which the config's paths start.
func (r *run) configDir() string {
	if r.ConfigFile == "" {
		return r.Dir
	}
	return filepath.Dir(r.ConfigFile)
}

// fromRoot returns the place of a file on disk, as findings name it.
func (r *run) fromRoot(file string) model.Pos {
	rel, _ := filepath.Rel(r.Root, file) // both are absolute
	return model.Pos{File: filepath.ToSlash(rel)}
}

func (r *run) ignores(file string) bool {
	rel, err := filepath.Rel(r.configDir(), filepath.Join(r.Root, file))
	return err == nil && slices.ContainsFunc(r.Config.Ignore, func(pattern string) bool {
		pattern, rel := path.Clean(pattern), filepath.ToSlash(rel)
		return doublestar.MatchUnvalidated(pattern, rel) || doublestar.MatchUnvalidated(pattern+"/**", rel)
	})
}

// configPos returns where a key or a string stands in the project's config, or
// else in the user's. The settings themselves do not know their lines.
func (r *run) configPos(word string) model.Pos {
	stands := regexp.MustCompile(`(?m)^[^#\n]*?(^|["'\s{,.])` + regexp.QuoteMeta(word) + `(["']|\s*=)`)
	for _, file := range []string{r.ConfigFile, r.UserFile} {
		text, _ := readWithin(filepath.Dir(file), filepath.Base(file))
		if m := stands.FindStringIndex(text); m != nil && word != "" {
			at := r.fromRoot(file)
			at.Line = 1 + strings.Count(text[:m[1]], "\n")
			return at
		}
	}
	return r.fromRoot(cmp.Or(r.ConfigFile, r.UserFile))
}

var configInvalid = Rule{
	Name: "config-invalid", Severity: model.Error,
	Doc: "ceconv.toml is not TOML, or its [validate] section has a value that means nothing. An unknown key is the error config-unknown-key.",
	Why: "The check that was meant does not happen.",
	Fix: "Correct the value; docs/validate.md lists the keys.",
	checkSource: func(p *pass) {
		cfg, at := p.Config, p.configPos
		if cfg.Profile != "" && !slices.Contains(Profiles(), cfg.Profile) {
			p.report(at(cfg.Profile), "there is no profile %q%s", cfg.Profile, nearest.Hint(cfg.Profile, Profiles()))
		}
		for _, rule := range slices.Sorted(maps.Keys(cfg.Severity)) {
			if !slices.Contains(p.ruleNames, rule) && !strings.Contains(rule, "/") {
				p.report(at(rule), "there is no rule %q%s", rule, nearest.Hint(rule, p.ruleNames))
			} else if !slices.Contains(severities, cfg.Severity[rule]) {
				p.report(at(rule), "the severity %q of %s is none of %s", cfg.Severity[rule], rule, strings.Join(severities, ", "))
			}
		}
		for _, pattern := range cfg.Ignore {
			if !doublestar.ValidatePattern(pattern) || path.IsAbs(pattern) {
				p.report(at(pattern), "%q under ignore is not a glob that starts at the folder of ceconv.toml", pattern)
			}
		}
		for _, pattern := range cfg.RemovedTools {
			if _, err := regexp.Compile(pattern); err != nil {
				p.report(at(pattern), "%q under removed-tools is not a regular expression: %v", pattern, err)
			}
		}
		for _, policy := range cfg.Agents {
			if policy.Name == "" || len(policy.Never) == 0 {
				p.report(at(policy.Name), "a [[validate.agent]] needs a name and a list under never")
			}
			for _, tool := range policy.Never {
				if !isTool(tool) || tool == "*" {
					p.report(at(tool), "%q under never is not a tool%s", tool, nearest.Hint(tool, toolNames()))
				}
			}
		}
		for i, a := range cfg.Assertions {
			if problem := assertionProblem(a); problem != "" {
				p.report(at(""), "[[validate.assert]] number %d, on %q, %s", i+1, a.File, problem)
			}
		}
	},
}

var removedTool = Rule{
	Name: "removed-tool", Severity: model.Error,
	Doc: "A body matches a pattern under removed-tools.",
	Why: "The project has removed that tool, so the model cannot call it.",
	Fix: "Rewrite the step for the tool that replaced it.",
	check: func(p *pass) {
		for _, expr := range p.removed {
			for _, t := range p.texts() {
				for _, m := range expr.FindAllStringIndex(t.Content, max(0, maxFindings+1-p.reported)) {
					at := t.At
					at.Line += strings.Count(t.Content[:m[0]], "\n")
					p.report(at, "%.80q matches the removed tool %s", t.Content[m[0]:m[1]], expr)
				}
			}
		}
	},
}

func covers(policy config.AgentPolicy, p *model.Plugin, a *model.Agent) bool {
	return slices.ContainsFunc([]string{a.Short, a.Name, p.Name + ":" + a.Name}, func(name string) bool {
		return doublestar.MatchUnvalidated(policy.Name, name)
	})
}

var agentPolicy = Rule{
	Name: "agent-policy", Severity: model.Error,
	Doc: "An agent has a tool that a [[validate.agent]] forbids, by listing it or by inheriting every tool. " +
		"A policy that covers no agent is a warning, or a note when only a part of the project is checked.",
	Why: "The project's policy is that this agent never has that tool.",
	Fix: "Give the agent a list of tools without it, or add it to disallowedTools.",
	check: func(p *pass) {
		for _, policy := range p.Config.Agents {
			for _, a := range p.Agents {
				if covers(policy, p.Plugin, a) {
					p.checkPolicy(a, policy.Never)
				}
			}
		}
	},
	checkSource: func(p *pass) {
		for _, policy := range p.Config.Agents {
			var names []string
			covered := false
			for _, plugin := range p.source.Plugins {
				names = append(names, agentNames(plugin)...)
				covered = covered || slices.ContainsFunc(plugin.Agents, func(a *model.Agent) bool { return covers(policy, plugin, a) })
			}
			if !covered && policy.Name != "" {
				f := p.report(p.configPos(policy.Name), "the policy for %q covers no agent%s", policy.Name, nearest.Hint(policy.Name, names))
				f.Severity, f.Why, f.Fix = model.Note, "A policy on a name that no agent has checks nothing.", "Correct the name, or remove the policy."
				if p.ConfigFile != "" && p.configDir() == p.Options.Dir {
					f.Severity = model.Warning
				}
			}
		}
	},
}

func (p *pass) checkPolicy(a *model.Agent, never []string) {
	if p.hasParserFinding(a.At.File, &headerLost) { // Claude Code sees none of its limits
		a = &model.Agent{Component: a.Component}
	}
	for _, tool := range never {
		if !grants(a, tool) {
			continue
		}
		if at := keyPos(a.Header, "tools", a.At); a.Tools == nil {
			p.report(at, "the agent %q inherits %s, which it must never have", a.Name, tool)
		} else {
			p.report(p.below(at, tool), "the agent %q has %s, which it must never have", a.Name, tool)
		}
	}
}

var portability = Rule{
	Name: "portability", Severity: model.Warning,
	Doc: "With --to, a conversion would lose something or change its meaning. Each finding is the converter's own, with its severity, and is named HOST/CAUSE.",
	Why: "The plugin does less in that host than in Claude Code.",
	Fix: "Follow the finding's own advice, or accept the loss and set its name to off.",
	check: func(p *pass) {
		for i, target := range p.Targets {
			for _, d := range target.Emit(p.Plugin, emit.Options{Names: p.names[i]}).Diagnostics {
				d.Rule = target.Name() + "/" + d.Rule
				p.findings = append(p.findings, &Finding{Diagnostic: d})
			}
		}
	},
}
