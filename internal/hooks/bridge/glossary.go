package bridge

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// A handler names things as Claude Code does. What it tells the model may also
// quote a prompt or a file, so that text stays as it is, and gets a glossary.

// forUser puts the commands that a message names as the user types them in this host.
func (r *Runner) forUser(p *Plugin, text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	for _, n := range p.Names {
		for _, written := range []string{"/" + n.Claude, "/" + shortName(p, n.Claude)} {
			for from := 0; n.Kind == model.KindSkill; {
				i := toolset.FirstMention(text[from:], written)
				if i < 0 {
					break
				}
				typed := r.dialect.Sigil + n.Host
				text, from = text[:from+i]+typed+text[from+i+len(written):], from+i+len(typed)
			}
		}
	}
	return text
}

// glossary returns what the host calls the components and tools that a text
// names, or "" if it calls them all the same.
func (r *Runner) glossary(p *Plugin, text string) string {
	if text == "" {
		return ""
	}
	var entries, told []string
	add := func(written, now, meaning string) {
		if written != now && !slices.Contains(told, written) && toolset.FirstMention(text, written) >= 0 {
			told, entries = append(told, written), append(entries, "- `"+written+"` is "+meaning+".")
		}
	}
	for _, n := range p.Names {
		short, meaning := shortName(p, n.Claude), "the "+string(n.Kind)+" `"+n.Host+"`"
		if n.Kind == model.KindServer && r.dialect.MCPTool != nil {
			for _, tool := range mcpTools(text, "mcp__"+n.Claude+"__") {
				now := r.dialect.MCPTool(n.Host, tool)
				add("mcp__"+n.Claude+"__"+tool, now, "the tool `"+now+"`")
			}
			continue
		} else if n.Kind == model.KindServer || !strings.Contains(text, short) {
			continue
		}
		add(n.Claude, n.Host, meaning)
		if strings.ContainsAny(short, "-_") || strings.Contains(text, short+" "+string(n.Kind)) || strings.Contains(text, "`"+short+"`") {
			add(short, n.Host, meaning)
		}
		if typed := r.dialect.Sigil + n.Host; n.Kind == model.KindSkill {
			add("/"+n.Claude, typed, meaning+", which the user starts with `"+typed+"`")
			add("/"+short, typed, meaning+", which the user starts with `"+typed+"`")
		}
	}
	for _, t := range toolset.All {
		if r.dialect.ToolFor == nil || !namesTool(text, t.Name) {
			continue
		}
		if now := r.dialect.ToolFor(t.Name); now == "" && t.Instead != "" {
			entries = append(entries, "- There is no `"+t.Name+"` tool: "+t.Instead+".")
		} else if now != "" && !strings.EqualFold(now, t.Name) {
			add(t.Name, now, "the tool `"+now+"`")
		}
	}
	if len(entries) == 0 {
		return ""
	}
	return "\nThe text above uses Claude Code's names. Here:\n" + strings.Join(entries, "\n")
}

// localize adapts the names in a handler's result to those who will read each
// part, and shortens its context.
func (r *Runner) localize(j Job, result hook.Result) hook.Result {
	p := j.Plugin
	result.Message, result.HaltReason = r.forUser(p, result.Message), r.forUser(p, result.HaltReason)
	result.Context = Lines(r.shorten(result.Context), r.glossary(p, result.Context))
	if result.Decision == hook.Deny && j.Event != hook.UserPromptSubmit {
		result.Reason = Lines(result.Reason, r.glossary(p, result.Reason))
	} else {
		result.Reason = r.forUser(p, result.Reason)
	}
	return result
}

func shortName(p *Plugin, claude string) string { return strings.TrimPrefix(claude, p.Plugin+":") }

// namesTool reports whether text names a tool. A plain word needs "tool" after it.
func namesTool(text, name string) bool {
	if strings.ToLower(name[1:]) != name[1:] && name != strings.ToUpper(name) {
		return toolset.FirstMention(text, name) >= 0
	}
	return slices.ContainsFunc(strings.Split(text, name)[1:], func(rest string) bool {
		return strings.HasPrefix(strings.TrimLeft(rest, "`'\"*"), " tool")
	})
}

// mcpTools returns the word after each prefix in text.
func mcpTools(text, prefix string) (tools []string) {
	for _, rest := range strings.Split(text, prefix)[1:] {
		tools = append(tools, rest[:len(rest)-len(strings.TrimLeftFunc(rest, toolset.IsWord))])
	}
	return tools
}
