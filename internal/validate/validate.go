// Package validate finds the mistakes that Claude Code doesn't report. Its rules are
// values over the model; it prints nothing, and runs nothing of a plugin's.
package validate

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// Options say what to check beyond the default rules.
type Options struct {
	Config  config.Validate
	Targets []emit.Target // whose losses are reported too
	Own     []*Rule       // a library caller's rules

	// Root is the source's folder on disk, and ConfigFile the project's
	// ceconv.toml, from whose folder the config's paths start.
	Root, ConfigFile string

	// UserFile is the user's own ceconv.toml.
	UserFile string

	// Dir is the folder that the user asked about, which Root is or holds.
	Dir string
}

// A Finding is a diagnostic whose file is named from the source's root.
type Finding struct {
	model.Diagnostic

	// Excerpt is the start of the line that it points to, unless that holds a secret.
	Excerpt string

	repair *repair
}

// Fixable reports whether [Repairs] has something for f.
func (f Finding) Fixable() bool { return f.repair != nil }

// Run checks every plugin in src, whose files are in fsys. The findings are in
// order of place.
func Run(fsys fs.FS, src *model.Source, opts Options) []Finding {
	r := newRun(fsys, src, opts)
	passes := []*pass{r.newPass(nil)}
	for _, p := range src.Plugins {
		passes = append(passes, r.newPass(p))
	}
	parallel.Each(len(passes), func(i int) { passes[i].check() })

	var all []Finding
	seen := map[model.Diagnostic]bool{} // plugins may share a folder
	for _, p := range passes {
		for _, f := range p.findings {
			if !seen[f.Diagnostic] {
				seen[f.Diagnostic] = true
				all = append(all, *f)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return r.filter(all)
}

// FileErrors returns the errors in one file, by its absolute path, of the plugin
// that holds it. It returns nil for a file outside any plugin with a manifest.
func FileErrors(file string) []model.Diagnostic {
	root := filepath.Dir(file)
	for {
		if _, err := os.Stat(filepath.Join(root, ".claude-plugin", "plugin.json")); err == nil {
			break
		}
		if root == filepath.Dir(root) {
			return nil
		}
		root = filepath.Dir(root)
	}
	fsys := os.DirFS(root)
	src, err := parser.Load(fsys, parser.Options{Name: filepath.Base(root), Root: root, Dir: "."})
	if err != nil {
		return nil // the fault is in the plugin as a whole
	}
	cfg, _ := config.Load(root)
	var errs []model.Diagnostic
	for _, f := range Run(fsys, src, Options{Config: cfg.Validate, Root: root, Dir: root, ConfigFile: config.ProjectFile(root), UserFile: config.UserFile()}) {
		if f.File = filepath.Join(root, f.File); f.File == file && f.Severity == model.Error {
			errs = append(errs, f.Diagnostic)
		}
	}
	return errs
}

// filter applies the config and the suppression comments, and adds the excerpts.
func (r *run) filter(all []Finding) []Finding {
	excerpts := map[model.Pos]string{} // minified JSON has all its findings on one long line
	for _, f := range all {
		if f.Rule == secretLiteral.Name {
			excerpts[f.Pos] = ""
		}
	}
	var kept []Finding
	for _, f := range all {
		setting := r.severity(f.Rule)
		if setting == off || r.ignores(f.File) && f.Rule != configInvalid.Name || r.suppressed(f) {
			continue
		}
		f.Severity = cmp.Or(model.Severity(setting), f.Severity)
		if _, known := excerpts[f.Pos]; !known {
			excerpts[f.Pos] = excerpt(r.line(f.Pos))
		}
		f.Excerpt = excerpts[f.Pos]
		kept = append(kept, f)
	}
	return kept
}

// excerpt returns what may be shown of a line.
func excerpt(line string) string {
	if secret.Mask(line) != line || strings.Contains(line, "\x00") {
		return ""
	}
	line = strings.TrimSpace(line)
	return strings.ToValidUTF8(line[:min(len(line), 1000)], "")
}

// suppressed reports whether a comment waives the finding: "ceconv-ignore RULE"
// on its line or the one above, or "ceconv-ignore-file RULE" anywhere.
func (r *run) suppressed(f Finding) bool {
	if f.Line == 0 {
		return false
	}
	for _, w := range r.file(f.File).waivers {
		if (w.line == 0 || w.line == f.Line || w.line == f.Line-1) && slices.Contains(w.rules, f.Rule) {
			return true
		}
	}
	return false
}
