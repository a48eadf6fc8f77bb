package guard

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

func (r *request) judgeRemove(c shell.Command) hook.Result {
	a := shell.Flags{}.Parse(c.Args())
	recursive, forced := a.Has("-r", "-R", "--recursive"), a.Has("-f", "--force")
	hidden := slices.ContainsFunc(c.Args(), func(w shell.Word) bool { return w.Gaps && !w.Found }) // may hold the flags
	if !recursive && !hidden {
		return hook.Result{}
	}
	written := r.places()
	resolved := written.physical()
	var results []hook.Result
	for _, target := range a.Operands {
		if target.Text == "" || target.Temporary || resolved.sweeps(target, c.Dir) {
			continue
		}
		fate := unknown
		if pattern, ok := target.PathPattern(c.Dir); ok && !target.Gaps {
			fate = slices.MaxFunc([]loss{written.lossOf(pattern), resolved.lossOf(follow(target, pattern))}, byGravity)
		}
		if fate == nothing && !target.Known() {
			fate = unknown
		}
		switch {
		case recursive && forced && fate == nothing && r.strays(c, target, written):
			results = append(results, ask("%s comes after a cd to %s that may fail or be skipped. It then deletes files in %s instead. "+
				"Join the two with &&.", quoted(c), c.Dir, c.Fallback))
		case recursive && forced:
			results = append(results, fate.result(c))
		case fate.decision == hook.Deny: // without a terminal, rm -r asks nothing either
			results = append(results, ask("%s may delete %s. That cannot be undone. Name only what should go.", quoted(c), fate.what))
		}
	}
	return strictest(results)
}

// sweeps reports whether target is what find finds under a disposable name in the project.
func (p places) sweeps(target shell.Word, dir string) bool {
	pattern, ok := target.PathPattern(dir)
	start, name, _ := strings.Cut(pattern, "/**/")
	if !ok || !target.Found || target.Splits || len(p.protected) > 0 || !slices.Contains(p.disposable, name) {
		return false
	}
	_, inside := within(p.project, physical(start))
	return inside
}

// strays reports whether a cd before c may be skipped or is bound to fail, with
// nothing to check it, and the target then names something of value.
func (r *request) strays(c shell.Command, target shell.Word, p places) bool {
	pattern, _ := target.PathPattern(c.Fallback)
	if c.Fallback == "" || p.lossOf(pattern) == nothing {
		return false
	}
	if c.Skippable {
		return true
	}
	for other := range r.line.All() {
		if _, after := within(c.Dir, other.Dir); after {
			continue
		}
		for _, arg := range other.Args() {
			made, _ := arg.Path(other.Dir)
			if _, below := within(c.Dir, made); below && !slices.Contains([]string{"cd", "pushd", "rm", "ls", "test", "[", "echo"}, other.Name()) {
				return false // mkdir or its like may make the folder first
			}
		}
	}
	_, err := os.Stat(c.Dir)
	return err != nil
}

// looksLikeRemove reports whether c has options, and only those of rm.
func looksLikeRemove(c shell.Command) bool {
	options := shell.Flags{}.Parse(c.Args()).Options
	return len(options) > 0 && !slices.ContainsFunc(options, func(o shell.Option) bool {
		return !o.Is("-r", "-R", "-f", "-v", "-d", "--recursive", "--force", "--verbose", "--no-preserve-root")
	})
}

// follow resolves the links that rm would go through to reach the target.
func follow(target shell.Word, pattern string) string {
	if strings.HasSuffix(target.Text, "/") || path.Base(target.Text) == "." {
		return physical(pattern)
	}
	return physicalParent(pattern)
}

// A loss is what removing a path would cost.
type loss struct {
	decision hook.Decision
	what     string
}

var (
	nothing = loss{}
	unknown = loss{hook.Ask, "paths that cannot be told before it runs"}
)

func byGravity(a, b loss) int { return int(a.decision - b.decision) }

func (l loss) result(c shell.Command) hook.Result {
	switch {
	case l == nothing:
		return hook.Result{}
	case l == unknown:
		return ask("%s deletes %s. A wrong or empty value could take anything with it. Write the paths out.", quoted(c), l.what)
	case l.decision == hook.Deny:
		return deny("%s would delete %s. That cannot be undone, so it is refused. Name only the folders that should go.", quoted(c), l.what)
	}
	return ask("%s deletes %s. That cannot be undone, and it is not a folder known to be disposable. "+
		"Go on only if the user wants it gone.", quoted(c), l.what)
}

// places are the folders that decide what a removal costs.
type places struct {
	project, home, temp string
	protected           []string
	disposable          []string
}

func (r *request) places() places {
	p := places{project: r.project, home: r.home, temp: "/tmp", disposable: append(disposable(), r.config.BashGuard.Disposable...)}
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
	p.project, p.home, p.temp = physical(p.project), physical(p.home), physical(p.temp)
	p.protected = slices.Clone(p.protected)
	for i, name := range p.protected {
		p.protected[i] = physical(name)
	}
	return p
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
		return loss{hook.Deny, "the whole file system"}
	case covers(contents, p.home):
		return loss{hook.Deny, "the home folder, " + p.home}
	case covers(parts, p.project):
		return loss{hook.Deny, "the project, " + p.project}
	}
	for _, name := range p.protected {
		if covers(contents, name) {
			return loss{hook.Deny, name + ", which ceconv.toml protects"}
		}
	}
	costly := loss{hook.Ask, strings.ReplaceAll(pattern, `\`, "")}
	_, temporary := within(p.temp, pattern)
	switch {
	case slices.ContainsFunc(p.protected, func(name string) bool { return overlaps(parts, name) }):
		return costly
	case overlaps(parts, p.project):
		_, certain := within(shell.Literal(p.project).Pattern, pattern)
		inner := parts[len(elements(p.project)):]
		if (certain || temporary) && slices.ContainsFunc(inner, func(name string) bool { return slices.Contains(p.disposable, name) }) {
			return nothing
		}
	case temporary && pattern != p.temp && (p.home == p.temp || !overlaps(parts, p.home)):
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
