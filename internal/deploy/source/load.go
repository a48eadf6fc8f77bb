package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// load reads the named plugins at an origin, or all that need no further fetch.
func (o *Opener) load(ctx context.Context, from Origin, names []string) (*Loaded, error) {
	return o.loadBelow(ctx, from, "", names)
}

// loadBelow is load, with a folder of the origin's repository as the source.
func (o *Opener) loadBelow(ctx context.Context, from Origin, folder string, names []string) (*Loaded, error) {
	tree, c := &Tree{Root: from.Path}, &checkout{}
	opts := parser.Options{Name: filepath.Base(from.Path), Dir: from.Dir, Plugins: names}
	var missing map[string]error
	switch {
	case from.URL != "":
		var err error
		if !fs.ValidPath(cmp.Or(folder, ".")) {
			return nil, notFound(fmt.Sprintf("the folder %q leaves its repository", folder))
		} else if c, err = o.fetch(ctx, from.URL, from.Ref); err != nil {
			return nil, err
		}
		from.URL = Redact(from.URL)
		missing = o.complete(ctx, c, o.neededFolders(ctx, c, folder, from, names)...)
		tree, opts.Name = &Tree{Root: c.dir, URL: from.URL}, repositoryName(from.URL)
		if from.Scope != "" {
			opts = parser.Options{Scope: parser.ProjectScope, Dir: path.Base(folder), Plugins: names}
			folder = path.Dir(folder)
		}
		if folder != "" && folder != "." {
			tree, opts.Name = &Tree{Root: filepath.Join(c.dir, folder), URL: from.URL + "/" + folder}, path.Base(folder)
			if filename.Real(tree.Root) != filepath.Join(filename.Real(c.dir), folder) || !isDir(tree.Root) {
				return nil, notFound(fmt.Sprintf("%s has no folder %q", from.URL, folder))
			}
		}
	case !isDir(from.Path) && (from.Scope != scopeProject || !o.isProject(filepath.Dir(from.Path))):
		return nil, notFound(fmt.Sprintf("there is no folder %q", from.Path))
	case from.Scope == scopeUser:
		// People link their own skills from anywhere on the disk.
		tree.Root = filepath.VolumeName(from.Path) + string(filepath.Separator)
		opts = parser.Options{Scope: parser.UserScope, Dir: subfolder(tree.Root, from.Path), Plugins: names}
	case from.Scope != "":
		tree.Root = filepath.Dir(from.Path)
		opts = parser.Options{Scope: parser.ProjectScope, Dir: filepath.Base(from.Path), Plugins: names, Ignored: gitignore.Ask(ctx, o.Env, tree.Root)}
	}
	loaded, err := o.readTree(tree, opts, c, missing, func(p *model.Plugin) Origin { return originOf(p, from) })
	if err != nil {
		return nil, err
	}
	if tree.Marketplace == nil || from.Dir != "" {
		return loaded, nil
	}
	for _, entry := range tree.Marketplace.Entries {
		switch {
		case entry.Remote == nil:
		case len(names) == 0:
			loaded.NotFetched = append(loaded.NotFetched, entry.Name)
		case slices.Contains(names, entry.Name):
			from.Name = entry.Name
			if err := o.loadEntry(ctx, loaded, tree, entry, from); err != nil {
				loaded.Fail(err)
			}
		}
	}
	return loaded, nil
}

// neededFolders returns the folders of a checkout that the named plugins are in.
func (o *Opener) neededFolders(ctx context.Context, c *checkout, folder string, from Origin, names []string) []string {
	if len(c.gaps) == 0 || from.Dir != "" {
		return []string{path.Join(folder, from.Dir)}
	}
	folders := []string{path.Join(folder, ".claude-plugin")}
	o.complete(ctx, c, folders...)
	entries := readCatalogue(filepath.Join(c.dir, folder)).Entries
	if len(entries) == 0 {
		return []string{folder}
	}
	for _, e := range entries {
		if e.Remote == nil && (len(names) == 0 || slices.Contains(names, e.Name)) {
			folders = append(folders, path.Join(folder, e.Dir))
		}
	}
	return folders
}

// readTree parses a tree, which is all or part of c if it was fetched.
func (o *Opener) readTree(tree *Tree, opts parser.Options, c *checkout, missing map[string]error, origin func(*model.Plugin) Origin) (*Loaded, error) {
	opts.Machine, opts.Skip = o.machine(), o.Skip
	if err := tree.parse(opts); err != nil {
		errs := []error{err}
		for _, d := range missingDiagnostics(c, missing) {
			errs = append(errs, d)
		}
		return nil, errors.Join(errs...)
	}
	loaded := &Loaded{Trees: []*Tree{tree}, Diagnostics: append(tree.Located(tree.Diagnostics), missingDiagnostics(c, missing)...)}
	for _, p := range tree.Plugins {
		plugin := &Plugin{Plugin: p, Tree: tree, Origin: origin(p), Commit: c.commit}
		for _, name := range slices.Sorted(maps.Keys(missing)) {
			if len(below(name, c.withLinked([]string{path.Join(subfolder(c.dir, tree.Root), p.Dir)}))) > 0 {
				plugin.Missing = append(plugin.Missing, name)
			}
		}
		loaded.Plugins = append(loaded.Plugins, plugin)
	}
	return loaded, nil
}

func (t *Tree) parse(opts parser.Options) (err error) {
	opts.Root = t.Root
	t.Source, err = parser.Load(newDisk(t.Root), opts)
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		d.File = t.Locate(d.File)
		return d
	}
	return err
}

// originOf narrows a source's origin to one of its plugins.
func originOf(p *model.Plugin, from Origin) Origin {
	from.Name = p.Name
	if p.Entry != nil {
		from.Name = p.Entry.Name
	}
	switch {
	case from.Scope != "":
	case from.URL != "" && p.Entry != nil:
		from.Dir = "" // follow the entry, should a later commit move the folder
	case p.Dir != ".":
		from.Dir = p.Dir
	}
	return from
}

func repositoryName(address string) string {
	address = strings.TrimRight(address, `/\`)
	return strings.TrimSuffix(address[strings.LastIndexAny(address, `/\:`)+1:], ".git")
}

// loadEntry fetches a remote entry of a marketplace and adds it to loaded. Its
// origin stays the marketplace, so that an update follows a new pin.
func (o *Opener) loadEntry(ctx context.Context, loaded *Loaded, market *Tree, entry model.Entry, from Origin) error {
	entry = locateEntry(entry, market)
	remote, err := o.remoteOf(entry, market)
	if err != nil {
		return err
	}
	c, err := o.fetch(ctx, remote.URL, remote.Ref)
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		d.Pos, d.Subject = entry.At, entry.Name
		return d
	} else if err != nil {
		return err
	}
	tree, opts := &Tree{Root: c.dir, URL: Redact(remote.URL)}, parser.Options{Name: entry.Name, Dir: remote.Dir, Entry: &entry}
	read, err := o.readTree(tree, opts, c, o.complete(ctx, c, remote.Dir), func(*model.Plugin) Origin { return from })
	if err == nil {
		loaded.Add(read)
	}
	return err
}

// locateEntry makes an entry's places true in another tree than its own.
func locateEntry(entry model.Entry, market *Tree) model.Entry {
	entry.At.File = market.Locate(entry.At.File)
	entry.Fields = slices.Clone(entry.Fields)
	for i := range entry.Fields {
		entry.Fields[i].At.File = entry.At.File
	}
	return entry
}

// remoteOf reads the "source" object of a marketplace entry.
func (o *Opener) remoteOf(entry model.Entry, market *Tree) (Origin, error) {
	text := func(key string) string { s, _ := entry.Remote[key].(string); return s }
	fault := func(fix, format string, args ...any) error {
		return model.Diagnostic{
			Rule: "entry-source", Severity: model.Error, Pos: entry.At, Subject: entry.Name,
			What: fmt.Sprintf("the plugin %q ", entry.Name) + fmt.Sprintf(format, args...),
			Why:  `ceconv fetches the sources "github", "url" and "git-subdir", with git, and runs no installer.`,
			Fix:  fix,
		}
	}
	kind, key := text("source"), "url"
	if kind == "github" {
		key = "repo"
	}
	address, dir := text(key), path.Clean("./"+text("path"))
	switch {
	case !slices.Contains([]string{"github", "url", "git-subdir"}, kind):
		return Origin{}, fault("Download the plugin yourself, and give ceconv its folder.", "has a source of the kind %q", kind)
	case address == "":
		return Origin{}, fault("Name the repository in the entry's source.", "has a source with no %q", key)
	case !fs.ValidPath(dir):
		return Origin{}, fault("Give a path within the repository.", "has the path %q, which leaves its repository", text("path"))
	case text("sha") != "" && !isHash(text("sha")):
		return Origin{}, fault(`Give the commit's hash, or use "ref" for a branch or tag.`, "is pinned to %q, which is no commit", text("sha"))
	}
	if !IsURL(address) && !isShorthand(address) && !filepath.IsAbs(address) {
		if err := checkFetchable(address, ""); err != nil {
			return Origin{}, fault("Give a git URL or owner/repo.", "cannot be fetched: %v", err)
		}
		address = filepath.Join(market.Root, address)
	}
	return Origin{URL: o.repositoryURL(address), Ref: cmp.Or(text("sha"), text("ref")), Dir: dir}, nil
}

// A catalogue is a marketplace's name and entries, or empty if there is none.
type catalogue struct{ model.Marketplace }

func readCatalogue(dir string) catalogue {
	if !isMarketplace(dir) {
		return catalogue{}
	}
	src, err := parser.Load(os.DirFS(dir), parser.Options{Plugins: []string{}}) // the entries alone
	if err != nil || src.Marketplace == nil {
		return catalogue{}
	}
	return catalogue{*src.Marketplace}
}

func (c catalogue) names() []string {
	var names []string
	for _, e := range c.Entries {
		names = append(names, e.Name)
	}
	return names
}
