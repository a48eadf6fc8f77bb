package opencode

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/opencode/internal/vocab"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

var (
	limitNarrowed = convert.Loss{Rule: "tool-limit-narrowed", Severity: model.Warning,
		Why: "OpenCode cannot draw the line in the same place, so the agent may do less than in Claude Code.",
		Fix: "Name the whole tool in the agent's tools, or leave it out."}
	editShared = convert.Loss{Rule: "edit-and-write", Severity: model.Warning,
		Why: "One permission covers both Write and Edit in OpenCode. Either can change any file, so the agent has both.",
		Fix: "List both tools or neither."}
	noNesting = convert.Loss{Rule: "agent-delegation", Severity: model.Warning,
		Why: "A subagent in OpenCode cannot start others unless your own config lets it.",
		Fix: "Set subagent_depth above 1 in opencode.json, and allow task for this agent there."}
	projectWide = convert.Loss{Rule: "project-permission", Severity: model.Warning,
		Why: "--permissions allows these for every agent and session here, not for this plugin alone.",
		Fix: "Convert with --permissions none to keep your own settings in charge."}
)

// permissionKeys are OpenCode's permissions that stand for tools.
var permissionKeys = []string{"read", "glob", "grep", "list", "edit", "bash", "task", "skill", "lsp",
	"webfetch", "websearch", "todowrite", "question"}

// A rule is one pattern of one permission.
type rule struct {
	Permission string `json:"permission"`
	Pattern    string `json:"pattern"`
}

// permission writes an agent's limits as denials only. An agent's rules outrank
// the user's, so any "allow" here would lift a denial of theirs. What the agent
// may use only in part is denied too, and the shim opens it at start-up as far
// as the user's own rules do.
func (j *job) permission(a *model.Agent, name string) *convert.Map {
	disallowed := j.denials(a)
	denied := slices.Clone(disallowed)
	var granted []rule
	if a.Tools != nil {
		granted = j.grants(a)
		for _, key := range permissionKeys {
			if !slices.Contains(granted, rule{key, "*"}) {
				denied = append(denied, rule{key, "*"})
			}
		}
	}
	open := slices.DeleteFunc(slices.Compact(granted), func(r rule) bool {
		return r.Pattern == "*" && slices.Contains(permissionKeys, r.Permission) || slices.Contains(disallowed, rule{r.Permission, "*"})
	})
	if len(open) > 0 {
		j.values.Grants = append(j.values.Grants, grant{Agent: name, Allow: open, Deny: disallowed})
	}

	out := new(convert.Map)
	if a.Tools != nil {
		// Every MCP tool has an underscore, and asks with the pattern "*". The "?"
		// matches that, and no path of external_directory.
		out.Nest("*_*", new(convert.Map).Word("?", "deny"))
	}
	var done []string
	for _, r := range denied {
		if slices.Contains(done, r.Permission) {
			continue
		}
		done = append(done, r.Permission)
		if !slices.Contains(denied, rule{r.Permission, "*"}) {
			out.Nest(r.Permission, patternDenials(denied, r.Permission))
			continue
		}
		out.Word(r.Permission, "deny")
		if slices.ContainsFunc(open, func(o rule) bool { return o.Permission == r.Permission }) {
			out.Comment("opened in part at start-up: see " + j.valuesPath())
		}
	}
	return out
}

func patternDenials(denied []rule, permission string) *convert.Map {
	patterns := new(convert.Map)
	for i, r := range denied {
		if r.Permission == permission && !slices.Contains(denied[:i], r) {
			patterns.Word(r.Pattern, "deny")
		}
	}
	return patterns
}

// grants returns what an agent's tools list lets it use.
func (j *job) grants(a *model.Agent) []rule {
	at, label := convert.At(&a.Component, "tools"), convert.Label(&a.Component)
	var granted []rule
	for _, r := range perm.ParseAll(a.Tools) {
		rules, exact := j.translate(r)
		switch {
		case r.Tool == "NotebookEdit" && slices.Contains(a.Tools, "Edit"): // edit covers notebooks
		case !exact:
			j.Report(limitNarrowed, at, label+" ("+r.String()+")", "agent %q does not get %s", label, r)
		case len(rules) > 0 && rules[0].Permission == "task" && !j.target.Primary:
			j.Report(noNesting, at, label, "agent %q lists %s", label, r)
			fallthrough
		default:
			granted = append(granted, rules...)
		}
		if r.Pattern == "" && (r.Tool == "Read" || r.Tool == "Glob") {
			granted = append(granted, rule{"list", "*"})
		}
	}
	if slices.Contains(a.Tools, "Edit") != slices.Contains(a.Tools, "Write") {
		j.Report(editShared, at, label, "agent %q lists only one of Write and Edit", label)
	}
	return granted
}

// denials returns what an agent's disallowedTools list takes away.
func (j *job) denials(a *model.Agent) []rule {
	at, label := convert.At(&a.Component, "disallowedTools"), convert.Label(&a.Component)
	var denied []rule
	for _, r := range perm.ParseAll(a.DisallowedTools) {
		rules, exact := j.translate(r)
		denied = append(denied, rules...)
		if !exact && len(rules) > 0 {
			j.Report(limitNarrowed, at, label+" ("+r.String()+")", "agent %q loses more than %s", label, r)
		}
	}
	if slices.Contains(a.DisallowedTools, "Edit") != slices.Contains(a.DisallowedTools, "Write") {
		j.Report(limitNarrowed, at, label+" (Write and Edit)", "agent %q loses both Write and Edit, which share one permission", label)
	}
	return denied
}

// translate returns OpenCode's rules for one of Claude Code's. If they are not
// exact they cover more, which is safe only in a denial.
func (j *job) translate(r perm.Rule) (rules []rule, exact bool) {
	if server, tool, ok := toolset.SplitMCP(r.Tool); ok {
		name, ok := j.ServerName(server)
		if tool == "" {
			tool = "*"
		}
		switch {
		case server == "*":
			return []rule{{"*_*", "?"}}, false
		case !ok:
			return nil, false
		}
		return []rule{{convert.Valid(vocab.MCPTool(name, tool)), "*"}}, true
	}
	permission := vocab.Permission(r.Tool)
	if permission == "" {
		tool, _ := toolset.Lookup(r.Tool)
		return nil, vocab.Tool(r.Tool) == "" || tool.Retired
	}
	patterns, exact := j.patterns(r, permission)
	for _, pattern := range patterns {
		rules = append(rules, rule{permission, convert.Valid(pattern)})
	}
	return rules, exact
}

func (j *job) patterns(r perm.Rule, permission string) (patterns []string, exact bool) {
	if r.Pattern == "" || r.Pattern == "*" {
		return []string{"*"}, true
	}
	switch permission {
	case "bash":
		if prefix, ok := r.Prefix(); ok {
			return []string{prefix + " *"}, !strings.Contains(prefix, "?")
		}
		return []string{r.Pattern}, !strings.Contains(r.Pattern, "?")
	case "read", "edit":
		return pathPatterns(r.Pattern)
	case "task", "skill":
		find := j.AgentName
		if permission == "skill" {
			find = j.SkillName
		}
		for written := range strings.SplitSeq(r.Pattern, ",") {
			written = strings.TrimSpace(written)
			if name, ok := find(written); ok {
				written = name
			}
			patterns = append(patterns, written)
		}
		return patterns, true
	}
	return []string{"*"}, false
}

// pathPatterns converts a gitignore-style pattern. In OpenCode a star also
// matches slashes, and a path starts at the repository's root.
func pathPatterns(pattern string) (patterns []string, exact bool) {
	for _, outside := range []string{"//", "~/"} {
		if rest, ok := strings.CutPrefix(pattern, outside); ok {
			return []string{"*" + strings.ReplaceAll(rest, "**", "*")}, false
		}
	}
	anywhere := !strings.Contains(pattern, "/") || strings.HasPrefix(pattern, "**/")
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/"), "/")
	literal := strings.ReplaceAll(strings.ReplaceAll(rest, "**/*", ""), "**", "")
	if anywhere {
		literal = strings.TrimPrefix(literal, "*")
	}
	rest = strings.NewReplacer("**/*", "*", "**/", "*", "**", "*").Replace(rest)
	if strings.ContainsAny(rest, "[{") {
		return []string{"*"}, false
	}
	patterns = []string{rest}
	if anywhere && !strings.HasPrefix(rest, "*") {
		patterns = append(patterns, "*/"+rest)
	}
	return patterns, !strings.ContainsAny(literal, "*?")
}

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
				if translated, exact := j.translate(r); exact {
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
