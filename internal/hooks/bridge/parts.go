package bridge

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// part runs one of the handlers that carry a part of a plugin, if the job is one.
func (r *Runner) part(j Job, in hook.Input) (result hook.Result, ok bool) {
	var err error
	switch j.Builtin {
	case hookdata.BuiltinStyle:
		result.Context, err = r.style(j.Plugin, in)
	case hookdata.BuiltinPath:
		err = r.State.note(r.State.Path(binNote, j.Plugin.Plugin), j.Plugin.modelsPath())
	case hookdata.BuiltinShell: // the adapter changes the call, once no other handler can
	case hookdata.BuiltinUse:
		err = r.noteUses(j.Plugin, &in)
	case hookdata.BuiltinDisallowed:
		result = r.disallow(j.Plugin, in)
	default:
		return result, false
	}
	if err != nil {
		return j.Unable(err), true
	}
	return result, true
}

// style returns the plugin's output style, unless another plugin's outranks it: a
// session has only one.
func (r *Runner) style(p *Plugin, in hook.Input) (string, error) {
	if in.Source == "resume" || r.off(p).Style { // a resumed conversation still has it
		return "", nil
	}
	var roots []string
	for _, other := range r.Names.plugins {
		roots = append(roots, other.root())
	}
	if r.dialect.UserRoot != nil {
		roots = append(roots, r.dialect.UserRoot())
	}
	for _, file := range []string{hookdata.ForcedStyleFile, hookdata.StyleFile} {
		for _, root := range slices.Compact(slices.Clone(roots)) {
			folder := filepath.Join(root, layout.Own)
			plugins, _ := os.ReadDir(folder)
			for _, plugin := range plugins {
				text, err := os.ReadFile(filepath.Join(folder, plugin.Name(), file))
				if err != nil {
					continue
				} else if plugin.Name() == filepath.Base(p.Dir) {
					return string(text), nil
				} else if other := peek(filepath.Join(folder, plugin.Name())); r.applies(other) && !r.off(other).Style {
					return "", nil
				}
			}
		}
	}
	_, err := os.Stat(filepath.Join(p.Dir, hookdata.StyleFile))
	return "", err
}

// peek returns as much of another plugin as can be read.
func peek(dir string) *Plugin {
	p, _ := (&Runner{Names: &Names{}}).Load(dir) // its own handlers say what is wrong
	return p
}
