package guard

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// judgeRemove judges a command that deletes a folder, or files in bulk. Deleting
// a file by its name is a deliberate act.
func (s step) judgeRemove() hook.Result {
	a := shell.Flags{}.Parse(s.Args())
	if s.Name() == "rm" && (a.Has("-i") || a.Has("-I") && a.Has("-r", "-R")) && !a.Has("-f", "--force") && !s.answered() {
		return hook.Result{}
	}
	hidden := s.Name() == "rm" && slices.ContainsFunc(s.Args(), func(w shell.Word) bool { return w.Gaps && !w.Found }) // may hold the flags
	var results []hook.Result
	for _, change := range s.Writes() {
		target := change.Target
		switch {
		case change.Kind != shell.Removed || target.Text == "":
		case change.Recursive || isMany(target):
			results = append(results, s.judgeTarget(target, change.Recursive))
		case hidden && !target.Gaps:
			if fate, _ := s.fateOf(target, s.Dir); fate.decision == hook.Deny {
				results = append(results, ask("%s may delete %s. That cannot be undone. Name only what should go.", quoted(s.Command), fate.what))
			}
		}
	}
	return strictest(results)
}

// isMany reports whether a word stands for files that the line does not name one by one.
func isMany(w shell.Word) bool {
	if w.Listed && !w.Found && isOneOf(path.Base(w.Pattern), leftovers+" *.bak *.orig") { // as after sed -i.bak "$f"
		return false
	}
	return w.Listed || w.Found || w.Text == "${found}" || strings.Contains(w.Text, "${input}") || w.Glob && strings.ContainsAny(w.Text, "*?[")
}

// answered reports whether the line answers the questions that a command asks.
func (s step) answered() bool {
	return s.Stdin != nil || slices.ContainsFunc(s.before, func(c shell.Command) bool { return c.Name() == "yes" })
}

// judgeMirror judges rsync --delete, which empties its destination of all that the source lacks.
func (s step) judgeMirror() hook.Result {
	if !slices.ContainsFunc(s.Args(), func(w shell.Word) bool { return strings.HasPrefix(w.Text, "--del") && w.Text != "--delay-updates" }) {
		return hook.Result{}
	}
	var results []hook.Result
	for _, change := range s.Writes() {
		if host, _, remote := strings.Cut(change.Target.Text, ":"); remote && len(host) > 1 && !strings.ContainsAny(host, "/{") && change.Sources != nil {
			return ask("%s deletes files on %s, where what would be lost cannot be checked. Try it with --dry-run first.", quoted(s.Command), host)
		}
		for _, source := range change.Sources {
			target := change.Target
			target.Text, target.Pattern = target.Text+"/", target.Pattern+"/"
			if base := path.Base(source.Text); source.Settled() && !strings.HasSuffix(source.Text, "/") && base != ".." && !strings.Contains(base, ":") {
				target.Text, target.Pattern, target.Glob = target.Text+base, target.Pattern+path.Base(source.Pattern), target.Glob || source.Glob
			}
			result := s.judgeTarget(target, true)
			if result.Decision == hook.Deny { // it does not take everything
				result = ask("%s deletes whatever is in %s and not in its source. Try it with --dry-run first.", quoted(s.Command), change.Target.Text)
			}
			results = append(results, result)
		}
	}
	return strictest(results)
}

// fateOf judges a target by its place, as written and where links lead. It
// reports false if the place cannot be told.
func (s step) fateOf(target shell.Word, dir string) (loss, bool) {
	pattern, ok := target.PathPattern(dir)
	if !ok {
		return nothing, false
	}
	p := s.r.places()
	return slices.MaxFunc([]loss{p.lossOf(pattern), p.physical().lossOf(follow(target, pattern))}, byGravity), true
}

func (s step) judgeTarget(target shell.Word, recursive bool) hook.Result {
	c := quoted(s.Command)
	fate, placed := s.fateOf(target, s.Dir)
	// xargs splits a name at its spaces, and the first half may name a folder.
	splits := target.Found && target.Splits && recursive
	switch {
	case fate.decision == hook.Deny && recursive && !target.Found:
		return deny("%s would delete %s. That cannot be undone, so it is refused. Name only the folders that should go.", c, fate.what)
	case fate.guarded:
		return ask("%s may delete files in a folder that ceconv.toml protects. Go on only if the user wants them gone.", c)
	case !splits && s.needsNoPlace(target, recursive, placed):
		return hook.Result{}
	case !placed || !target.Found && !target.Settled():
		return ask("%s deletes paths that cannot be told before it runs. A wrong or empty value could take anything with it. Write the paths out.", c)
	case s.strays(target):
		return ask("%s comes after a cd to %s that may fail or be skipped. It then deletes files in %s instead. "+
			"Join the two with &&.", c, s.Dir, s.Fallback)
	}
	pattern, _ := target.PathPattern(s.Dir)
	var found string
	if fate == nothing && !splits {
		found = verdict(s.editedInScratch(follow(target, pattern)), nil)
	} else {
		found = verdict(s.deleted(target, follow(target, pattern), recursive))
	}
	if found == "" {
		return hook.Result{}
	}
	return ask("%s deletes %s. %s Go on only if the user wants it gone.", c, s.r.display(strings.ReplaceAll(pattern, `\`, "")), found)
}

// needsNoPlace reports whether a target can go although its place may not be known in full.
func (s step) needsNoPlace(target shell.Word, recursive, placed bool) bool {
	name, found := path.Base(target.Pattern), target.Found || target.Text == "${found}"
	switch {
	case target.Unset || strings.Contains(target.Text, ".."):
		return false
	case target.Temporary:
		return true
	case s.Unordered && strings.Count(target.Text, "}") == 1 && strings.HasSuffix(target.Text, "}") && s.r.startsTemporary(target.Text):
		return true // a trap or a function that is written before the mktemp
	case !recursive && isOneOf(name, litter):
		return true
	case placed && (isOneOf(name, lockFiles) && !target.Found || !recursive && isOneOf(name, leftovers)):
		pattern, _ := target.PathPattern(s.Dir)
		_, inside := within(s.r.project, pattern)
		return inside
	case placed:
		return false
	case found || target.Settled():
		return isOneOf(name, toolCaches+" "+litter) || !found && slices.ContainsFunc(elements(target.Pattern), func(part string) bool { return isOneOf(part, toolCaches) })
	}
	// What is unknown in /tmp/build-$ID or /tmp/$USER-build cannot make it /tmp.
	known, _, _ := strings.Cut(target.Pattern, "*")
	p, widest := s.r.places(), path.Clean(known+"*")
	return path.IsAbs(known) && p.isScratch(path.Clean(strings.ReplaceAll(target.Pattern, "*", ""))) && p.isScratch(widest) && p.lossOf(widest) == nothing
}

// strays reports whether a cd before c may be skipped or is bound to fail, with
// nothing to check it, and the target then names something of value.
func (s step) strays(target shell.Word) bool {
	c := s.Command
	pattern, _ := target.PathPattern(c.Fallback)
	if c.Fallback == "" || path.IsAbs(target.Pattern) || s.r.places().lossOf(pattern) == nothing {
		return false
	}
	if c.Skippable {
		return true
	}
	for other := range s.r.line.All() {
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
	return err != nil && c.Dir != shell.TempDir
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
