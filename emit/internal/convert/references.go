package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// AgentName returns the host's name for an agent as a plugin writes it: one of
// its own, one of Claude Code's, or one of another plugin in the destination.
func (j *Job) AgentName(written string) (string, bool) {
	own := strings.TrimPrefix(written, j.Plugin.Name+":")
	for _, a := range j.Plugin.Agents {
		if a.Name == own || a.Short == own {
			item, ok := j.Item(a.Ref(), model.KindAgent)
			return item.Name, ok
		}
	}
	if name, ok := toolset.Agent(written); ok {
		return j.Dialect.Agent(name), true
	}
	item, ok := j.peer(written, model.KindAgent)
	return item.Name, ok
}

// SkillName returns the host's name for a skill or command as a plugin writes it.
func (j *Job) SkillName(written string) (string, bool) {
	if p := j.findPrompt(written); p != nil {
		item, ok := j.promptItem(p.Ref(), model.KindSkill)
		return item.Name, ok
	}
	item, ok := j.peer(written, model.KindSkill)
	return item.Name, ok
}

func (j *Job) findPrompt(written string) *model.Prompt {
	own := strings.TrimPrefix(written, j.Plugin.Name+":")
	for _, p := range j.Prompts() {
		if p.Name == own || slices.Contains(p.Aliases, own) {
			return p
		}
	}
	return nil
}

// promptItem returns what a command or skill became, as that kind if possible.
func (j *Job) promptItem(source model.Ref, kind model.Kind) (emit.Item, bool) {
	for _, k := range []model.Kind{kind, model.KindSkill, model.KindCommand} {
		if item, ok := j.Item(source, k); ok {
			return item, true
		}
	}
	return emit.Item{}, false
}

// peer finds "plugin:name" among the other plugins in the destination.
func (j *Job) peer(written string, kind model.Kind) (found emit.Item, ok bool) {
	plugin, name, _ := strings.Cut(written, ":")
	name = strings.TrimPrefix(name, ":")
	if plugin == j.Plugin.Name {
		return found, false
	}
	for _, item := range j.Options.Names.Of(plugin) {
		source := item.Source.Name
		isAgent := kind == model.KindAgent && item.Kind == kind && (source == name || strings.HasSuffix(source, ":"+name))
		if (isAgent || isPrompt(kind) && isPrompt(item.Kind) && source == name) && (!ok || item.Kind == kind) {
			found, ok = item, true
		}
	}
	return found, ok
}

func (r *rendering) agent(s model.Span) string {
	item, ok := r.Item(s.Target, model.KindAgent)
	name := item.Name
	if !ok {
		if name, ok = r.AgentName(s.Name); !ok {
			return r.unknown(s, "agent", s.Name)
		}
	}
	if !s.Aside && !r.side && r.Dialect.AgentNote != "" {
		r.note(r.Dialect.AgentNote)
	}
	before := r.Text.Content[:s.Start]
	switch {
	case s.Kind == model.SpanCall:
		call := r.Dialect.Call
		if lead := strings.TrimRight(before, " \t"); strings.HasSuffix(lead, " the") {
			call = ""
		}
		if strings.HasPrefix(r.Text.Content[s.End:], "(") {
			return call + quoted(before, name) + " agent "
		}
		return call + quoted(before, name) + " agent"
	case r.Text.Content[s.Start] != '@':
		return name
	case strings.HasSuffix(before, "`"), strings.HasPrefix(r.Text.Content[s.End:], " agent"):
		return quoted(before, name)
	case strings.HasSuffix(strings.ToLower(before[max(0, len(before)-4):]), "the "):
		return quoted(before, name) + " agent"
	}
	return "the " + quoted(before, name) + " agent"
}

// quoted sets a name in backticks, unless it already stands inside some.
func quoted(before, name string) string {
	before = before[max(0, len(before)-500):]
	if strings.Count(before[strings.LastIndexByte(before, '\n')+1:], "`")%2 == 1 {
		return name
	}
	return Code(name)
}

func (r *rendering) prompt(s model.Span) string {
	find := func(kind model.Kind) (emit.Item, bool) {
		if s.Target != (model.Ref{}) {
			return r.promptItem(s.Target, kind)
		}
		return r.peer(s.Name, kind)
	}
	skill, ok := find(model.KindSkill)
	if !ok {
		if s.Kind == model.SpanSlash {
			return r.unknown(s, "command", "/"+s.Name)
		}
		return r.unknown(s, "skill", s.Name)
	}
	text := skill.Name
	if s.Kind == model.SpanSlash {
		command, _ := find(model.KindCommand)
		text = r.Dialect.Sigil + command.Name
	}
	if s.Aside || r.Prompt != nil && s.Target == r.Prompt.Ref() {
		return text
	}
	// The model can start no command, and only some hosts let it load a skill.
	switch {
	case skill.UserOnly:
		r.report(userOnlyTarget, s, r.owner()+" → "+skill.Source.Name, "%q tells the model to start %q, which only the user can start", r.owner(), skill.Source.Name)
		r.note("Where this text has you use " + Code(text) + " yourself, read " + Code(r.static(skill.Path)) + " and follow it.")
	case !r.Dialect.SkillsLoad:
		r.note("To use " + Code(text) + " yourself, read " + Code(r.static(skill.Path)) + " and follow it.")
	case s.Kind == model.SpanSlash:
		r.note("To run " + Code(text) + " yourself, load the skill " + Code(skill.Name) + " and follow it.")
	}
	return text
}

func (r *rendering) tool(s model.Span) string {
	if s.Name == "subagent_type" {
		return r.Dialect.AgentKey
	}
	if server, tool, ok := toolset.SplitMCP(s.Name); ok {
		name, ok := r.ServerName(server)
		if !ok {
			return r.unknown(s, "MCP server", "mcp__"+server)
		}
		if !strings.Contains(s.Name[len("mcp__"):], "__") {
			tool = "*"
		}
		return r.Dialect.MCPTool(name, tool)
	}
	row, _ := toolset.Lookup(s.Name)
	name := r.Dialect.Tool(s.Name)
	switch {
	case s.Aside:
	case name == "" && row.Instead == "":
		r.report(unknownTool, s, s.Name, "%q uses the tool %s", r.owner(), s.Name)
	case name == "":
		r.report(toolReplaced, s, s.Name, "%q uses the tool %s", r.owner(), s.Name)
		r.note("There is no " + s.Name + " tool here: " + row.Instead + ".")
	case s.Name == "AskUserQuestion" && !r.side: // hosts offer it only with a user at hand
		r.note("If you have no " + Code(name) + " tool, ask in plain text and wait for the answer.")
	case (s.Name == "Agent" || s.Name == "Task") && !r.side && r.Dialect.AgentNote != "":
		r.note(r.Dialect.AgentNote)
	}
	if name == "" {
		return s.Name
	}
	// Set off, "question" and "task" read as a tool's name and not as words.
	if rest := r.Text.Content[s.End:]; strings.HasPrefix(rest, " tool") || strings.HasPrefix(rest, "(") {
		return name
	}
	return quoted(r.Text.Content[:s.Start], name)
}

func (r *rendering) unknown(s model.Span, kind, name string) string {
	if !s.Aside {
		r.report(unknownTarget, s, name, "%q refers to the %s %s", r.owner(), kind, name)
	}
	return r.written(s)
}
