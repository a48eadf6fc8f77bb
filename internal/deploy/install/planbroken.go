package install

import (
	"path"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/deploy/needs"
	"github.com/ceconv/ceconv/model"
)

// spareBroken keeps a file that fails to parse from costing what is installed. If
// the new version lacks something, the plan removes nothing of the plugin's. Old
// hooks cannot run on new glue or data, so if those would change, all stays as it is.
func (p *Plan) spareBroken(in *Install) {
	old := p.dest.records[in.Plugin]
	if len(in.Broken) == 0 || old == nil || old.Source != in.Source && !in.Moved || !in.Crippled && !loses(old, in.Bundle) {
		return
	}
	p.sparing[in.Plugin] = true
	whole := in.Crippled || p.changesGlue(old, in.Bundle)
	if whole {
		in.Origin, in.Bundle, in.Private, in.Needs = old.Origin, &emit.Bundle{}, nil, nil
	}
	p.report(versionKept(in.Plugin, in.Broken, whole))
}

// loses reports whether a bundle lacks an item of the record, or has fewer hooks
// for an event.
func loses(old *Record, b *emit.Bundle) bool {
	counts := map[model.Ref]int{}
	count := func(items []emit.Item, effects []emit.Effect, step int) {
		for _, item := range items {
			counts[item.Source] = step
		}
		for _, e := range effects {
			if e.Kind == "hook" {
				counts[model.Ref{Name: e.Name}] += step
			}
		}
	}
	count(old.Items, old.Effects, 1)
	count(b.Items, b.Effects, -1)
	for _, n := range counts {
		if n > 0 {
			return true
		}
	}
	return false
}

func (p *Plan) changesGlue(old *Record, b *emit.Bundle) bool {
	hashes := map[string]string{}
	for _, f := range old.Files {
		hashes[f.Path] = f.Hash
	}
	for _, f := range b.Files {
		hash, had := hashes[f.Path]
		if had && (p.dest.carriesHooks(old.Plugin, f.Path) || isGitFile(f.Path)) && hash != hashBytes([]byte(f.Content)) {
			return true
		}
	}
	return slices.ContainsFunc(b.Entries, func(e emit.Entry) bool {
		w, err := newWantedEntry(old.Plugin, e, p.dest.configKind(e.File).Merge)
		return err == nil && w.Append && !slices.ContainsFunc(old.Entries, func(o OwnedEntry) bool { return o.Hash == w.Hash })
	})
}

// keeps reports whether what a plugin has is safe from removal.
func (p *Plan) keeps(plugin string) bool { return p.stays(plugin) || p.sparing[plugin] }

// recordSpared adds to the new records what stays of the old ones.
func (p *Plan) recordSpared() error {
	for _, in := range p.request.Install {
		if !p.sparing[in.Plugin] {
			continue
		}
		r, old := p.next[in.Plugin], p.dest.records[in.Plugin]
		r.Broken, r.NeedsRuntime, r.Found = in.Broken, r.NeedsRuntime || old.NeedsRuntime, append(r.Found, old.Found...)
		r.Items = union(r.Items, old.Items, func(i emit.Item) model.Ref { return model.Ref{Kind: i.Kind, Name: i.Name} })
		r.Effects = union(r.Effects, old.Effects, func(e emit.Effect) emit.Effect { return e })
		r.Needs = union(r.Needs, old.Needs, func(n needs.Need) needs.Need { return n })
		r.Files = union(r.Files, old.Files, func(f OwnedFile) string { return f.Path })
		r.Private = union(r.Private, old.Private, func(v PrivateValue) string { return v.Variable })
		r.Entries = union(r.Entries, old.Entries, func(e OwnedEntry) string {
			if e.Append {
				return e.String() + e.Hash
			}
			return e.String()
		})
	}
	return nil
}

// union returns list, and then those of more whose key it lacks.
func union[T any, K comparable](list, more []T, key func(T) K) []T {
	has := map[K]bool{}
	for _, item := range list {
		has[key(item)] = true
	}
	return append(slices.Clip(list), slices.DeleteFunc(slices.Clone(more), func(item T) bool { return has[key(item)] })...)
}

// isGitFile reports whether a file is for git, and not for the host.
func isGitFile(name string) bool {
	return path.Base(name) == ".gitignore" || path.Base(name) == ".gitattributes"
}
