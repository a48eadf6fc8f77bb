package ceconv

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// installation returns a bundle with what its record is to say of its source.
// installed is the record that it replaces, or nil.
func (c *Converter) installation(ctx context.Context, place Place, installed *install.Record, j job, bundle *emit.Bundle) install.Install {
	from := j.plugin.loaded.Origin
	var old recipe
	if installed != nil {
		old, _ = place.recipe(installed) // a damaged record has nothing to keep
	}
	var remote source.Remote
	if folder := from.Folder(); place.Project != "" && folder != "" && !filepath.IsLocal(install.Place(place).Relative(folder)) {
		// Teammates spell one remote in several ways, and none should rewrite the record.
		remote = c.opener.RemoteOf(ctx, folder)
		if old.From.Folder() == folder && (remote.URL == "" || remote.Same(old.From.Remote)) {
			remote = old.From.Remote
		}
	}
	in := install.Install{Origin: place.origin(j, remote), Bundle: bundle, Private: j.secrets.Names, Values: j.secrets.Values}
	if installed != nil {
		in.Broken, in.Crippled = j.plugin.brokenFiles(), j.plugin.lacksSettings()
	}
	if from.URL != "" && old.From.Folder() != "" {
		moved, ok := c.opener.Moved(ctx, old.From)
		in.Moved = ok && source.Redact(moved.URL) == from.URL
	}
	return in
}

// brokenFiles returns the plugin's files of which something failed to parse.
func (p *Plugin) brokenFiles() []string {
	var files []string
	for _, d := range p.loaded.Tree.Diagnostics {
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

// askAboutGuessed makes the hooks and servers of a repository wait for consent if
// it was named as owner/repo, which is also how a path is typed in the wrong folder.
func (p *Plan) askAboutGuessed(plan *install.Plan, jobs []job) {
	runs := func(e emit.Effect) bool {
		return e.Kind == "server" || e.Kind == "program" || e.Kind == "hook" && e.Detail != hookdata.LimitsPurpose
	}
	for _, plugin := range plan.Plugins {
		guessed := func(j job) bool { return j.plugin.Name == plugin.Name && j.plugin.loaded.Guessed }
		if slices.ContainsFunc(jobs, guessed) && slices.ContainsFunc(plugin.NewEffects, runs) {
			p.Pending = append(p.Pending, plugin.NewEffects...)
		}
	}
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
