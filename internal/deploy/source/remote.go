package source

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
)

// A Remote says where someone who lacks a folder can fetch it.
type Remote struct {
	URL string `json:"url"`
	Ref string `json:"ref,omitempty"` // a branch other than the default one
	Dir string `json:"dir,omitempty"` // the folder's place in the repository
}

// Same reports whether two remotes differ only as the SSH and HTTPS addresses of
// one repository do.
func (r Remote) Same(other Remote) bool {
	plain := func(r Remote) Remote {
		if _, rest, ok := strings.Cut(r.URL, "://"); ok {
			r.URL = rest
		}
		r.URL = strings.Replace(r.URL[strings.Index(r.URL, "@")+1:], ":", "/", 1)
		r.URL = strings.TrimSuffix(strings.TrimRight(r.URL, "/"), ".git")
		return r
	}
	return plain(r) == plain(other)
}

// Folder returns the folder on this disk that an origin reads, or "".
func (o Origin) Folder() string {
	if IsURL(o.URL) {
		return ""
	}
	return cmp.Or(o.Path, o.URL)
}

// RemoteOf returns the remote of the repository that holds a folder, or the zero
// value if there is none.
func (o *Opener) RemoteOf(ctx context.Context, dir string) Remote {
	r, known := o.remotes[dir] // a marketplace's plugins all ask about one folder
	if known {
		return r
	}
	if root := repositoryOf(dir); root == dir {
		r = o.readRemote(ctx, root)
	} else if root != "" {
		if r = o.RemoteOf(ctx, root); r.URL != "" {
			r.Dir = subfolder(root, dir)
		}
	}
	if o.remotes == nil {
		o.remotes = map[string]Remote{}
	}
	o.remotes[dir] = r
	return r
}

func (o *Opener) readRemote(ctx context.Context, root string) Remote {
	settings := o.gitConfig(ctx, root, "--local", `^(remote|branch)\.`)
	var names []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if name, ok := strings.CutSuffix(key, ".url"); ok {
			names = append(names, strings.TrimPrefix(name, "remote."))
		}
	}
	if len(names) == 0 {
		return Remote{}
	}
	branch, _ := o.git(ctx, root, "symbolic-ref", "--quiet", "--short", "HEAD") // a detached HEAD has none
	name, ref := settings["branch."+branch+".remote"], strings.TrimPrefix(settings["branch."+branch+".merge"], "refs/heads/")
	if !slices.Contains(names, name) {
		name, ref = names[max(0, slices.Index(names, "origin"))], ""
	}
	if ref != "" {
		head, err := o.git(ctx, root, "symbolic-ref", "--quiet", "refs/remotes/"+name+"/HEAD")
		if head == path.Join("refs/remotes", name, ref) || err != nil && (ref == "main" || ref == "master") {
			ref = ""
		}
	}
	address := settings["remote."+name+".url"]
	if !filepath.IsAbs(address) && !strings.Contains(address, ":") {
		address = filepath.Join(root, address)
	}
	return Remote{URL: Redact(address), Ref: ref}
}

// loadRemote reads a recorded folder that is not on this disk from its remote.
// The plugins keep the recorded origin, so that the record is the same for all.
func (o *Opener) loadRemote(ctx context.Context, from Origin, names []string) (*Loaded, error) {
	remote := Origin{URL: from.Remote.URL, Ref: cmp.Or(from.Ref, from.Remote.Ref), Dir: from.Dir, Scope: from.Scope}
	loaded, err := o.loadBelow(ctx, remote, from.Remote.Dir, names)
	if err != nil {
		return nil, err
	}
	for _, p := range loaded.Plugins {
		if from.Path != "" && p.Tree == loaded.Trees[0] {
			p.Commit = "" // as for one who has the folder
		}
		from.Name = p.Origin.Name
		p.Origin = from
	}
	return loaded, nil
}

// A knownMarketplace is one that the user has added to Claude Code.
type knownMarketplace struct {
	InstallLocation string
	Source          marketplaceSource
}

// A marketplaceSource is the "source" object by which Claude Code adds a marketplace.
type marketplaceSource struct{ Source, Repo, URL, Ref string }

func knownMarketplaces(home string) map[string]knownMarketplace {
	known := map[string]knownMarketplace{}
	if data, err := os.ReadFile(filepath.Join(home, "plugins", "known_marketplaces.json")); err == nil {
		_ = json.Unmarshal(data, &known) // Claude Code's own file; the usual place is tried next
	}
	clones, _ := os.ReadDir(filepath.Join(home, "plugins", "marketplaces"))
	for _, e := range clones {
		m := known[e.Name()]
		m.InstallLocation = cmp.Or(m.InstallLocation, filepath.Join(home, "plugins", "marketplaces", e.Name()))
		known[e.Name()] = m
	}
	return known
}

func (o *Opener) repositoryOfMarketplace(m knownMarketplace) string {
	switch {
	case m.Source.Source == "github" && isShorthand(m.Source.Repo):
		return o.repositoryURL(m.Source.Repo)
	case m.Source.Source == "git":
		return m.Source.URL
	}
	return ""
}

// marketplaceOrigin returns where a marketplace of Claude Code's comes from. Its
// clone is the user's alone, so the origin is the repository.
func (o *Opener) marketplaceOrigin(ctx context.Context, home string, m knownMarketplace, ref string) (Origin, bool) {
	from := Origin{URL: o.repositoryOfMarketplace(m), Ref: cmp.Or(ref, m.Source.Ref)}
	if from.URL != "" || m.InstallLocation == "" {
		return from, from.URL != ""
	}
	dir := filename.Real(m.InstallLocation)
	if filepath.Dir(dir) == filename.Real(filepath.Join(home, "plugins", "marketplaces")) && isRepository(dir) {
		if r := o.RemoteOf(ctx, dir); r.URL != "" {
			return Origin{URL: r.URL, Ref: cmp.Or(from.Ref, r.Ref)}, true
		}
	}
	return o.localOrigin(dir, ref), isMarketplace(dir)
}

// useClone takes a marketplace's commit from Claude Code's clone, which needs no
// network and is what Claude Code runs.
func (o *Opener) useClone(ctx context.Context, from Origin, m knownMarketplace) {
	if from.URL != "" && m.InstallLocation != "" && isRepository(m.InstallLocation) {
		_, _ = o.checkOut(ctx, from, m.InstallLocation, "") // if the clone is partial, the repository is asked
	}
}

// Moved returns the repository of an origin that is a clone of Claude Code's, as
// records of the first release have it.
func (o *Opener) Moved(ctx context.Context, from Origin) (Origin, bool) {
	home, err := o.claudeHome()
	if from.Folder() == "" || err != nil || filepath.Dir(from.Folder()) != filename.Real(filepath.Join(home, "plugins", "marketplaces")) {
		return from, false
	}
	m := knownMarketplaces(home)[filepath.Base(from.Folder())]
	to, ok := o.marketplaceOrigin(ctx, home, m, from.Ref)
	if !ok || to.Folder() == from.Folder() {
		return from, false
	}
	to.EnabledBy = from.EnabledBy
	return to, true
}
