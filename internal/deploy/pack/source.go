package pack

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/base/usergit"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/deploy/copies"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// readSource chooses the output, and takes from the plugins all that may be published.
func (k *packing) readSource(ctx context.Context, tree *source.Tree) error {
	if len(k.plugins) == 0 || slices.ContainsFunc(k.plugins, (*source.Plugin).IsOwn) {
		return errors.Join(append(errorsIn(k.Diagnostics), model.Diagnostic{
			Rule: "nothing-to-pack", What: "the source holds no plugin to pack",
			Why: "A package is made of a plugin, or of the plugins in a marketplace's own repository. A .claude folder is not a plugin.",
			Fix: "Give pack a folder that has .claude-plugin/plugin.json or .claude-plugin/marketplace.json.",
		})...)
	}
	if err := k.chooseOutput(tree); err != nil {
		return err
	}
	k.release.Name, k.version = k.plugins[0].Name, k.plugins[0].Version
	if market := tree.Marketplace; market != nil && slices.ContainsFunc(k.plugins, func(p *source.Plugin) bool { return p.Entry != nil }) {
		k.release.Name = market.Name
		k.sortEntries(market)
	}
	if len(k.plugins) > 1 {
		k.version = ""
	}
	k.release.Name = strings.TrimLeft(rewrite.Plain(strings.ToLower(k.release.Name), 100, toolset.IsWord), "_")

	k.release.Plugins = make([]emit.Packed, len(k.plugins))
	found := make([][]model.Diagnostic, len(k.plugins))
	parallel.Each(len(k.plugins), func(i int) {
		p, leftOut := copies.Published(ctx, k.options.Env, k.plugins[i], k.holds(k.plugins[i]))
		k.release.Plugins[i] = emit.Packed{Plugin: p.Plugin, Variables: settingVariables(p.Plugin), CallsCeconv: callsCeconv(p.Plugin)}
		found[i] = p.Tree.Located(slices.Concat(leftOut, k.leaks(p)))
	})
	all := slices.Concat(found...)
	k.Diagnostics = append(k.Diagnostics, all...)
	return errors.Join(errorsIn(all)...)
}

func errorsIn(diagnostics []model.Diagnostic) (errs []error) {
	for _, d := range diagnostics {
		if d.Severity == model.Error {
			errs = append(errs, d)
		}
	}
	return errs
}

func (k *packing) chooseOutput(tree *source.Tree) error {
	switch {
	case k.options.Output != "":
		k.Output = k.options.Env.Abs(k.options.Output)
	case tree.URL != "":
		return usage.Error("the source was fetched, so pack has no folder of its own to write in; name one with -o")
	default:
		// The hosts look only at the top of a repository. One that ignores the source, or
		// that is the home folder, is not the source's own.
		k.Output = tree.Root
		rules, from := gitignore.Above(k.Output)
		top := filepath.Clean(strings.TrimSuffix(k.Output, filepath.FromSlash("/"+from)))
		if top != k.options.Env.Home && !gitignore.New(func(dir string) string { return rules[dir] }).Ignores(from, true) {
			k.Output = top
		}
	}
	own := filepath.Join(k.Output, layout.Own)
	entries, err := os.ReadDir(own)
	if _, unmarked := os.Stat(filepath.Join(k.Output, layout.PackageMarker)); unmarked != nil && !errors.Is(err, fs.ErrNotExist) &&
		(err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !k.isPackagePart(e.Name()) })) {
		return model.Diagnostic{
			Rule: "foreign-file", Pos: model.Pos{File: own}, What: own + " is there already, and is not a package that ceconv made",
			Why: "The packages go in a folder of that name, and ceconv never overwrites a file that it does not own.",
			Fix: "Move it away, or choose another output with -o.",
		}
	}
	if rules, from := gitignore.Above(k.Output); gitignore.New(func(dir string) string { return rules[dir] }).Rule(path.Join(from, layout.Own), true) != "" {
		k.reportIgnored(layout.Own)
	}
	return nil
}

// checkIgnored looks at the files that lead a host to its package.
func (k *packing) checkIgnored(ctx context.Context, b *emit.Bundle) {
	var names []string
	for _, f := range b.Files {
		if !strings.HasPrefix(f.Path, layout.Own+"/") {
			names = append(names, f.Path)
		}
	}
	if len(b.Entries) > 0 {
		names = append(names, emit.PackageManifest)
	}
	if len(names) > 0 && worktree.Top(k.Output) == k.Output {
		for name := range strings.FieldsSeq(usergit.Output(ctx, k.options.Env, k.Output, append([]string{"check-ignore", "--"}, names...)...)) {
			k.reportIgnored(name)
		}
	}
}

func (k *packing) reportIgnored(name string) {
	k.Diagnostics = append(k.Diagnostics, model.Diagnostic{
		Rule: "package-ignored", Severity: model.Warning, Pos: model.Pos{File: filepath.Join(k.Output, name)}, Subject: name,
		What: "git ignores " + name + ", which is part of the package",
		Why:  "The hosts install what is committed, so they would not find the package.",
		Fix:  "Take out the rule that ignores it, which git check-ignore -v " + name + " shows.",
	})
}

// isPackagePart reports whether a first run that was killed may have left a name in ceconv's folder.
func (k *packing) isPackagePart(name string) bool {
	return name[0] == '.' || slices.ContainsFunc(k.options.Known, func(h emit.Host) bool { return h.Name == name })
}

// holds reports whether a plugin's source is in the output, and so is published with the package.
func (k *packing) holds(p *source.Plugin) bool {
	return ondisk.ReallyWithin(k.Output, p.Tree.Locate(p.Dir))
}
