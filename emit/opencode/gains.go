package opencode

import (
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// gains compares the limits in a bundle's agents, commands and skills with those in the installed ones.
func gains(installed fs.FS, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	read := func(name string) (old, now string) {
		text, _ := fs.ReadFile(installed, name) // what is not there limits nothing
		if f := convert.FileIn(b, name); f != nil {
			now = f.Content
		}
		return string(text), now
	}
	oldValues, newValues := read(valuesPath(p.Name))
	effects := convert.UseGains(convert.InstalledHookData(installed, p.Name).Uses, p, b)
	for _, item := range b.Items {
		if item.Kind != model.KindAgent {
			continue
		}
		if old, now := read(item.Path); old != now || oldValues != newValues {
			gained := reachOf(item.Name, now, newValues).beyond(reachOf(item.Name, old, oldValues))
			effects = append(effects, convert.AgentGains(item.Name, gained)...)
		}
	}
	return effects
}

// A reach is what a converted agent may do: all that is not denied, and what is opened again.
type reach struct {
	denied, opened []rule
	without        string
}

func reachOf(agent, file, valuesFile string) reach {
	var r reach
	h, _ := header.Read("", file)
	permissions, _ := header.Values(h.Fields)["permission"].(map[string]any)
	for key, value := range permissions {
		if value == "deny" && key != editUntilStart {
			r.denied = append(r.denied, rule{key, "*"})
		}
		patterns, _ := value.(map[string]any)
		for pattern, action := range patterns {
			if action == "deny" {
				r.denied = append(r.denied, rule{key, pattern})
			}
		}
	}
	var v values
	_ = json.Unmarshal([]byte(valuesFile), &v) // a plugin may have none
	for _, g := range v.Grants {
		if g.Agent == agent {
			r.opened = g.Allow
		}
	}
	for _, l := range v.Limits {
		if l.Agent == agent {
			r.without = l.Without
		}
	}
	return r
}

// lacks reports whether the agent has no part of a permission.
func (r reach) lacks(permission string) bool {
	whole := rule{permission, "*"}
	if slices.Contains(r.denied, whole) {
		return !slices.ContainsFunc(r.opened, whole.samePermission)
	}
	return !whole.isOwn() && slices.Contains(r.denied, anyServer) && !slices.ContainsFunc(r.opened, func(o rule) bool { return !o.isOwn() })
}

// beyond returns what r allows and old does not, in words for the user.
func (r reach) beyond(old reach) []string {
	var gained []string
	for _, d := range old.denied {
		switch {
		case slices.Contains(r.denied, d) || r.lacks(d.Permission):
		case d == anyServer:
			gained = append(gained, "the tools of MCP servers")
		default:
			gained = append(gained, d.String())
		}
	}
	for _, o := range r.opened {
		wasDenied := slices.ContainsFunc(old.denied, o.samePermission) || !o.isOwn() && slices.Contains(old.denied, anyServer)
		if wasDenied && !slices.Contains(old.opened, o) {
			gained = append(gained, o.String())
		}
	}
	if old.without != "" && old.without != r.without && !r.lacks("edit") {
		gained = append(gained, old.without)
	}
	slices.Sort(gained)
	return slices.Compact(gained)
}
