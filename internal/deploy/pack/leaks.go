package pack

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/copies"
	"github.com/ceconv/ceconv/internal/deploy/secrets"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// leaks finds the secrets in a plugin's hooks and servers, and the paths of this machine in any of its components.
func (k *packing) leaks(p *source.Plugin) (found []model.Diagnostic) {
	taken, _ := secrets.Take(p, nil, k.options.Env, &emit.Host{}, nil)
	for _, variable := range slices.Sorted(maps.Keys(taken.Lifted)) {
		d := taken.Lifted[variable]
		d.Severity, d.Why = model.Error, "A package is published, so nothing was written."
		d.Fix = "Write ${VARIABLE} in its place, or ask for it with a sensitive userConfig key."
		found = append(found, d)
	}
	check := func(dirs []string, at model.Pos, what string, words ...string) {
		for _, dir := range dirs {
			if namesPathIn(dir, strings.Join(words, " ")) {
				found = append(found, localPath(at, what, dir))
				return
			}
		}
	}
	inText, inCommand := k.ownFolders(p, true), k.ownFolders(p, false)
	for _, a := range p.Agents {
		check(inText, a.At, "the text", a.Description, a.Body.Content)
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		check(inText, prompt.At, "the text", prompt.Description, prompt.Body.Content)
	}
	for _, h := range p.AllHooks() {
		check(inCommand, h.At, "a hook", append([]string{h.Command}, h.Args...)...)
	}
	for _, s := range p.MCPServers {
		check(inCommand, s.At, "a server", slices.Concat([]string{s.Command}, s.Args, slices.Collect(maps.Values(s.Env)))...)
	}
	return found
}

// leaksInFiles looks through all that a bundle holds, for a source that may itself stay unpublished.
func (k *packing) leaksInFiles(p *source.Plugin, b *emit.Bundle) []error {
	errs := copies.Leaks(p, b)
	for _, dir := range k.ownFolders(p, true) {
		for _, name := range copies.Holding(p, b, func(text string) bool { return namesPathIn(dir, text) }) {
			errs = append(errs, localPath(model.Pos{File: p.Tree.Locate(path.Join(p.Dir, name))}, "the file", dir))
		}
	}
	return errs
}

// ownFolders returns those that only this machine has. A check has none, since its answer is the same
// on any machine. In a text, a folder such as /app or /home/runner is as likely to be an example.
func (k *packing) ownFolders(p *source.Plugin, inText bool) []string {
	return slices.DeleteFunc([]string{k.options.Env.Home, p.Tree.Root}, func(dir string) bool {
		common := len(filepath.Dir(dir)) == 1 || slice.Among(filepath.Base(dir), "runner user ubuntu node vscode")
		return k.options.Check || len(dir) < 2 || inText && common
	})
}

func namesPathIn(dir, text string) bool {
	dir += string(filepath.Separator)
	return strings.Contains(text, dir) && regexp.MustCompile(`(^|[^\w.~})-])`+regexp.QuoteMeta(dir)).MatchString(text)
}

func localPath(at model.Pos, what, dir string) model.Diagnostic {
	return model.Diagnostic{
		Rule: "local-path", Severity: model.Error, Pos: at, What: what + " names a path in " + dir,
		Why: "Your users do not have that path, and a package is published, so nothing was written.",
		Fix: "Start the path with ${CLAUDE_PLUGIN_ROOT} or ${HOME}.",
	}
}
