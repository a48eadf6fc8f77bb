package parser

import (
	"slices"

	"github.com/ceconv/ceconv/model"
)

func (r *reader) readHooks() {
	r.documents("hooks", hooksFile, func(doc node, inline bool) {
		events, modules := doc.get("hooks"), doc.get("modules")
		r.extraItems("hooks module", modules.items())
		switch {
		case events.value == nil && modules.value != nil:
			return
		case inline && events.value == nil:
			events = doc
		case inline:
			r.add(refused(`Put the events directly under the manifest's "hooks".`).at(events.at, `inline hooks have a second "hooks" wrapper`))
		case events.value == nil:
			if i := slices.IndexFunc(doc.members(), node.isList); i >= 0 {
				r.add(badHook.at(doc.parts[i].at, `no hook loads, because the top-level "hooks" key around the events is missing`))
			} else if !doc.isObject() {
				r.add(badHook.at(doc.at, "the hooks file is not a JSON object"))
			}
			return
		}
		r.plugin.Hooks = append(r.plugin.Hooks, r.hooks(events)...)
	})
}

// hooks reads a map of events. An event of any name is kept: Claude Code gains new ones.
func (f *findings) hooks(events node) []*model.Hook {
	if !events.isObject() {
		f.add(badHook.at(events.at, `"hooks" is not a map of events`))
	}
	var hooks []*model.Hook
	for _, event := range events.members() {
		if !event.isList() {
			f.add(badHook.at(event.at, "the value of %q is not a list", event.key))
			continue
		}
		for _, group := range event.parts {
			hooks = append(hooks, f.hookGroup(event.key, group)...)
		}
	}
	return hooks
}

func (f *findings) hookGroup(event string, group node) []*model.Hook {
	g := object{node: group}
	matcher := g.text("matcher")
	if handlers := group.get("hooks"); !handlers.isList() {
		g.fail(handlers, `has no list of "hooks"`)
	}
	if len(group.members()) > maxGroupKeys {
		g.fail(group, "has more than the limit of 64 keys")
	}
	if g.problem != "" {
		f.add(badHook.at(g.problemAt, "a group under %s %s", event, g.problem))
		return nil
	}
	var hooks []*model.Hook
	shared := group.fields()
	for _, n := range group.get("hooks").parts {
		o := object{node: n}
		h := newHook(&o)
		if o.problem != "" {
			f.add(badHook.at(o.problemAt, "a %s hook %s", event, o.problem))
			continue
		}
		h.Event, h.Matcher, h.Group = event, matcher, shared
		hooks = append(hooks, h)
	}
	return hooks
}

func newHook(o *object) *model.Hook {
	h := &model.Hook{
		At: o.at, Fields: o.fields(),
		Type: o.oneOf("type", "command", "http", "prompt", "agent", "mcp_tool"),
		If:   o.text("if"), StatusMessage: o.text("statusMessage"),
		Timeout: typed[float64](o, "timeout", "a number"),
	}
	if n := o.get("timeout"); n.value != nil && h.Timeout <= 0 {
		o.fail(n, `has a "timeout" that is not above zero`)
	}
	h.Once = o.flag("once")
	switch h.Type {
	case "command":
		h.Command, h.Args = o.required("command"), o.texts("args")
		h.Shell = o.oneOf("shell", "bash", "powershell")
		h.Async = o.flag("async")
		h.Async = o.flag("asyncRewake") || h.Async
		h.OnFailure = o.oneOf("onFailure", "continue", "block")
	case "http":
		h.URL, h.Headers, h.AllowedEnvVars = o.required("url"), o.textMap("headers"), o.texts("allowedEnvVars")
		h.OnFailure = o.oneOf("onFailure", "continue", "block")
	case "prompt", "agent":
		h.Prompt, h.Model, h.ContinueOnBlock = o.required("prompt"), o.get("model").text(), o.get("continueOnBlock").value == true
	case "mcp_tool":
		h.Server, h.Tool = o.required("server"), o.required("tool")
		h.Input, _ = o.get("input").value.(map[string]any)
	default:
		o.required("type")
	}
	return h
}
