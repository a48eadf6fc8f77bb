package copies

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Published returns a plugin as a clone of its repository would have it, and says what that leaves out.
// It also lacks the files that serve only the repository, so that a change to them needs no new package.
// inPlace says that the package goes in that repository, so that its next commit may add any file.
func Published(ctx context.Context, e env.Env, plugin *source.Plugin, inPlace bool) (*source.Plugin, []model.Diagnostic) {
	plugin = new(*plugin)
	p := *WithoutLitter(plugin.Plugin)
	unused := privacy.RepositoryOnly(new(p))
	p.Files, plugin.Plugin = slices.DeleteFunc(slices.Clone(p.Files), func(f model.File) bool { return unused(f.Path) }), &p
	if !plugin.IsLocal() {
		return plugin, nil
	}
	verdicts := privacy.Unpublished(ctx, e, plugin.Plugin, plugin.Tree.Locate(plugin.Dir))
	unadded := privacy.Unadded(ctx, e, plugin.Plugin, plugin.Tree.Locate(plugin.Dir))
	var found []model.Diagnostic
	for _, name := range slices.Sorted(maps.Keys(unadded)) {
		if _, judged := verdicts[name]; judged {
			delete(unadded, name)
		} else if inPlace || unadded[name] {
			found = append(found, notAdded(model.Pos{File: path.Join(p.Dir, name)}, name, true))
		} else {
			verdicts[name] = privacy.Shared
		}
	}
	gone := func(at model.Pos) bool { _, ok := verdicts[strings.TrimPrefix(at.File, plugin.Dir+"/")]; return ok }
	p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(f model.File) bool { _, ok := verdicts[f.Path]; return ok })
	p.Agents = slices.DeleteFunc(slices.Clone(p.Agents), func(a *model.Agent) bool { return gone(a.At) })
	p.Commands = slices.DeleteFunc(slices.Clone(p.Commands), func(c *model.Prompt) bool { return gone(c.At) })
	p.Skills = slices.DeleteFunc(slices.Clone(p.Skills), func(c *model.Prompt) bool { return gone(c.At) })
	p.Hooks = slices.DeleteFunc(slices.Clone(p.Hooks), func(h *model.Hook) bool { return gone(h.At) })
	p.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool { return gone(s.At) })

	for _, name := range slices.Sorted(maps.Keys(verdicts)) {
		shown := name
		if before, _, inside := strings.Cut(name, "node_modules/"); inside {
			shown = before + "node_modules"
		}
		d := privateLeftOut(model.Pos{File: path.Join(p.Dir, shown)}, shown)
		if verdicts[name] != privacy.LeftOut { // the plugin may need it
			d.Severity = model.Warning
		}
		if _, ok := unadded[name]; ok {
			d = notAdded(d.Pos, shown, false)
		}
		found = append(found, d)
	}
	return plugin, slice.Distinct(found)
}

func notAdded(at model.Pos, name string, packed bool) model.Diagnostic {
	d := model.Diagnostic{
		Rule: "not-added", Severity: model.Warning, Pos: at, Subject: name,
		What: name + " is left out, because it has not been added to git",
		Why:  "A package holds only what a clone of its repository holds.",
		Fix:  "To publish it, run git add on it and pack again. To keep it to yourself, have git ignore it.",
	}
	if packed {
		d.What, d.Why = name+" counts as part of the plugin, but it has not been added to git", "The package may publish it, and a clone that lacks it would pack differently."
		d.Fix = "Commit it too. To keep it to yourself, have git ignore it and pack again."
	}
	return d
}

// Holding returns the files of a plugin whose copy or conversion in a bundle has a text that passes a test.
func Holding(p *source.Plugin, b *emit.Bundle, test func(text string) bool) (names []string) {
	for i, from := range sourcesOf(p.Plugin, b) {
		if from.Path != "" && test(searchedText(b.Files[i], from)) {
			names = slice.AppendNew(names, from.Path)
		}
	}
	return names
}
