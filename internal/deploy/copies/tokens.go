package copies

import (
	"cmp"
	"path"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/validate"
	"github.com/ceconv/ceconv/model"
)

// maxSearched is the size from which a file is taken for a build.
const maxSearched = 1 << 20

// searchedText returns the text of a file that someone may have written, as opposed to
// a package or a large build.
func searchedText(f emit.File, from model.File) string {
	switch {
	case f.Content != "" || from.Size > maxSearched || privacy.InPackage(f.Path):
		return f.Content
	case from.Text != nil:
		return from.Text.Content
	}
	return f.Text()
}

// holdSecrets reports, for each file of a bundle, whether its source holds a secret. A plugin is
// written to be shared, so in one only a well-known kind of token counts.
func holdSecrets(p *source.Plugin, b *emit.Bundle, sources []model.File) []bool {
	holds := make([]bool, len(b.Files))
	parallel.Each(len(b.Files), func(i int) {
		switch f, from := b.Files[i], sources[i]; {
		case p.IsOwn():
			holds[i] = secret.InFile(searchedText(f, from))
		case from.Path != "" || !slice.Among(path.Ext(f.Path), ".js .mjs .sh .ps1"): // generated code holds no text of a plugin's
			text, isDocument := searchedText(f, from), from.Path == "" || path.Ext(from.Path) == ".md"
			holds[i] = secret.TokenInFile(text) && (!isDocument || validate.HoldsToken(text))
		}
	})
	return holds
}

// Leaks returns an error for each file of a plugin on disk through which a package would publish a secret.
func Leaks(p *source.Plugin, b *emit.Bundle) (errs []error) {
	if !p.IsLocal() {
		return nil
	}
	sources, seen := sourcesOf(p.Plugin, b), map[string]bool{}
	for i, holds := range holdSecrets(p, b, sources) {
		if name := cmp.Or(sources[i].Path, "the converted file "+b.Files[i].Path); holds && !seen[name] {
			seen[name] = true
			errs = append(errs, model.Diagnostic{
				Rule: "literal-secret", Severity: model.Error, Pos: model.Pos{File: p.Tree.Locate(path.Join(p.Dir, sources[i].Path))}, Subject: name,
				What: name + " has what looks like a secret",
				Why:  "A package is published, so nothing was written.",
				Fix:  "Read the secret from a variable instead. If it is only a sample, put the word \"example\" in it.",
			})
		}
	}
	return errs
}
