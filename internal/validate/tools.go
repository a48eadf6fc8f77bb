package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A listed is one item of a tool list in a header.
type listed struct {
	owner *model.Component
	field model.Field
	text  string // such as "Bash(git *)"
	tool  string // such as "Bash"
}

// listedTools returns the items of every tool list that has an effect.
func (p *pass) listedTools() []listed {
	var all []listed
	for _, c := range p.components() {
		keys := []string{"allowed-tools", "disallowed-tools"}
		if c.Kind == model.KindAgent {
			keys = []string{"tools", "disallowedTools"}
		}
		for _, key := range keys {
			field, _ := c.Header.Get(key)
			list := header.List(field.Value)
			if len(list) > maxRepeats {
				p.unchecked(field.At, "tools of a list")
			}
			for _, text := range list[:min(len(list), maxRepeats)] {
				all = append(all, listed{c, field, text, toolOf(text)})
			}
		}
	}
	return all
}

func toolOf(rule string) string {
	tool, _, _ := strings.Cut(rule, "(")
	return tool
}

var toolNames = sync.OnceValue(func() []string {
	var names []string
	for _, t := range toolset.All {
		if !t.Retired {
			names = append(names, t.Name)
		}
	}
	// These are offered only on Windows, or with an MCP server.
	return append(names, "PowerShell", "ListMcpResourcesTool", "ReadMcpResourceTool")
})

func isTool(name string) bool {
	return name == "*" || strings.HasPrefix(name, "mcp__") || slices.Contains(toolNames(), name)
}

var toolUnknown = Rule{
	Name: "tool-unknown", Severity: model.Warning,
	Doc: "A tool list names a tool that Claude Code does not have, or no longer has. It is an error if that leaves an agent with none.",
	Why: "Names are case-sensitive, and one that is unknown is dropped. An agent with no known tool refuses to start.",
	Fix: "Correct the name, or remove it.",
	check: func(p *pass) {
		all, armed := p.listedTools(), map[*model.Component]bool{}
		for _, l := range all {
			armed[l.owner] = armed[l.owner] || l.field.Key == "tools" && isTool(l.tool)
		}
		for _, l := range all {
			if _, err := perm.Parse(l.text); err != nil || isTool(l.tool) {
				continue
			}
			what, why := "is not a tool"+nearest.Hint(l.tool, toolNames()), p.rule.Why
			if _, retired := toolset.Lookup(l.tool); retired {
				if strings.HasPrefix(l.field.Key, "disallowed") {
					continue // a harmless precaution
				}
				what, why = "is no longer a tool", "Claude Code has retired it, so the name grants nothing."
			}
			f := p.report(p.below(l.field.At, l.tool), "%q in %s %s", l.tool, l.field.Key, what)
			if f.Why = why; l.field.Key == "tools" && !armed[l.owner] {
				f.Severity = model.Error
			}
		}
	},
}

var toolRule = Rule{
	Name: "tool-rule", Severity: model.Error,
	Doc: "A permission rule has unbalanced parentheses, or several patterns in one pair of them.",
	Why: "The rule matches none of the calls that it was written for.",
	Fix: "Write one Tool(pattern) for each pattern, as in Bash(git add:*), Bash(git diff:*).",
	check: func(p *pass) {
		for _, l := range p.listedTools() {
			rule, err := perm.Parse(l.text)
			switch {
			case err != nil, strings.Count(l.text, "(") > strings.Count(l.text, ")") && strings.Contains(l.text, ","):
				p.report(p.below(l.field.At, l.text), "%q is not of the form Tool or Tool(pattern)", l.text)
			case rule.Tool == "Bash" && strings.Contains(rule.Pattern, "*,"):
				p.report(p.below(l.field.At, l.text), "%q has several patterns in one rule", l.text)
			}
		}
	},
}

// grants reports whether an agent can use tool, at least in part.
func grants(a *model.Agent, tool string) bool {
	names := func(rule string) bool {
		name := toolOf(rule)
		return sameTool(name, tool) || strings.HasPrefix(name, "mcp__") && strings.HasPrefix(tool, strings.TrimSuffix(strings.TrimSuffix(name, "*"), "__")+"__")
	}
	denied := slices.ContainsFunc(perm.ParseAll(a.DisallowedTools), func(r perm.Rule) bool { return r.Pattern == "" && names(r.Tool) })
	part := func(rule string) bool { return strings.HasPrefix(rule, strings.TrimSuffix(tool, "__*")+"__") }
	return !denied && (a.Tools == nil || slices.ContainsFunc(a.Tools, names) || slices.ContainsFunc(a.Tools, part))
}

func sameTool(a, b string) bool {
	return a == b || (a == "Task" || a == "Agent") && (b == "Task" || b == "Agent")
}

// readOnlyClaim matches an agent's claim about itself, and not "a read-only replica".
var readOnlyClaim = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[.;] |\()(an? |strictly )?read[- ]only\b|\b(is|are) (an? |strictly )?read[- ]only( \w+)?[.,;:]|` +
		`\bread[- ]only (agent|review|audit|analy)|` +
		`\b(never|does not|doesn't|without) (modif|edit|chang|writ)\w* (any |the )?(files?|code|anything)([.,;]|$)`)
})

var readOnlyAgent = Rule{
	Name: "agent-read-only", Severity: model.Warning,
	Doc: "An agent's description says that it only reads, but it has Edit or Write.",
	Why: "Only the tool list restricts an agent, and with no list it has every tool.",
	Fix: "List only the tools that it needs, such as tools: Read, Grep, Glob.",
	check: func(p *pass) {
		for _, a := range p.Agents {
			writers := slices.DeleteFunc([]string{"Edit", "Write"}, func(tool string) bool { return !grants(a, tool) })
			summary, _, _ := strings.Cut(a.Description, "<example")
			if a.Tools != nil && slices.Equal(writers, []string{"Write"}) && containsAny(strings.ToLower(a.Body.Content), "report to", "write the report", "write your", "findings to") {
				continue // it is given Write for its report
			}
			if len(writers) > 0 && mayClaimReadOnly(summary) && readOnlyClaim().MatchString(summary) {
				at := keyPos(a.Header, "tools", keyPos(a.Header, "description", a.At))
				p.report(at, "the agent %q is described as read-only, but has %s", a.Name, strings.Join(writers, " and "))
			}
		}
	},
}

// mayClaimReadOnly spares most descriptions the slower expression.
func mayClaimReadOnly(s string) bool {
	return containsAny(strings.ToLower(s), "only", "never", "does", "without")
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

var modelUnknown = Rule{
	Name: "model-unknown", Severity: model.Warning,
	Doc: "A model is neither an alias nor a Claude model's ID. It is an error if it is close to an alias.",
	Why: "The text goes to the API as written, and the request fails unless a gateway knows it.",
	Fix: "Use inherit, haiku, sonnet, opus or fable, or a full model ID.",
	check: func(p *pass) {
		aliases := []string{"inherit", "haiku", "sonnet", "opus", "fable", "opusplan", "default", "best"}
		for _, c := range p.components() {
			name := strings.TrimSuffix(strings.ToLower(c.Model), "[1m]")
			isID := strings.Contains(name, "claude-") && strings.ContainsAny(name, "0123456789") || strings.HasPrefix(name, "arn:")
			if name == "" || isID || slices.Contains(aliases, name) {
				continue
			}
			hint := nearest.Hint(name, aliases)
			f := p.report(keyPos(c.Header, "model", c.At), "the model %q is unknown%s", c.Model, hint)
			if hint != "" {
				f.Severity = model.Error
			}
		}
	},
}

var mcpToolMissing = Rule{
	Name: "mcp-tool-missing", Severity: model.Error,
	Doc: "A body, tool list or matcher names a tool of one of the plugin's own MCP servers, and the plugin has no such server. " +
		"It is a warning if the server is there but the name lacks the plugin's prefix, and a note for a server that the user must bring.",
	Why: "A plugin's tools are named mcp__plugin_PLUGIN_SERVER__TOOL, and exist only while it ships that server.",
	Fix: "Ship the server, correct the name, or remove the reference.",
	check: func(p *pass) {
		for _, l := range p.listedTools() {
			if strings.HasPrefix(l.tool, "mcp__") {
				p.checkMCPTool(l.tool, p.below(l.field.At, l.tool), false, map[string]bool{})
			}
		}
		for _, h := range p.hooks() {
			for name := range strings.FieldsFuncSeq(h.Matcher, func(r rune) bool { return strings.ContainsRune("|, ()^$", r) }) {
				if server, _, _ := toolset.SplitMCP(name); !strings.ContainsAny(server, `.*+[\`) {
					p.checkMCPTool(name, keyPos(h.Group, "matcher", h.At), false, nil)
				}
			}
		}
		for _, t := range p.texts() {
			noted := map[string]bool{}
			for s := range spans(t, model.SpanTool) {
				if strings.HasPrefix(s.Name, "mcp__") && !isNegated(sentence(t, s.Start)) && !isOptional(t, s.Start) {
					p.checkMCPTool(s.Name, spanPos(t, s), s.Aside, noted)
				}
			}
		}
	},
}

// checkMCPTool gives one note for each foreign server that is not yet in noted, if that is not nil.
func (p *pass) checkMCPTool(name string, at model.Pos, aside bool, noted map[string]bool) {
	server, _, ok := toolset.SplitMCP(name)
	if !ok || p.Loose || strings.Contains(server, "*") {
		return
	}
	var own []string
	for _, s := range p.MCPServers {
		full := toolset.Server(p.Name, s.Name)
		if server == full {
			return
		}
		if server == toolset.Word(s.Name) {
			p.report(at, "the plugin's server %q has tools named mcp__%s__..., not mcp__%s__...", s.Name, full, server).Severity = model.Warning
			return
		}
		own = append(own, s.Name)
	}
	if short, ours := strings.CutPrefix(server, toolset.Server(p.Name, "")); ours {
		// A bundle names its servers itself.
		if !slices.ContainsFunc(p.Extras, func(e model.Extra) bool { return e.Kind == "MCP bundle" }) {
			p.report(at, "this tool needs the server %q, which the plugin %q does not ship%s", short, p.Name, nearest.Hint(short, own))
		}
	} else if !aside && noted != nil && !noted[server] {
		noted[server] = true
		p.report(at, "this tool needs the server %q, which the user must set up", server).Severity = model.Note
	}
}

var inlinePermission = Rule{
	Name: "inline-permission", Severity: model.Warning,
	Doc: "An inline command does more than read, and allowed-tools does not grant it.",
	Why: "Claude Code cannot ask at that point: unless the user's own settings allow the command, the whole invocation is aborted.",
	Fix: "Grant it in allowed-tools, as in Bash(npm test:*), or put a space between the ! and the backtick if it is not meant to run.",
	check: func(p *pass) {
		for _, c := range p.prompts() {
			rules, n := perm.ParseAll(c.AllowedTools), 0
			for s := range spans(&c.Body, model.SpanInline) {
				if n++; n > maxRepeats {
					p.unchecked(spanPos(&c.Body, s), "inline commands of a file")
					break
				}
				if !permitted(rules, s.Name) {
					p.report(spanPos(&c.Body, s), "the inline command %.80q is not granted", s.Name)
				}
			}
		}
	},
}

var filledIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$(\{CLAUDE_\w+\}|ARGUMENTS(\[\d+\])?|\d\b)`)
})

// onlyReads judges a command as Claude Code does, once it has filled in the placeholders.
func onlyReads(command string) bool {
	return shell.ReadOnly(filledIn().ReplaceAllString(command, "word")) == nil
}

// permitted reports whether each part of a command line only reads, or may be granted.
func permitted(rules []perm.Rule, command string) bool {
	line, err := shell.Parse(command, shell.Env{})
	if err != nil || onlyReads(command) {
		return true
	}
	return !slices.ContainsFunc(line.Commands, func(c shell.Command) bool {
		if len(c.Words) == 0 || onlyReads(c.String()) {
			return false
		}
		// Claude Code fills in placeholders first, so only the program can be compared.
		return !slices.ContainsFunc(rules, func(r perm.Rule) bool {
			return r.Tool == "Bash" && (r.Matches(perm.Bash(c.String())) || strings.Contains(r.Pattern, "${") && strings.Contains(r.Pattern, c.Name()))
		})
	})
}
