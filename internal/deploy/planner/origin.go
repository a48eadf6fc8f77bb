package planner

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/ondisk"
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
		in.Broken, in.Crippled = BrokenFiles(j.plugin), lacksSettings(j.plugin)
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
