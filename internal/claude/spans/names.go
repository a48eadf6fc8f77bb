package spans

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// names holds every spelling by which authors refer to a plugin's components.
// Many are spellings that Claude Code itself would not resolve, but a model does.
type names struct {
	plugin                   *model.Plugin
	agents, commands, skills map[string]model.Ref
	components               map[string]bool // their files, and the folders of skills
}

func indexNames(p *model.Plugin) *names {
	n := &names{plugin: p, agents: map[string]model.Ref{}, commands: map[string]model.Ref{}, skills: map[string]model.Ref{}}
	put := func(table map[string]model.Ref, ref model.Ref, spellings ...string) {
		for _, name := range spellings {
			if _, taken := table[name]; !taken && name != "" {
				table[name] = ref
			}
		}
	}
	n.components = map[string]bool{}
	// Real names go in before any alias can take them.
	for _, a := range p.Agents {
		put(n.agents, a.Ref(), a.Name)
		n.components[a.Path] = true
	}
	for _, a := range p.Agents {
		put(n.agents, a.Ref(), a.Short, strings.TrimSuffix(path.Base(a.Path), ".md"))
	}
	for _, list := range []struct {
		table   map[string]model.Ref
		prompts []*model.Prompt
	}{{n.commands, p.Commands}, {n.skills, p.Skills}} {
		for _, prompt := range list.prompts {
			put(list.table, prompt.Ref(), prompt.Name)
			n.components[prompt.Path], n.components[prompt.Dir] = true, true
		}
		for _, prompt := range list.prompts {
			put(list.table, prompt.Ref(), prompt.Aliases...)
		}
	}
	return n
}

// lookup finds a name, with or without the plugin's prefix, in the first table
// that has it.
func (n *names) lookup(name string, tables ...map[string]model.Ref) (model.Ref, bool) {
	own, prefixed := strings.CutPrefix(name, n.plugin.Name)
	prefixed = prefixed && strings.HasPrefix(own, ":")
	for _, table := range tables {
		if prefixed {
			if ref, ok := table[strings.TrimLeft(own, ":")]; ok {
				return ref, true
			}
		}
		if ref, ok := table[name]; ok {
			return ref, true
		}
	}
	return model.Ref{}, false
}

// has reports whether the plugin has a file or folder at that path.
func (n *names) has(name string) bool {
	files := n.plugin.Files
	search := func(name string) (int, bool) {
		return slices.BinarySearchFunc(files, name, func(f model.File, name string) int { return strings.Compare(f.Path, name) })
	}
	if _, ok := search(name); ok {
		return true
	}
	i, _ := search(name + "/")
	return i < len(files) && strings.HasPrefix(files[i].Path, name+"/")
}
