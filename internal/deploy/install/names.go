package install

import (
	"context"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/model"
)

// Names returns what the destination has: every record's items, and the user's
// own with no plugin. It is given the plugins that are about to be converted.
//
// With Force, it leaves out the user's items that a plan can replace, and the
// names that those plugins took only to avoid them.
func (d *Destination) Names(converting ...string) (*emit.Names, error) {
	if err := d.scan(); err != nil {
		return nil, err
	}
	names, replaced := new(emit.Names), map[model.Ref]bool{}
	for _, own := range d.own {
		for _, name := range own.names {
			if d.Force && own.replaceable() {
				replaced[likeness(own.kind, name)] = true
			} else if !strings.Contains(name, "/") { // flow/plan.md is not in the way of flow-plan.md
				names.Add(emit.Item{Kind: own.kind, Name: name, Path: own.path})
			}
		}
	}
	for _, r := range d.Records() {
		items := r.Items
		if d.Force && slices.Contains(converting, r.Plugin) {
			items = withoutNeedlessPins(r, replaced)
		}
		names.Add(items...)
	}
	return names, nil
}

func withoutNeedlessPins(r *Record, replaced map[model.Ref]bool) []emit.Item {
	freed := map[model.Ref]bool{}
	for _, item := range r.Items {
		short := strings.TrimLeft(strings.TrimPrefix(item.Name, r.Plugin), ":-")
		for _, name := range []string{item.Source.Name, short} {
			if name != item.Name && name != "" && replaced[likeness(item.Kind, name)] {
				freed[item.Source] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Items), func(item emit.Item) bool { return freed[item.Source] })
}

// likeness is equal for the ways in which converters spell one name:
// flow:plan, flow/plan and flow--plan, as a command or as a skill.
func likeness(kind model.Kind, name string) model.Ref {
	if kind == model.KindCommand {
		kind = model.KindSkill
	}
	return model.Ref{Kind: kind, Name: filename.Fold(filename.Stem(strings.ReplaceAll(name, "/", ":")))}
}

// wantedNames returns the plugin that wants each name.
func (p *Plan) wantedNames() map[model.Ref]string {
	wanted := map[model.Ref]string{}
	for _, in := range p.request.Install {
		for _, item := range in.Bundle.Items {
			wanted[likeness(item.Kind, item.Name)] = in.Plugin
		}
	}
	return wanted
}

// planTakeover removes, with Force, the user's items that have a wanted name,
// wherever in the root they are: one that stayed could shadow ours.
func (p *Plan) planTakeover() error {
	d := p.dest
	if len(p.request.Install) == 0 {
		return nil
	}
	if err := d.scan(); err != nil || !d.Force {
		return err
	}
	wanted := p.wantedNames()
	for _, own := range d.own {
		plugin := wanted[likeness(own.kind, own.names[0])]
		if plugin == "" {
			plugin = wanted[likeness(own.kind, own.names[len(own.names)-1])]
		}
		switch {
		case plugin == "" || !own.replaceable():
		case own.config != nil:
			p.edit(own.config, plugin)
			own.config.backup = true
			own.config.Delete(own.key)
			own.config.Prune(own.key[:1])
			d.scanned = false // it holds a document that this plan has changed
		case own.kind == model.KindSkill && p.ownerUnder(own.path) != "":
			p.report(contested(d.abs(own.path), own.path, plugin, p.ownerUnder(own.path)))
		default:
			p.evict(plugin, own.path)
		}
	}
	return nil
}

// warnOfGlobalNames tells of the names that a project shares with the user's
// own config. It cannot avoid them: its output is for the whole team.
func (p *Plan) warnOfGlobalNames() {
	d := p.dest
	if d.Project == "" || d.UserRoot == "" || len(p.request.Install) == 0 {
		return
	}
	global, err := Open(context.Background(), Options{Env: d.Env, Host: d.Host, Root: d.UserRoot, Sources: d.Sources, ReadOnly: true})
	if err != nil || filename.Same(global.Root, d.Root) || global.scan() != nil {
		return // a fault there is not this project's
	}
	wanted := p.wantedNames()
	for _, own := range global.own {
		if plugin := wanted[likeness(own.kind, own.names[0])]; plugin != "" {
			p.report(globalClash(own.file, own.kind, own.names[0], plugin))
		}
	}
	for _, r := range global.Records() {
		if p.next[r.Plugin] != nil {
			p.report(installedTwice(global, r))
			continue
		}
		for _, item := range r.Items {
			if plugin := wanted[likeness(item.Kind, item.Name)]; plugin != "" {
				p.report(globalClash(global.abs(item.Path), item.Kind, item.Name, plugin))
			}
		}
	}
}
