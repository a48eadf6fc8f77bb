package source

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/model"
)

const (
	scopeUser    = "user"
	scopeProject = "project"
)

// upstream returns the repository in which a bare name is looked up.
func (o *Opener) upstream() string {
	address := strings.TrimSpace(o.Env.Get("COMPOUND_PLUGIN_GITHUB_SOURCE"))
	if address != "" && exists(o.Env.Abs(address)) {
		return filename.Real(o.Env.Abs(address))
	}
	return o.repositoryURL(cmp.Or(address, "https://github.com/EveryInc/compound-engineering-plugin"))
}

// IsLocal reports whether a source is found on disk, with nothing to fetch.
func (o *Opener) IsLocal(source string) bool { return o.localFolder(source) != "" }

func (o *Opener) localFolder(source string) string {
	switch name := o.Env.Abs(source); {
	case source == "":
		return ""
	case isDir(name):
		return name
	case IsName(source) && isDir(o.Env.Dir, "plugins", source):
		return filepath.Join(o.Env.Dir, "plugins", source)
	case filepath.Base(name) == ".claude" && o.isProject(filename.Real(filepath.Dir(name))):
		return name // the project's set-up is all outside that folder
	case exists(name) && filepath.Base(filepath.Dir(filename.Real(name))) == ".claude-plugin":
		return filepath.Dir(filepath.Dir(filename.Real(name))) // a manifest stands for its plugin
	}
	return ""
}

// resolve decides what a source means. Until it is loaded, the origin's URL
// keeps its credentials.
func (o *Opener) resolve(ctx context.Context, req Request) (Origin, []string, error) {
	text := req.Source
	if dir := o.localFolder(text); dir != "" {
		return o.localOrigin(dir, req.Ref), req.Plugins, nil
	}
	if exists(o.Env.Abs(text)) && !IsName(text) {
		return Origin{}, nil, notFound(fmt.Sprintf("%s is a file, not a folder", text))
	}
	name, market, qualified := strings.Cut(text, "@")
	if qualified && IsName(name) && (!IsURL(text) || IsURL(market) || o.IsLocal(market)) {
		from, err := o.resolveMarketplace(ctx, market, req.Ref)
		return from, append([]string{name}, req.Plugins...), err
	}
	if IsName(text) {
		return o.resolveName(ctx, req)
	}
	if from, ok := o.remoteOrigin(text); ok {
		from.Ref = cmp.Or(req.Ref, from.Ref)
		return from, req.Plugins, nil
	}
	siblings, _ := List(filepath.Dir(o.Env.Abs(text))) // for a hint only
	return Origin{}, nil, notFound(fmt.Sprintf("there is no folder %q%s", Redact(text), nearest.Hint(filepath.Base(text), siblings)))
}

func notFound(what string) error {
	return model.Diagnostic{
		Rule: "source-missing", Severity: model.Error, What: what,
		Why: "A source can be a folder (of a plugin, of a marketplace, or .claude), a git URL, owner/repo or a plugin's name.",
		Fix: "Check the spelling. A path starts from the current folder.",
	}
}

func (o *Opener) localOrigin(dir, ref string) Origin {
	resolved := filename.Real(dir)
	home, _ := o.claudeHome() // with no home, no folder is the user's own
	switch {
	case ref != "" || isBare(dir):
		root := cmp.Or(repositoryOf(resolved), resolved) // or else git will say that it is no repository
		return Origin{URL: root, Ref: ref, Dir: subfolder(root, resolved)}
	case home != "" && resolved == filename.Real(home):
		return Origin{Path: home, Scope: scopeUser}
	case filepath.Base(dir) == ".claude":
		return Origin{Path: filepath.Join(filename.Real(filepath.Dir(dir)), ".claude"), Scope: scopeProject}
	}
	root := enclosingMarketplace(resolved)
	if root == resolved && o.isProject(root) {
		return o.localOrigin(filepath.Join(root, ".claude"), "")
	}
	return Origin{Path: root, Dir: subfolder(root, resolved)}
}

func subfolder(root, dir string) string {
	if rel, err := filepath.Rel(root, dir); err == nil && rel != "." {
		return filepath.ToSlash(rel)
	}
	return ""
}

// remoteOrigin reads a URL or owner/repo with an optional "#ref", and the
// address of a folder as GitHub shows it.
func (o *Opener) remoteOrigin(text string) (Origin, bool) {
	address, ref, _ := strings.Cut(text, "#")
	if !IsURL(address) {
		if repo, at, ok := strings.Cut(address, "@"); ok {
			address, ref = repo, at
		}
		owner, _, _ := strings.Cut(address, "/")
		if !isShorthand(address) || isDir(o.Env.Dir, owner) { // the latter is a mistyped path
			return Origin{}, false
		}
	}
	from := Origin{URL: o.repositoryURL(address), Ref: ref}
	if repo, rest, ok := strings.Cut(address, "/tree/"); ok && strings.HasPrefix(Redact(repo), "https://github.com/") {
		from.URL = repo
		from.Ref, from.Dir, _ = strings.Cut(strings.TrimSuffix(rest, "/"), "/")
	}
	return from, true
}

// resolveName looks in the current folder's marketplace, then upstream.
func (o *Opener) resolveName(ctx context.Context, req Request) (Origin, []string, error) {
	name := req.Source
	if slices.Contains(readCatalogue(o.Env.Dir).names(), name) {
		return o.localOrigin(o.Env.Dir, req.Ref), append([]string{name}, req.Plugins...), nil
	}
	local, _ := List(o.Env.Abs("plugins")) // for a hint only
	from := Origin{URL: o.upstream(), Ref: req.Ref}
	c, err := o.fetch(ctx, from.URL, from.Ref)
	if err != nil {
		return from, nil, notFound(fmt.Sprintf("there is no folder %s or plugins/%s%s; %v", name, name, nearest.Hint(name, local), err))
	}
	o.complete(ctx, c, ".claude-plugin", "plugins/"+name)
	if isDir(c.dir, "plugins", name) {
		from.Dir = "plugins/" + name
		return from, req.Plugins, nil
	}
	listed := readCatalogue(c.dir).names()
	if slices.Contains(listed, name) {
		return from, append([]string{name}, req.Plugins...), nil
	}
	remote, _ := List(filepath.Join(c.dir, "plugins"))
	return from, nil, notFound(fmt.Sprintf("there is no folder %s or plugins/%s, and %s has no plugin of that name%s",
		name, name, Redact(from.URL), nearest.Hint(name, slices.Concat(local, remote, listed))))
}

// resolveMarketplace reads what follows the "@" of name@marketplace: a source,
// or the name of the current folder's marketplace, of one that Claude Code has
// fetched, or of the upstream one.
func (o *Opener) resolveMarketplace(ctx context.Context, market, ref string) (Origin, error) {
	if !IsName(market) || isMarketplace(o.Env.Abs(market)) {
		from, _, err := o.resolve(ctx, Request{Source: market, Ref: ref})
		return from, err
	}
	if readCatalogue(o.Env.Dir).Name == market {
		return o.localOrigin(o.Env.Dir, ref), nil
	}
	if home, err := o.claudeHome(); err == nil {
		m := knownMarketplaces(home)[market]
		if from, ok := o.marketplaceOrigin(ctx, home, m, ref); ok {
			if ref == "" {
				o.useClone(ctx, from, m)
			}
			return from, nil
		}
	}
	from := Origin{URL: o.upstream(), Ref: ref}
	if c, err := o.fetch(ctx, from.URL, ref); err == nil && readCatalogue(c.dir).Name == market {
		return from, nil
	}
	return from, model.Diagnostic{
		Rule: "marketplace-unknown", Severity: model.Error,
		What: fmt.Sprintf("no marketplace named %q was found", market),
		Why:  "A name is looked up in the current folder, among those added to Claude Code, and in " + Redact(from.URL) + ".",
		Fix:  "Put the marketplace's folder, git URL or owner/repo after the @.",
	}
}
