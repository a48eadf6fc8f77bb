// Package source turns what a user names (a folder, a git URL, owner/repo, a
// plugin's name) into parsed plugins, fetching with the user's git where needed.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/model"
)

// An Origin says where to read one plugin again. It holds no credentials.
type Origin struct {
	Path string `json:"path,omitempty"` // a folder on disk, or
	URL  string `json:"url,omitempty"`  // a repository, which may be on disk too
	Ref  string `json:"ref,omitempty"`  // its branch, tag or commit
	Dir  string `json:"dir,omitempty"`  // the plugin's folder in either, with slashes
	Name string `json:"name,omitempty"` // its name in the marketplace, or else its own

	// Scope is "project" or "user" if Path is a .claude folder.
	Scope string `json:"scope,omitempty"`

	// EnabledBy is the Scope of the set-up that the plugin came with, if it is
	// installed for that reason alone.
	EnabledBy string `json:"enabledBy,omitempty"`

	// Within is set for the personal part of a set-up, to the project that it is for.
	Within string `json:"within,omitempty"`

	// Remote is set for a folder outside the project that records it.
	Remote Remote `json:"remote,omitzero"`
}

// String returns the plugin's folder, or the repository and its ref.
func (o Origin) String() string {
	switch {
	case o.URL == "":
		return path.Join(filepath.ToSlash(o.Path), o.Dir)
	case o.Ref == "":
		return o.URL
	}
	return o.URL + "#" + o.Ref
}

// A Tree is one folder or one commit, parsed.
type Tree struct {
	*model.Source

	Root string // the folder on disk, until [Opener.Close]
	URL  string // where it was fetched from, if it was
}

// Locate returns a file of the tree as the user can find it: by its absolute
// path or, as a checkout does not last, under its repository's URL.
func (t *Tree) Locate(file string) string {
	switch {
	case file == "" || filepath.IsAbs(file) || IsURL(file):
		return file
	case t.URL != "":
		return t.URL + path.Clean("/"+file)
	}
	return filepath.Join(t.Root, file)
}

// Located returns a copy of diagnostics, with [Tree.Locate] applied.
func (t *Tree) Located(diagnostics []model.Diagnostic) []model.Diagnostic {
	located := make([]model.Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		d.File = t.Locate(d.File)
		located[i] = d
	}
	return located
}

// A Plugin is a plugin and where it came from.
type Plugin struct {
	*model.Plugin

	Tree   *Tree
	Origin Origin
	Commit string // of the repository that holds its files, if it was fetched

	// Missing lists its submodules and Git LFS files that did not arrive.
	Missing []string

	// Guessed is set if it was asked for by what may have been meant as a path.
	Guessed bool
}

// Loaded is all that some sources hold.
type Loaded struct {
	Trees       []*Tree
	Plugins     []*Plugin
	NotFetched  []string           // remote marketplace entries that were not asked for
	Diagnostics []model.Diagnostic // located
}

// Add appends what another source holds.
func (l *Loaded) Add(other *Loaded) {
	l.Trees = append(l.Trees, other.Trees...)
	l.Plugins = append(l.Plugins, other.Plugins...)
	l.NotFetched = append(l.NotFetched, other.NotFetched...)
	l.Diagnostics = append(l.Diagnostics, other.Diagnostics...)
}

// Fail records an error that cost one plugin, so that the rest can go on.
func (l *Loaded) Fail(err error) {
	d, ok := errors.AsType[model.Diagnostic](err)
	if !ok {
		d = model.Diagnostic{
			Rule: "source-unreadable", Severity: model.Error, What: err.Error(),
			Why: "The plugin cannot be read.", Fix: "Remove the cause and run the command again.",
		}
	}
	l.Diagnostics = append(l.Diagnostics, d)
}

// An Opener reads sources. Close it after the last use of a plugin's files.
type Opener struct {
	Env env.Env

	// Skip names the hosts' folders, which are no part of a plugin.
	Skip []string

	// Interactive lets git ask for a password.
	Interactive bool

	// Fetching, if not nil, is told of each repository before a folder is made for it.
	Fetching func(repository string)

	// Progress, if not nil, gets git's lines of progress during an Interactive fetch.
	Progress func(line string)

	checkouts map[Origin]*checkout
	remotes   map[string]Remote // by folder
	lock      *flock.Flock      // in the folder that holds the checkouts
}

// A Request is a source as the user gave it.
type Request struct {
	Source  string
	Ref     string   // a branch, tag or commit
	Plugins []string // all of them, if empty
}

// Open reads a source. Faults that leave something to use are in the result.
func (o *Opener) Open(ctx context.Context, req Request) (*Loaded, error) {
	from, names, err := o.resolve(ctx, req)
	if err != nil {
		return nil, err
	}
	loaded, err := o.load(ctx, from, names)
	if err == nil && isShorthand(req.Source) && !o.IsLocal(req.Source) {
		for _, p := range loaded.Plugins {
			p.Guessed = true
		}
	}
	return loaded, err
}

// Reopen reads the named plugins as they now are at a recorded origin.
func (o *Opener) Reopen(ctx context.Context, from Origin, names ...string) (*Loaded, error) {
	from, _ = o.Moved(ctx, from)
	if from.Remote.URL != "" && !isDir(from.Folder()) {
		return o.loadRemote(ctx, from, names)
	}
	return o.load(ctx, from, names)
}

// OpenClaudeHome reads the user's own agents, commands, skills and servers from
// dir, or from where Claude Code keeps them if dir is empty.
func (o *Opener) OpenClaudeHome(ctx context.Context, dir string) (*Loaded, error) {
	home, err := o.claudeHome()
	if err != nil {
		return nil, err
	}
	dir = o.Env.Abs(cmp.Or(dir, home))
	if !isDir(dir) {
		return nil, model.Diagnostic{
			Rule: "source-missing", Severity: model.Error, What: fmt.Sprintf("there is no folder %q", dir),
			Why: "Your own agents, commands, skills and servers are read from Claude Code's folder.",
			Fix: "Give that folder with --claude-home.",
		}
	}
	return o.load(ctx, Origin{Path: dir, Scope: scopeUser}, nil)
}
