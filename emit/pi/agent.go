package pi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/pi/adapter"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// An agent is how the extension starts a child Pi.
type agent struct {
	Name        string `json:"name"`
	Claude      string `json:"claude"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Model       string `json:"model,omitempty"`
	Effort      string `json:"effort,omitempty"`
	MaxTurns    int    `json:"maxTurns,omitempty"`

	// Tools, unless it is nil, are all that it is offered, but for those in Without.
	Tools   []string `json:"tools,omitzero"`
	Without []string `json:"without,omitempty"`

	// Checked is set if Pi cannot draw the line by a tool's name, so that the
	// runtime must see every call.
	Checked bool `json:"checked,omitempty"`

	// NoSkills is set if it lacks the Skill tool, so that a skill's file is to it like any other.
	NoSkills bool `json:"noSkills,omitempty"`
}

func (j *job) agent(a *model.Agent) {
	item, ok := j.Item(a.Ref(), model.KindAgent)
	if !ok {
		return
	}
	out := agent{Name: item.Name, Claude: convert.Valid(j.ClaudeName(item)), Description: j.Description(&a.Component), Path: item.Path,
		Model: j.ProviderModel(&a.Component, modelMalformed), MaxTurns: max(a.MaxTurns, 0)}
	carried := []string{"maxTurns"}
	if slices.Contains([]string{"low", "medium", "high", "xhigh", "max"}, a.Effort) {
		out.Effort, carried = a.Effort, append(carried, "effort")
	}
	if a.Tools != nil || len(a.DisallowedTools) > 0 {
		j.limit(a, &out)
		j.data.Limits = append(j.data.Limits, hookdata.Limit{Agent: item.Name, Tools: a.Tools, Disallowed: a.DisallowedTools})
	}
	j.ReportAgent(a, carried...)
	j.Write(item.Path, j.AgentBody(a, convert.View{Filled: func() {}}))
	j.data.Agents = append(j.data.Agents, out)
}

var modelMalformed = convert.Loss{Rule: "model", Severity: model.Warning,
	Why: "Pi needs a model's provider as well as its name.",
	Fix: "Pass --model ALIAS=PROVIDER/ID, with a name that `pi --list-models` lists."}

// limit puts an agent's two lists of tools in Pi's terms.
func (j *job) limit(a *model.Agent, out *agent) {
	tools := perm.NewTools(a.Tools, a.DisallowedTools)
	if out.NoSkills = !tools.Has("Skill"); !tools.All {
		out.Tools = []string{}
	}
	for _, r := range tools.Listed {
		names, _ := j.toolsNamed(r.Tool)
		if label := convert.Label(&a.Component); tools.Has(r.Tool) && names == nil && lacks(r.Tool, tools) {
			j.Differs(agentTool, convert.At(&a.Component, "tools"), label+" ("+r.Tool+")", "agent %q does not get %s", label, r.Tool)
		} else if tools.Has(r.Tool) {
			out.Tools, out.Checked = append(out.Tools, names...), out.Checked || r.Pattern != "" && r.Pattern != "*" && (names != nil || r.Tool == "Skill")
		}
	}
	for _, r := range perm.ParseAll(a.DisallowedTools) { // Claude Code takes the whole tool, whatever pattern follows its name
		names, known := j.toolsNamed(r.Tool)
		out.Without, out.Checked = append(out.Without, names...), out.Checked || !known || slices.ContainsFunc(names, mayBeCutOff)
	}
	slices.Sort(out.Tools)
	slices.Sort(out.Without)
	out.Tools, out.Without = slices.Compact(out.Tools), slices.Compact(out.Without)
}

// mayBeCutOff reports whether a name or a pattern goes by a part that Pi drops from a long name.
func mayBeCutOff(name string) bool {
	name = strings.TrimSuffix(name, "*")
	return len(name) > adapter.KeptName || strings.Contains(name, "*")
}

// lacks reports whether an agent is worse off for having nothing in a tool's place.
func lacks(tool string, tools perm.Tools) bool {
	row, known := toolset.Lookup(tool)
	switch tool {
	case "Skill":
		return !tools.Has("Read")
	case "NotebookEdit":
		return !tools.Has("Edit")
	}
	return strings.HasPrefix(tool, "mcp__") || known && !row.Retired && tool != "TodoWrite"
}

// toolsNamed returns Pi's tools, or patterns for them, that stand for one of Claude
// Code's. It reports false for a server of a plugin that may be installed later.
func (j *job) toolsNamed(claude string) (names []string, known bool) {
	if server, tool, ok := toolset.SplitMCP(claude); ok {
		if server == "*" {
			return []string{"mcp__*"}, true
		} else if name, ok := j.ServerName(server); ok {
			tool = convert.Valid(strings.ReplaceAll(cmp.Or(tool, "*"), ",", "_"))
			if names = []string{adapter.MCPTool(name, tool)}; !strings.Contains(tool, "*") {
				names = append(names, adapter.HashedTool(name, tool))
			}
			return names, true
		}
		return nil, false
	}
	switch claude {
	case "ListMcpResourcesTool":
		return []string{"list_mcp_resources", "list_mcp_resource_templates"}, true
	case "ReadMcpResourceTool":
		return []string{"read_mcp_resource"}, true
	case "Task":
		claude = "Agent"
	}
	for _, t := range (adapter.Adapter{}).Dialect().Tools {
		if t.Claude == claude && claude != "Skill" { // the model reads a skill's file
			names = append(names, t.Name)
		}
	}
	return names, true
}
