package ceconv

import (
	"cmp"
	"context"

	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A Request names a source as a user would.
type Request struct {
	// Source is a folder (of a plugin, of a marketplace, or .claude), a git URL,
	// owner/repo, NAME@MARKETPLACE, or a plugin's name.
	Source string

	Ref     string   // the branch, tag or commit to fetch
	Plugins []string // the plugins to take from a marketplace; all, if it is empty
}

// A Source is the plugins that some requests led to.
type Source struct {
	Plugins []*Plugin

	// NotFetched names a marketplace's entries in other repositories. One is
	// fetched only if a request names it.
	NotFetched []string

	// Diagnostics are the faults that left something to use. Their files are
	// absolute paths, or lie under a repository's URL.
	Diagnostics []model.Diagnostic

	parts []sourcePart
}

// A sourcePart is what one request led to.
type sourcePart struct {
	Request
	*source.Loaded
}

// A Plugin is a plugin and where it came from.
type Plugin struct {
	*model.Plugin

	Listed string // its name in its marketplace, or else its own
	Commit string // of the repository that holds its files, if it was fetched

	loaded *source.Plugin
}

func newPlugin(p *source.Plugin) *Plugin { return &Plugin{p.Plugin, p.Origin.Name, p.Commit, p} }

// Locate returns a file that the plugin's model names as a user can find it: by
// its absolute path or, if it was fetched, under its repository's URL.
func (p *Plugin) Locate(file string) string { return p.loaded.Tree.Locate(file) }

// Open reads sources, and fetches them where needed. It runs none of their code.
// It fails if one cannot be read at all.
func (c *Converter) Open(ctx context.Context, requests ...Request) (*Source, error) {
	s := &Source{}
	for _, r := range requests {
		loaded, err := c.opener.Open(ctx, source.Request(r))
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		s.add(r, loaded)
	}
	return s, nil
}

// OpenSetup reads the user's own Claude Code set-up from dir, or from where
// Claude Code keeps it if dir is empty.
func (c *Converter) OpenSetup(ctx context.Context, dir string) (*Source, error) {
	loaded, err := c.opener.OpenClaudeHome(ctx, dir)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s := &Source{}
	s.add(Request{Source: dir}, loaded)
	return s, nil
}

func (s *Source) add(r Request, loaded *source.Loaded) {
	for _, p := range loaded.Plugins {
		s.Plugins = append(s.Plugins, newPlugin(p))
	}
	s.NotFetched = append(s.NotFetched, loaded.NotFetched...)
	s.Diagnostics = append(s.Diagnostics, secrets.Masked(loaded.Diagnostics)...)
	s.parts = append(s.parts, sourcePart{r, loaded})
}

// current returns the plugins with their origins, and with their models as they now are.
func (s *Source) current() []*source.Plugin {
	plugins := make([]*source.Plugin, len(s.Plugins))
	for i, p := range s.Plugins {
		plugins[i] = new(*p.loaded)
		plugins[i].Plugin, plugins[i].Commit = p.Plugin, p.Commit
	}
	return plugins
}

// List returns the names of the folders in dir that hold a plugin, and reads none of them.
func (c *Converter) List(dir string) ([]string, error) { return source.List(c.env.Abs(dir)) }

// IsLocal reports whether a source is on disk, with nothing to fetch.
func (c *Converter) IsLocal(source string) bool { return c.opener.IsLocal(source) }

// Masked returns a copy of the plugin that may be shown or logged as JSON: what
// may be a secret in its servers, hooks and settings reads as ***.
func (p *Plugin) Masked() *Plugin {
	return &Plugin{secrets.MaskPlugin(p.Plugin), p.Listed, p.Commit, p.loaded}
}
