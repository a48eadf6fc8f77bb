// Package acme is a made-up host: Markdown files, and servers in settings.json.
package acme

import (
	"encoding/json"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/model"
)

// Host describes Acme.
func Host() emit.Host {
	return emit.Host{
		Name: "acme", Title: "Acme",
		Layout: emit.Layout{
			Project: ".acme", User: emit.UserRoot{Variable: "ACME_HOME", Default: ".acme"}, Variable: "ACME_HOME", Flag: "acme-home",
			Owned:      []string{"agents", "commands", "skills"},
			Components: []emit.Folder{{Kind: model.KindAgent, Path: "agents", Ext: ".txt"}},
			Configs:    []emit.Config{{Name: "settings.json", Tables: []emit.Table{{Name: "servers", Owned: true, Declares: model.KindServer}}}},
		},
		Options: []emit.Option{{Name: "tone", Key: "tone", Values: []string{"calm", "loud"}, Usage: "the `tone` of every text"}},
		New:     func(s emit.Settings) (emit.Target, error) { return target{loud: s["tone"] == "loud"}, nil },
	}
}

type target struct{ loud bool }

var dialect = &emit.Dialect{Title: "Acme", Dir: ".acme", Path: func(kind model.Kind, stem string) string {
	if kind == model.KindSkill {
		return "skills/" + stem + "/SKILL.md"
	}
	return string(kind) + "s/" + stem + ".txt"
}}

func (target) Name() string { return "acme" }

func (target) Items(p *model.Plugin, o emit.Options) []emit.Item { return rewrite.Items(dialect, p, o) }

func (t target) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	b := rewrite.Emit(dialect, p, o, func(text rewrite.Text) string {
		if t.loud {
			return "LISTEN! " + text.Body
		}
		return text.Body
	}, "mcpServers")
	for _, s := range p.MCPServers {
		value, _ := json.Marshal(s.Command)
		b.Entries = append(b.Entries, emit.Entry{File: "settings.json", Key: []string{"servers", s.Name}, Value: value})
	}
	return b
}
