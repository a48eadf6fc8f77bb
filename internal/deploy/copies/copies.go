// Package copies decides which of a plugin's files are copied, and who may read each copy.
package copies

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// WithoutLitter returns a plugin without the files that tools and systems leave.
func WithoutLitter(p *model.Plugin) *model.Plugin {
	isLitter := func(f model.File) bool { return privacy.IsLitter(f.Path) }
	if slices.ContainsFunc(p.Files, isLitter) {
		p = new(*p)
		p.Files = slices.DeleteFunc(slices.Clone(p.Files), isLitter)
	}
	return p
}

// Guard drops from a bundle what the plugin's author keeps private, and
// makes no file more readable than its source. It returns the paths that only
// the user may read and that git must not commit. holding names the files
// of the source from which secrets were taken.
func Guard(ctx context.Context, e env.Env, place install.Place, p *source.Plugin, holding map[string]bool, b *emit.Bundle) map[string]bool {
	personal := map[string]bool{}
	if !p.IsLocal() {
		return personal
	}
	verdicts := privacy.Judge(ctx, e, p.Plugin, p.Tree.Locate(p.Dir), p.IsOwn())
	sources := sourcesOf(p.Plugin, b)
	secrets, files := holdSecrets(p, b, sources), b.Files[:0]
	for i, f := range b.Files {
		from, at := sources[i], model.Pos{File: path.Join(p.Dir, sources[i].Path)}
		verdict := verdicts[from.Path]
		if from.Path == "" && place.Host.Verbatim { // it is made of the source's hooks and servers
			from.Path, at, secrets[i] = path.Base(f.Path), p.At, secrets[i] || len(holding) > 0
		}
		// A component's own hooks reach only a plain copy of it.
		if secrets[i] || holding[at.File] && f.FS != nil {
			verdict = max(verdict, privacy.Personal)
		}
		switch f.Umask |= privacy.Umask(from.Mode); verdict {
		case privacy.LeftOut:
			b.Diagnostics = append(b.Diagnostics, privateLeftOut(at, from.Path))
			continue
		case privacy.Personal:
			if f.Umask, personal[f.Path] = 0o077, true; place.Project != "" {
				b.Diagnostics = append(b.Diagnostics, keptPersonal(at, cmp.Or(from.Path, "the converted file "+f.Path)))
			}
		}
		if p.IsOwn() && place.Project == "" && path.Dir(f.Path) == layout.Plugin(p.Name) {
			f.Umask = 0o077 // it is made of the user's settings
		}
		files = append(files, f)
	}
	b.Files, b.Diagnostics = files, slice.Distinct(b.Diagnostics)
	return personal
}

// sourcesOf returns what each of a bundle's files is a copy or a conversion of, or zero.
func sourcesOf(p *model.Plugin, b *emit.Bundle) []model.File {
	paths, items := map[model.Ref]string{}, map[string]string{}
	for _, a := range p.Agents {
		paths[a.Ref()] = a.Path
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		paths[prompt.Ref()] = prompt.Path
	}
	for _, item := range b.Items {
		items[item.Path] = paths[item.Source]
	}
	bySource := make(map[string]int, len(p.Files))
	for i, f := range p.Files {
		bySource[f.Source] = i
	}
	sources := make([]model.File, len(b.Files))
	for i, f := range b.Files {
		at, ok := bySource[f.Source]
		if !ok {
			at, ok = slices.BinarySearchFunc(p.Files, items[f.Path], func(f model.File, name string) int { return strings.Compare(f.Path, name) })
		}
		if ok {
			sources[i] = p.Files[at]
		}
	}
	return sources
}

func privateLeftOut(at model.Pos, name string) model.Diagnostic {
	return model.Diagnostic{
		Rule: "private-left-out", Severity: model.Note, Pos: at, Subject: name,
		What: name + " is not copied",
		Why:  "A file that git ignores, that only its owner can read, or that is named like a secret, is not copied.",
		Fix:  "If the plugin needs it and it may be shared, add it to the plugin's repository with git add --force.",
	}
}

func keptPersonal(at model.Pos, name string) model.Diagnostic {
	return model.Diagnostic{
		Rule: "private-copy", Severity: model.Warning, Pos: at, Subject: name,
		What: fmt.Sprintf("%s is private or holds a secret, so its copy is for you alone", name),
		Why:  "Only you can read the copy, and git ignores it, so a clone of the project lacks it.",
		Fix:  "To share it, write ${VARIABLE} in place of each secret and commit the source. If git tracks an earlier copy, run git rm --cached on that.",
	}
}
