// Package rewrite names a plugin's components for a host, and rewrites the
// references in their text to match. It is the engine of the built-in targets,
// offered for targets of your own.
//
// Describe the host in an [emit.Dialect]. [Items] and [Emit] then do the work of
// the two methods of [emit.Target], and leave only the format of a file to you.
package rewrite

import (
	"cmp"
	"path"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// A Text is an agent, command or skill in the host's terms.
type Text struct {
	emit.Item

	Description string // never blank
	Body        string // Markdown with no header, and with its references rewritten

	// One of these is what it was made from.
	Agent  *model.Agent
	Prompt *model.Prompt
}

// Items gives each component a name that is free in the destination: the short
// one if it can, and else one with the plugin's name before it.
func Items(d *emit.Dialect, p *model.Plugin, o emit.Options) []emit.Item {
	return convert.Items(withDefaults(*d), p, o)
}

// Emit converts a plugin. It calls format for the content of each item's file,
// and adds the files that lie beside skills or that the text refers to.
//
// All else is reported as lost, unless carried names it: a key of a header,
// such as "tools" or "model", or else "hooks" or "mcpServers". The caller adds
// what it carries to the bundle, where the servers already have their items.
func Emit(d *emit.Dialect, p *model.Plugin, o emit.Options, format func(Text) string, carried ...string) *emit.Bundle {
	j := convert.Start(withDefaults(*d), p, o)
	for _, a := range p.Agents {
		if item, ok := j.Item(a.Ref(), model.KindAgent); ok {
			j.ReportAgent(a, carried...)
			j.ReportKeys(&a.Component, carried, "tools", "disallowedTools", "model")
			if len(a.Hooks) > 0 {
				j.ReportKeys(&a.Component, carried, "hooks")
			}
			j.Write(item.Path, format(Text{Item: item, Agent: a,
				Description: j.Description(&a.Component), Body: j.AgentBody(a, convert.View{})}))
		}
	}
	for _, prompt := range j.Prompts() {
		emitPrompt(j, prompt, format, carried)
	}
	j.ReportParts(carried)
	return j.Finish()
}

func emitPrompt(j *convert.Job, p *model.Prompt, format func(Text) string, carried []string) {
	if _, ok := j.Home(p); !ok {
		return
	}
	j.ReportPrompt(p, carried...)
	j.ReportKeys(&p.Component, carried, "model", "hooks", "disallowed-tools", "disable-model-invocation", "user-invocable")
	j.CopySideFiles(p, j.SideFiles(p))
	for _, kind := range j.Dialect.Kinds(p) {
		item, _ := j.Item(p.Ref(), kind)
		v := convert.View{Text: &p.Body, Prompt: p}
		if kind == model.KindSkill && p.Kind == model.KindSkill {
			v.Dir = path.Dir(item.Path)
		}
		j.Write(item.Path, format(Text{Item: item, Prompt: p, Description: j.Description(&p.Component), Body: j.Render(v)}))
	}
}

// Plain returns name with only the characters that keep accepts, in at most
// limit bytes, for use in [emit.Dialect.Legal]. A name that loses letters gains
// a hash, so that names in other scripts stay apart.
func Plain(name string, limit int, keep func(rune) bool) string {
	return convert.Plain(name, limit, keep)
}

func withDefaults(d emit.Dialect) *emit.Dialect {
	same := func(name string) string { return name }
	if d.Kinds == nil {
		d.Kinds = func(p *model.Prompt) []model.Kind { return []model.Kind{p.Kind} }
	}
	if d.Legal == nil {
		d.Legal = func(_ model.Kind, name string) string { return Plain(name, 64, convert.IsWord) }
	}
	if d.Reserves == nil {
		d.Reserves = func(model.Kind, string) bool { return false }
	}
	if d.Agent == nil {
		d.Agent = same
	}
	if d.Tool == nil {
		d.Tool = same
	}
	if d.MCPTool == nil {
		d.MCPTool = func(server, tool string) string { return "mcp__" + server + "__" + tool }
	}
	d.Sigil, d.Call, d.AgentKey = cmp.Or(d.Sigil, "/"), cmp.Or(d.Call, "Start the "), cmp.Or(d.AgentKey, "subagent_type")
	return &d
}
