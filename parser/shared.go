package parser

import (
	"io/fs"
	"path"
	"slices"

	"github.com/ceconv/ceconv/model"
)

// What a team commits must not depend on one user's settings. Where those may switch
// something, a project is read again without them, and the difference is noted.

// hasPersonalSwitch reports whether a setting that is not the team's may change a project's parts.
func (l *loader) hasPersonalSwitch() bool {
	keys := append([]string{"enabledPlugins", "outputStyle", "disabledMcpServers"}, switchKeys()...)
	nodes := []node{l.settings.project}
	for _, layer := range l.settings.layers {
		if layer.kind != projectLayer {
			nodes = append(nodes, layer.node)
		} else if layer.value != nil && l.keptFromGit(layer.at.File) {
			return true
		}
	}
	return slices.ContainsFunc(nodes, func(n node) bool {
		return len(n.get("permissions").get("deny").items()) > 0 || slices.ContainsFunc(keys, func(key string) bool {
			value := n.get(key)
			return value.value != nil && (!value.isList() || len(value.items()) > 0 || key == "allowedMcpServers" || key == "allowedHttpHookUrls")
		})
	})
}

// keptFromGit reports whether git ignores a file, but not its whole folder: that
// would say nothing of the file.
func (l *loader) keptFromGit(name string) bool {
	return l.opts.Ignored != nil && l.opts.Ignored(name) && !l.opts.Ignored(path.Dir(name))
}

// addShared gives each plugin of a project its [model.Plugin.Shared].
func addShared(src *model.Source, own *settings, fsys fs.FS, opts Options) (err error) {
	mine := src
	if opts.Plugins != nil { // the set-up's personal part speaks for all of them
		opts.Plugins = nil
		if mine, err = newLoader(fsys, opts).load(); err != nil {
			return err
		}
	}
	l := newLoader(fsys, opts)
	l.shared = true
	team, err := l.load()
	if err != nil {
		return err
	}
	off := map[string]model.Off{}
	for _, shared := range team.Plugins {
		same := func(p *model.Plugin) bool { return p.Dir == shared.Dir }
		if i := slices.IndexFunc(mine.Plugins, same); i >= 0 {
			if off[shared.Name] = difference(shared, mine.Plugins[i], own, l.settings); shared.Setup != nil {
				keepPersonal(shared, mine.Plugins[i], off)
			}
		}
		if i := slices.IndexFunc(src.Plugins, same); i >= 0 {
			src.Plugins[i].Shared = shared
		}
	}
	return nil
}

// difference returns what the team's plugin has, and the user's lacks, given the settings of each.
func difference(shared, mine *model.Plugin, own, team *settings) (off model.Off) {
	kept := mine.AllHooks()
	for _, h := range shared.AllHooks() {
		switch {
		case slices.ContainsFunc(kept, func(k *model.Hook) bool { return k.At == h.At && k.URL == h.URL }):
		case h.Type == "http":
			off.URLs = append(off.URLs, h.URL)
		default:
			off.Hooks = off.Hooks || mine.Off || own.hooksOff().isOff()
		}
	}
	offered := partsOf(mine)
	off.Parts = slices.DeleteFunc(partsOf(shared), func(part model.Ref) bool { return slices.Contains(offered, part) })
	off.Inline = !mine.Off && own.inlineOff().isOff() && !team.inlineOff().isOff()
	off.Style = styleOf(shared) != "" && styleOf(shared) != styleOf(mine)
	return off
}

// keepPersonal gives the team's set-up the user's personal part, with what only they have switched on.
func keepPersonal(shared, mine *model.Plugin, off map[string]model.Off) {
	setup, personal := shared.Setup, new(*mine.Setup.Personal)
	personal.Setup = new(*personal.Setup)
	setup.Personal, setup.Inherited, setup.Behind, personal.Setup.Off = personal, mine.Setup.Inherited, slices.Clone(mine.Setup.Behind), off
	personal.Setup.Switches = mine.Setup.Switches

	if len(shared.Hooks) == 0 {
		personal.Hooks = slices.Concat(mine.Hooks, personal.Hooks)
	}
	for _, s := range mine.MCPServers {
		if !slices.ContainsFunc(shared.MCPServers, func(other *model.MCPServer) bool { return other.Name == s.Name }) {
			personal.MCPServers = append(slices.Clip(personal.MCPServers), s)
		}
	}
	if style := styleOf(mine); style != "" && style != styleOf(shared) {
		personal.OutputStyles = slices.DeleteFunc(slices.Clone(mine.OutputStyles), func(s model.OutputStyle) bool { return !s.On })
		personal.Extras = []model.Extra{{Kind: model.ExtraStyle, Name: style, At: personal.OutputStyles[0].At}}
	}
	offered := partsOf(shared)
	for _, part := range partsOf(mine) {
		if part.Kind != model.KindServer && !slices.Contains(offered, part) {
			setup.Behind = append(setup.Behind, model.Extra{Kind: "switch", Name: part.Name + " on for you only", At: mine.At})
		}
	}

	own, given := off[shared.Name], slices.Concat(mine.Setup.Instructions, personal.Setup.Instructions)
	for _, i := range setup.Instructions {
		if !slices.ContainsFunc(given, func(other model.Instruction) bool { return other.File == i.File }) {
			own.Instructions = append(own.Instructions, i.File)
		}
	}
	off[shared.Name] = own
	for _, e := range mine.Setup.Plugins { // the user's settings may say where its marketplace is
		if i := slices.IndexFunc(setup.Plugins, e.Is); i >= 0 {
			setup.Plugins[i] = e
		} else {
			setup.Behind = append(setup.Behind, model.Extra{Kind: "plugin", Name: e.Name + "@" + e.Marketplace, At: e.At})
		}
	}
	for _, e := range setup.Plugins {
		all := !slices.ContainsFunc(mine.Setup.Plugins, e.Is)
		off[e.Name] = model.Off{AllParts: all, Style: all, Hooks: all}
	}
}

// partsOf returns what of a plugin the model may use.
func partsOf(p *model.Plugin) (parts []model.Ref) {
	for _, a := range p.Agents {
		parts = append(parts, a.Ref())
	}
	for _, c := range slices.Concat(p.Commands, p.Skills) {
		if !c.UserOnly {
			parts = append(parts, c.Ref())
		}
	}
	for _, s := range p.MCPServers {
		parts = append(parts, model.Ref{Kind: model.KindServer, Name: s.Name})
	}
	return parts
}

func styleOf(p *model.Plugin) string {
	if i := slices.IndexFunc(p.OutputStyles, func(s model.OutputStyle) bool { return s.On }); i >= 0 {
		return p.OutputStyles[i].Name
	}
	return ""
}
