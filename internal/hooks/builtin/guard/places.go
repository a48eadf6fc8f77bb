package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// A loss is what removing a path would cost, going by its place alone.
type loss struct {
	decision hook.Decision
	what     string
	guarded  bool // ceconv.toml protects it, so no look can clear it
}

var nothing = loss{}

func byGravity(a, b loss) int { return int(a.decision - b.decision) }

// places are the folders that decide what a removal costs.
type places struct {
	project, home string
	temporary     []string
	protected     []string
	disposable    []string // beside the built-in names
}

func (r *request) places() places {
	p := places{project: r.project, home: r.home, disposable: r.config.BashGuard.Disposable,
		temporary: []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm"}}
	own := absolute(cmp.Or(r.Getenv("TMPDIR"), r.Getenv("TEMP")))
	if _, tooWide := within(own, r.home); own != "" && !tooWide {
		p.temporary = append(p.temporary, own)
	}
	for _, name := range r.config.BashGuard.Protected {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			name = path.Join(r.home, rest)
		}
		name, _ = shell.Literal(name).Path(r.project)
		p.protected = append(p.protected, name)
	}
	return p
}

func (p places) physical() places {
	all := func(names []string) (resolved []string) {
		for _, name := range names {
			resolved = append(resolved, physical(name))
		}
		return resolved
	}
	p.project, p.home, p.temporary, p.protected = physical(p.project), physical(p.home), all(p.temporary), all(p.protected)
	return p
}

// isScratch reports whether all that a glob may match lies in a temporary folder,
// and not in a home folder that is there too.
func (p places) isScratch(pattern string) bool {
	_, made := within(shell.TempDir, pattern)
	return made || slices.ContainsFunc(p.temporary, func(dir string) bool {
		_, atHome := within(p.home, dir)
		rel, inside := within(shell.Literal(dir).Pattern, pattern)
		return inside && rel != "." && (atHome || !overlaps(elements(pattern), p.home))
	})
}

// isTemporary reports whether a path is in a temporary folder, and no part of the project.
func (r *request) isTemporary(name string) bool {
	if !path.IsAbs(name) {
		return false
	}
	p, pattern := r.places().physical(), shell.Literal(physical(name)).Pattern
	return p.isScratch(pattern) && p.lossOf(pattern) == nothing && !overlaps(elements(pattern), p.project)
}

// lossOf judges the removal of all that a clean absolute glob may match.
func (p places) lossOf(pattern string) loss {
	parts := elements(pattern)
	contents := parts
	for len(contents) > 0 && strings.Trim(contents[len(contents)-1], "*") == "" {
		contents = contents[:len(contents)-1]
	}
	switch {
	case len(contents) == 0:
		return loss{decision: hook.Deny, what: "the whole file system"}
	case covers(contents, p.home):
		return loss{decision: hook.Deny, what: "the home folder, " + p.home}
	case covers(parts, p.project):
		return loss{decision: hook.Deny, what: "the project, " + p.project}
	}
	for _, name := range p.protected {
		if covers(contents, name) {
			return loss{decision: hook.Deny, what: name + ", which ceconv.toml protects", guarded: true}
		}
	}
	costly := loss{decision: hook.Ask, what: strings.ReplaceAll(pattern, `\`, "")}
	switch {
	case slices.ContainsFunc(p.protected, func(name string) bool { return overlaps(parts, name) }):
		costly.guarded = true
	case overlaps(parts, p.project):
		_, certain := within(shell.Literal(p.project).Pattern, pattern)
		inner := parts[len(elements(p.project)):]
		if (certain || p.isScratch(pattern)) && slices.ContainsFunc(inner, func(name string) bool { return isDisposable(name) || slices.Contains(p.disposable, name) }) {
			return nothing
		}
	case p.isScratch(pattern):
		return nothing
	}
	return costly
}

// overlaps reports whether the glob may match dir, a folder above it or a path in it.
func overlaps(glob []string, dir string) bool {
	names := elements(dir)
	for i := range min(len(glob), len(names)) {
		if glob[i] != names[i] && !matches(glob[i], names[i]) {
			return false
		}
	}
	return dir != ""
}

// covers reports whether the glob may match dir or a folder above it.
func covers(glob []string, dir string) bool {
	return len(glob) <= len(elements(dir)) && overlaps(glob, dir)
}
