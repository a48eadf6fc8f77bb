package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/opencode/adapter"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

var (
	limitNarrowed = convert.Loss{Rule: "tool-limit-narrowed", Severity: model.Warning,
		Why: "OpenCode cannot draw the line in the same place, so the agent may do less than in Claude Code.",
		Fix: "Name the whole tool in the agent's tools, or leave it out."}
	noNesting = convert.Loss{Rule: "agent-delegation", Severity: model.Warning,
		Why: "OpenCode does not let a subagent do that by default.",
		Fix: "To let it, set subagent_depth above 1 in opencode.json, and allow task for this agent there."}
)

// anyServer denies the tools of all MCP servers. Each has an underscore, and asks
// with the pattern "*". The "?" matches that, and no path of external_directory.
var anyServer = rule{"*_*", "?"}

// editUntilStart denies edit until the shim, which can tell Write from Edit, takes
// it out. Under the plain key it would replace a rule of the user's for the agent.
const editUntilStart = "edit*"

// permission writes an agent's limits as denials only. An agent's rules outrank
// the user's, so any "allow" here would lift a denial of theirs. What the agent
// may use only in part is denied too, and the shim opens it at start-up as far
// as the user's own rules do.
func (j *job) permission(a *model.Agent, name string) *convert.Map {
	tools := perm.NewTools(a.Tools, a.DisallowedTools)
	l := limit{Agent: name}
	disallowed := j.denials(a)
	switch writes, edits := tools.Has("Write"), tools.Has("Edit"); {
	case !writes && !edits:
		disallowed = append(disallowed, rule{"edit", "*"})
	case !writes:
		l.Without = "write"
	case !edits:
		l.Without = "edit"
	}

	var denied, open []rule
	if a.Tools != nil {
		granted := j.grants(a, tools, &l)
		denied = append(denied, anyServer)
		for _, key := range permissionKeys {
			if !slices.Contains(granted, rule{key, "*"}) {
				denied = append(denied, rule{key, "*"})
			}
		}
		open = slices.DeleteFunc(granted, func(r rule) bool { return r.isOwn() && !slices.Contains(denied, rule{r.Permission, "*"}) })
	}
	denied = append(denied, disallowed...)
	if len(open) > 0 { // a server may be granted, and one of its tools disallowed
		j.values.Grants = append(j.values.Grants, grant{Agent: name, Allow: open, Deny: slices.DeleteFunc(disallowed, rule.isOwn)})
	}
	if l.Without != "" || l.Others != nil {
		j.values.Limits = append(j.values.Limits, l)
	}
	if l.Without != "" && !slices.Contains(denied, rule{"edit", "*"}) {
		denied = append(denied, rule{editUntilStart, "*"})
	}
	return j.denialMap(denied, open)
}

func (j *job) denialMap(denied, open []rule) *convert.Map {
	out := new(convert.Map)
	for i, r := range denied {
		switch {
		case slices.ContainsFunc(denied[:i], r.samePermission): // a repeated key would cost the whole header
		case r.Pattern != "*":
			out.Nest(r.Permission, new(convert.Map).Word(r.Pattern, "deny"))
		case r.Permission == editUntilStart || slices.ContainsFunc(open, r.samePermission):
			out.Word(r.Permission, "deny").Comment("opened in part at start-up: see " + valuesPath(j.Plugin.Name))
		default:
			out.Word(r.Permission, "deny")
		}
	}
	return out
}

// grants returns what an agent's tools list lets it use, and fills in l.Others.
func (j *job) grants(a *model.Agent, tools perm.Tools, l *limit) []rule {
	at, label := convert.At(&a.Component, "tools"), convert.Label(&a.Component)
	l.Others = []otherTool{}
	var granted []rule
	for _, r := range tools.Listed {
		rules, exact := j.translate(r)
		switch {
		case !tools.Has(r.Tool):
			continue
		case r.Tool == "NotebookEdit" && tools.Has("Edit"): // edit covers notebooks
		case !exact:
			j.Report(limitNarrowed, at, label+" ("+r.String()+")", "agent %q does not get %s", label, r)
		case len(rules) > 0 && rules[0].Permission == "task" && !j.target.Primary:
			j.Report(noNesting, at, label, "agent %q cannot start other agents with %s", label, r)
		}
		if r.Pattern == "" && (r.Tool == "Read" || r.Tool == "Glob") {
			rules = append(rules, rule{"list", "*"})
		}
		for _, one := range rules {
			if !slices.Contains(granted, one) {
				granted = append(granted, one)
			}
		}
		switch t, ok := j.serverTool(r.Tool); {
		case ok:
			l.Others = append(l.Others, t)
		case r.Tool == "ListMcpResourcesTool":
			l.Others = append(l.Others, otherTool{Tool: "list_mcp_resource*"})
		case r.Tool == "ReadMcpResourceTool":
			l.Others = append(l.Others, otherTool{Tool: "read_mcp_resource"})
		}
	}
	return granted
}

// denials returns what an agent's disallowedTools list takes away, but for Write
// and Edit. Claude Code takes the whole tool, whatever pattern follows its name.
func (j *job) denials(a *model.Agent) []rule {
	var denied []rule
	for _, r := range perm.ParseAll(a.DisallowedTools) {
		server, tool, isMCP := toolset.SplitMCP(r.Tool)
		rules, exact := j.translate(perm.Rule{Tool: r.Tool})
		switch {
		case r.Tool == "Write" || r.Tool == "Edit":
		case server == "*" && isMCP:
			denied = append(denied, anyServer)
		case exact:
			denied = append(denied, rules...)
		case isMCP: // of a plugin that may be installed later, with either name for its server
			rest := strings.TrimPrefix(server, "plugin_")
			for i, c := range rest {
				if c == '_' {
					for _, name := range []string{rest[i+1:], rest[:i] + "-" + rest[i+1:]} {
						denied = append(denied, rule{convert.Valid(adapter.MCPTool(name, cmp.Or(tool, "*"))), "*"})
					}
				}
			}
		}
	}
	return denied
}
