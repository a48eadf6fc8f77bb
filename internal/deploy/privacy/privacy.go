// Package privacy tells which files in a plugin's folder its author keeps to
// themselves. A repository holds only what was published, but a folder on disk
// also has secrets and notes, next to builds that the plugin cannot run without.
package privacy

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/usergit"
	"github.com/ceconv/ceconv/model"
)

// A Verdict says who may get a file.
type Verdict int

// The verdicts, from the most open.
const (
	Shared   Verdict = iota
	Personal         // it may be needed, so the user gets a copy that nobody else does
	LeftOut
)

// Umask returns the access that a copy must not give, since its source does not.
func Umask(mode fs.FileMode) (mask fs.FileMode) {
	for _, others := range []fs.FileMode{0o070, 0o007} {
		if mode != 0 && mode&others&0o044 == 0 {
			mask |= others
		}
	}
	return mask
}

// Judge returns the verdicts on the files of a plugin in dir, by path, leaving out
// the shared ones. In the user's own set-up, nothing is left out.
func Judge(ctx context.Context, e env.Env, p *model.Plugin, dir string, own bool) map[string]Verdict {
	j := &judge{Plugin: p, own: own, ignores: ignoredIn(p, dir)}
	if own { // people hide their personal files from git without touching the project's .gitignore
		byFile, byGit := j.ignores, gitignore.Ask(ctx, e, dir)
		j.ignores = func(name string) bool { return byFile(name) || byGit(name) }
	}
	j.tracked = sync.OnceValue(func() map[string]bool { return trackedIn(ctx, e, dir) })
	j.parts, j.named, j.scripts = sync.OnceValue(j.readParts), sync.OnceValue(j.readNamed), sync.OnceValue(j.readScripts)
	// Under a strict umask every file is its owner's alone, and that says nothing.
	j.modesTell = slices.ContainsFunc(p.Files, func(f model.File) bool { return f.Mode&0o044 != 0 })
	verdicts := map[string]Verdict{}
	for _, f := range p.Files {
		if v := j.verdict(f); v != Shared && !j.tracked()[f.Path] {
			verdicts[f.Path] = v
		}
	}
	return verdicts
}

type judge struct {
	*model.Plugin
	own, modesTell bool
	ignores        func(name string) bool

	// These cost time, and most plugins need none of them.
	tracked, parts func() map[string]bool
	named, scripts func() string
}

func (j *judge) verdict(f model.File) Verdict {
	if InPackage(f.Path) {
		return Shared
	}
	base := path.Base(f.Path)
	named, ignored, closed := isPrivateName(base), j.ignores(f.Path), j.modesTell && f.Mode&0o044 == 0
	if !named && !ignored && !closed || base == gitignore.File {
		return Shared
	}
	telling := named || ignored && closed || hintsAtSecret(base)
	switch {
	case j.parts()[f.Path]:
		if ignored && (j.own || path.Ext(base) == ".json") {
			return Personal
		}
		return Shared
	case !named && inBuild(f.Path) && (isCode(f) || !telling):
		return Shared
	case !telling && (!ignored || !j.own) && (isCode(f) || mentions(j.named(), base) && (!closed || path.Ext(base) == ".md")):
		return Shared
	case j.own, !named && (mentions(j.named(), base) || mentions(j.scripts(), base)):
		return Personal
	}
	return LeftOut
}

// mentions reports whether text has a file's name, and not as the end of another word.
func mentions(text, name string) bool {
	for _, before := range " \t\n/\\\"'`(=<[" {
		if strings.Contains(text, string(before)+name) {
			return true
		}
	}
	return false
}

// readParts returns the files that declare the plugin and its components.
func (j *judge) readParts() map[string]bool {
	parts := map[string]bool{}
	add := func(at model.Pos) { parts[strings.TrimPrefix(at.File, j.Dir+"/")] = true }
	add(j.At)
	for _, a := range j.Agents {
		add(a.At)
	}
	for _, p := range slices.Concat(j.Commands, j.Skills) {
		add(p.At)
	}
	for _, h := range j.Hooks {
		add(h.At)
	}
	for _, s := range j.MCPServers {
		add(s.At)
	}
	for _, e := range j.Extras {
		add(e.At)
	}
	return parts
}

// readNamed returns the text in which the plugin's components name their files.
func (j *judge) readNamed() string {
	texts := []string{""}
	for _, a := range j.Agents {
		texts = append(texts, a.Body.Content)
	}
	for _, p := range slices.Concat(j.Commands, j.Skills) {
		texts = append(texts, p.Body.Content)
	}
	for _, h := range j.Hooks {
		texts = append(append(texts, h.Command), h.Args...)
	}
	for _, s := range j.MCPServers {
		texts = append(append(texts, s.Command, s.HeadersHelper), s.Args...)
		for _, value := range s.Env {
			texts = append(texts, value)
		}
	}
	for _, s := range j.LanguageServers {
		texts = append(append(texts, s.Command), s.Args...)
	}
	return strings.Join(texts, "\n")
}

func (j *judge) readScripts() string {
	const maxScript, maxAll = 256 << 10, 8 << 20
	var all strings.Builder
	for _, f := range j.Files {
		if isCode(f) && !InPackage(f.Path) && f.Size < maxScript && all.Len() < maxAll {
			text, _ := fs.ReadFile(j.FS, f.Source) // copying it reports a failure
			all.Write(append(text, '\n'))
		}
	}
	return all.String()
}

// ignoredIn returns a test for the plugin's paths. A rule that ignores the whole
// plugin says nothing of its files.
func ignoredIn(p *model.Plugin, dir string) func(name string) bool {
	rules, from := gitignore.Above(dir)
	read := func(dir string) string { return rules[dir] }
	if gitignore.New(read).Ignores(from, true) {
		rules, from = map[string]string{".": rules[from]}, "."
	}
	for _, f := range p.Files {
		if strings.HasSuffix(f.Path, "/"+gitignore.File) {
			text, _ := fs.ReadFile(p.FS, f.Source) // git passes over one that it cannot read, too
			rules[path.Join(from, path.Dir(f.Path))] = string(text)
		}
	}
	tree, prefix := gitignore.New(read), strings.TrimPrefix(from+"/", "./")
	return func(name string) bool { return len(rules) > 0 && tree.Ignores(prefix+name, false) }
}

// trackedIn asks git which files in dir were added in spite of all else. Without
// git or a repository, none were.
func trackedIn(ctx context.Context, e env.Env, dir string) map[string]bool {
	tracked := map[string]bool{}
	for name := range strings.SplitSeq(usergit.Output(ctx, e, dir, "ls-files", "-z"), "\x00") {
		tracked[name] = true
	}
	return tracked
}
