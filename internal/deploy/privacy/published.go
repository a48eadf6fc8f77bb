package privacy

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/base/usergit"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/model"
)

// Unpublished returns the files of a plugin in dir that must not be published:
// those that are private, and those that a clone of its repository would lack.
// Each has the verdict of [Judge].
func Unpublished(ctx context.Context, e env.Env, p *model.Plugin, dir string) map[string]Verdict {
	verdicts, byFile, byGit := Judge(ctx, e, p, dir, false), ignoredIn(p, dir), gitignore.Ask(ctx, e, dir)
	tracked := sync.OnceValue(func() map[string]bool { return trackedIn(ctx, e, dir) })
	for _, f := range p.Files {
		if _, judged := verdicts[f.Path]; !judged && path.Base(f.Path) != gitignore.File && (byFile(f.Path) || byGit(f.Path)) && !tracked()[f.Path] {
			verdicts[f.Path] = Shared
		}
	}
	return verdicts
}

// Unadded returns the files of a plugin in dir that git neither tracks nor ignores, and for each
// whether the plugin may need it. A repository with no commit, or of the whole home folder, tells nothing.
func Unadded(ctx context.Context, e env.Env, p *model.Plugin, dir string) map[string]bool {
	if top := worktree.Top(filename.Real(dir)); top == "" || filename.Same(top, e.Home) {
		return nil
	}
	listed := strings.Split(usergit.Output(ctx, e, dir, "ls-files", "-z", "--others", "--exclude-standard"), "\x00")
	if len(listed) == 1 || usergit.Output(ctx, e, dir, "rev-parse", "--quiet", "--verify", "HEAD") == "" {
		return nil
	}
	j, needed := &judge{Plugin: p}, map[string]bool{}
	parts, scripts := j.readParts(), j.readScripts()
	text := j.readNamed() + scripts
	for _, f := range p.Files {
		// A repository inside this one is listed as a folder.
		if slices.ContainsFunc(listed, func(name string) bool {
			return name == f.Path || strings.HasSuffix(name, "/") && strings.HasPrefix(f.Path, name)
		}) {
			top, _, _ := strings.Cut(f.Path, "/")
			needed[f.Path] = parts[f.Path] || isCode(f) || mentions(text, top) || mentions(text, path.Base(f.Path)) ||
				path.Ext(top) != "" && strings.Contains(scripts, "*"+path.Ext(top)) ||
				slices.ContainsFunc(p.Skills, func(s *model.Prompt) bool { return strings.HasPrefix(f.Path, s.Dir+"/") })
		}
	}
	return needed
}

// RepositoryOnly returns a test for the files that serve a plugin's repository,
// such as its README, and to which nothing in the plugin leads.
func RepositoryOnly(p *model.Plugin) func(name string) bool {
	j := &judge{Plugin: p}
	parts, scripts := sync.OnceValue(j.readParts), sync.OnceValue(j.readScripts)
	texts := sync.OnceValue(func() string {
		all := []string{j.readNamed()}
		for _, f := range p.Files {
			if f.Text != nil && !isAboutRepository(f.Path) {
				all = append(all, f.Text.Content)
			}
		}
		return strings.Join(all, "\n")
	})
	// In a text, a bare name is a file of the user's project, unless the plugin's top is a skill's folder.
	before := "/"
	if slices.ContainsFunc(p.Skills, func(s *model.Prompt) bool { return s.Dir == "." }) {
		before = ""
	}
	return func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return isAboutRepository(name) && !parts()[name] && !mentions(scripts(), top) && !strings.Contains(texts(), before+top)
	}
}

func isAboutRepository(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return strings.HasPrefix(name, ".github/") || name == ".gitlab-ci.yml" || !strings.Contains(name, "/") && path.Ext(name) == ".md" &&
		slice.Among(strings.ToUpper(stem), "README CHANGELOG RELEASE-NOTES CONTRIBUTING CODE_OF_CONDUCT")
}

// Scripts returns the text of a plugin's own scripts.
func Scripts(p *model.Plugin) string { return (&judge{Plugin: p}).readScripts() }
