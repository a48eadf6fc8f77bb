package planner

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// installation returns a bundle with what its record is to say of its source.
// installed is the record that it replaces, or nil. The place's project has its links resolved.
func (c *Planner) installation(ctx context.Context, place install.Place, installed *install.Record, j job, bundle *emit.Bundle) install.Install {
	from := j.plugin.Origin
	var old recipe
	if installed != nil {
		old, _ = recipeOf(place, installed) // a damaged record has nothing to keep
	}
	var remote source.Remote
	if folder := from.Folder(); place.Project != "" && folder != "" && !ondisk.Within(place.Project, folder) {
		// Teammates spell one remote in several ways, and none should rewrite the record.
		remote = c.Opener.RemoteOf(ctx, folder)
		if old.From.Folder() == folder && (remote.URL == "" || remote.Same(old.From.Remote)) {
			remote = old.From.Remote
		}
	}
	in := install.Install{Origin: originOf(place, j, remote), Bundle: bundle, Private: j.secrets.Names, Values: j.secrets.Values}
	if installed != nil {
		in.Broken, in.Crippled = slice.Distinct(append(BrokenFiles(j.plugin), withDeadHooks(j.plugin, installed, bundle)...)), lacksSettings(j.plugin)
	}
	if from.URL != "" && old.From.Folder() != "" {
		moved, ok := c.Opener.Moved(ctx, old.From)
		in.Moved = ok && source.Redact(moved.URL) == from.URL
	}
	return in
}

// BrokenFiles returns the plugin's files of which something failed to parse.
func BrokenFiles(p *source.Plugin) []string {
	var files []string
	for _, d := range p.Tree.Diagnostics {
		name, inside := strings.CutPrefix(d.File, p.Dir+"/")
		switch {
		case !isError(d) && d.Rule != "hook-invalid" && d.Rule != "server-invalid":
		case inside || p.Dir == ".":
			files = append(files, name)
		case p.Loose: // its servers are declared beside it
			files = append(files, path.Base(name))
		}
	}
	return slices.Compact(files)
}

// withDeadHooks returns the files with a hook that can never run, such as for a misspelt
// event, if the plugin has fewer hooks than it had.
func withDeadHooks(p *source.Plugin, installed *install.Record, b *emit.Bundle) (files []string) {
	hooks := func(all []emit.Effect) int {
		return len(slices.DeleteFunc(slices.Clone(all), func(e emit.Effect) bool { return e.Kind != "hook" }))
	}
	for _, d := range b.Diagnostics {
		if d.Rule == "hook-never-runs" && hooks(b.Effects) < hooks(installed.Effects) {
			files = append(files, filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(d.File, p.Tree.Locate(p.Dir)), `/\`)))
		}
	}
	return files
}

// lacksMore refuses an update in which a part fails to arrive that did before.
func lacksMore(p *source.Plugin, installed recipe) error {
	for _, name := range p.Missing {
		if !slices.Contains(installed.Missing, name) {
			return model.Diagnostic{
				Rule: "update-incomplete", Severity: model.Error, Subject: p.Name,
				What: fmt.Sprintf("cannot update %s: %s did not arrive", p.Name, name),
				Why:  "The update would leave the plugin without it. What is installed stays as it is.",
				Fix:  "Remove the cause and update again. To go on without it, install the plugin again.",
			}
		}
	}
	return nil
}
