package guard

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// searchTime is well within a host's own timeout, after which the call would go ahead.
const searchTime = 20 * time.Second

// DeletionGuard refuses to delete a file that others still call.
func DeletionGuard() hook.Builtin {
	return builtin("deletion-guard", hook.PreToolUse, "Bash|Edit",
		"Refuses to delete a file that other files still call, and lists them.", judgeDeletion)
}

// A removal is a part of the project that a call deletes.
type removal struct {
	name      string // from the project's root
	isPattern bool
	recursive bool
	// loose is set if its files still count as callers: the pattern may take in
	// files that stay, or it is the whole project, whose loss nothing excuses.
	loose bool
}

func (m removal) takes(file string) bool {
	if m.isPattern {
		return matches(m.name, file) || m.recursive && matches(m.name+"/**", file)
	}
	return file == m.name || m.recursive && (m.name == "." || strings.HasPrefix(file, m.name+"/"))
}

func judgeDeletion(r *request) hook.Result {
	var removals []removal
	for _, change := range r.changes() {
		if change.Kind != shell.Removed || change.Target.Text == "" {
			continue
		}
		found, ok := r.removals(change)
		if !ok {
			return deny("which files %s stands for cannot be told before the command runs, so their callers cannot be looked for. "+
				"List the files first, then delete them by name.", describeTarget(change.Target))
		}
		removals = append(removals, found...)
	}
	if len(removals) == 0 {
		return hook.Result{}
	}
	ctx, cancel := context.WithTimeout(context.Background(), searchTime)
	defer cancel()
	callers, err := r.callersOf(ctx, removals)
	if err != nil {
		return deny("the search for callers failed (%v). Without it, a file that is still in use could be deleted. "+
			"Remove the cause and try again, or ask the user to delete the file.", err)
	}
	if len(callers) == 0 {
		return hook.Result{}
	}
	files, lines := map[string]bool{}, []string{}
	for _, c := range callers {
		files[c.callee] = true
		lines = append(lines, c.String())
	}
	names := slices.Sorted(maps.Keys(files))
	if len(names) > maxListed {
		names = append(names[:maxListed], "others")
	}
	return deny("deleting %s would break the files that still call it:%s"+
		"Keep the file, or first update or remove these callers and then delete it.", strings.Join(names, ", "), listed(lines, maxListed))
}

func describeTarget(w shell.Word) string {
	if strings.Contains(w.Text, "${input}") || strings.Contains(w.Text, "${found}") {
		return "the output of another command"
	}
	return "`" + w.Text + "`"
}

// removals returns the parts of the project that a change deletes. It reports
// false if they cannot be told.
func (r *request) removals(change shell.Change) ([]removal, bool) {
	target, root := change.Target, physical(r.project)
	if pattern, ok := target.PathPattern(change.Dir); ok && target.Found {
		start, name, _ := strings.Cut(pattern, "/**/")
		start = physical(start)
		if _, above := within(start, root); above {
			start = root
		}
		rel, inside := within(root, start)
		if !inside || r.ignored(rel) {
			return nil, true
		}
		found := []removal{{name: path.Join(rel, "**", name), isPattern: true, recursive: change.Recursive, loose: target.Guess || rel == "." && name == "*"}}
		if rel != "." && matches(name, path.Base(rel)) { // find tries its start too
			found = append(found, removal{name: rel, isPattern: true, recursive: change.Recursive, loose: target.Guess})
		}
		return found, true
	}
	names, ok := expand(target, change.Dir)
	if !ok {
		return nil, r.surelyIgnored(change)
	}
	var removals []removal
	for _, name := range names {
		name = physicalParent(name)
		if _, above := within(name, root); above {
			name = root
		}
		if rel, inside := within(root, name); inside && !r.ignored(rel) {
			removals = append(removals, removal{name: rel, recursive: change.Recursive, loose: rel == "."})
		}
	}
	return removals, true
}

// ignored reports whether a path of the project is one whose files neither
// matter nor count as callers.
func (r *request) ignored(rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		if name == ".git" || isDisposable(name) {
			return true
		}
	}
	return matchesAny(r.config.DeletionGuard.Ignore, rel)
}

// startsTemporary reports whether text starts with a variable that the line sets
// from mktemp, and from nothing else.
func (r *request) startsTemporary(text string) (temporary bool) {
	for c := range r.line.All() {
		if words := c.String(); isOneOf(c.Name(), "[ [[ test") && strings.Contains(words, "-z") && strings.Contains(words, strings.Trim(text, "${}")) {
			return false // it may have had a value already
		}
		for _, a := range slices.Concat(c.Assigns, c.Exports()) {
			if strings.HasPrefix(text, "${"+a.Name+"}") {
				if temporary = strings.HasPrefix(a.Value.Text, "$(mktemp") && !strings.ContainsAny(a.Value.Text, "|;&"); !temporary {
					return false
				}
			}
		}
	}
	return temporary
}

// surelyIgnored reports whether the part of a target that is known already puts
// it in a temporary or ignored folder, or outside the project.
func (r *request) surelyIgnored(change shell.Change) bool {
	text := change.Target.Text
	if change.Target.Temporary || strings.HasPrefix(text, "${TMPDIR") || strings.HasPrefix(text, "$(mktemp") || r.startsTemporary(text) {
		return true
	}
	known, _, _ := strings.Cut(change.Target.Pattern, "*")
	if change.Dir == "" && !change.Target.Gaps && r.ignored(path.Clean(text)) {
		return true
	}
	folder, ok := shell.Literal(path.Dir(known)).Path(change.Dir)
	if !ok || known == "" {
		return false
	}
	folder, root := physical(folder), physical(r.project)
	if rel, inside := within(root, folder); inside {
		return r.ignored(rel)
	}
	_, start := path.Split(known)
	rest, above := within(folder, root)
	return !above || !strings.HasPrefix(rest, start)
}
