package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
)

// Judge applies the deny and ask rules to a call. all returns every set-up that
// applies in the session.
func (s *Setup) Judge(session Session, call perm.Call, all func() []*Setup) hook.Result {
	call.Started = cmp.Or(s.Project, session.Started)
	call.Project = call.Started
	if rule, ok := perm.Restricting(perm.ParseAll(s.Deny), call); ok {
		return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"This call is denied by the rule %s in the user's settings. Do not work around it: tell the user if the task needs it.", rule)}
	}
	var result hook.Result
	if call.Tool == "Grep" {
		result = s.limitSearch(call, all)
	}
	if rule, ok := perm.Restricting(perm.ParseAll(s.Ask), call); ok && result.Decision != hook.Deny && !s.hostAsks(session, call) {
		result.Decision, result.Reason = hook.Ask, fmt.Sprintf("The rule %s in the user's settings asks for approval of this call.", rule)
	}
	return result
}

// hostAsks reports whether one of the host's own rules puts the call to the user.
func (s *Setup) hostAsks(session Session, call perm.Call) bool {
	command, _ := call.Input["command"].(string)
	if call.Tool != "Bash" || session.Dialect.Commands == nil {
		return false
	}
	for _, words := range session.Dialect.Commands(command) {
		for _, prefix := range s.Prompted {
			if len(prefix) > 0 && len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix) {
				return true
			}
		}
	}
	return false
}

// limitSearch keeps the files that may not be read out of a search, as Claude Code
// does. A search takes one glob: if it has its own, and that could reach such a
// file, it is refused.
func (s *Setup) limitSearch(call perm.Call, all func() []*Setup) hook.Result {
	if len(s.unreadable()) == 0 {
		return hook.Result{}
	}
	root, _ := call.Input["path"].(string)
	if !filepath.IsAbs(root) {
		root = filepath.Join(call.Dir, root)
	}
	// Every set-up makes the same change, since only one change can stand.
	var hidden []string
	for _, other := range all() {
		for _, r := range other.unreadable() {
			if name := nameOf(r.Pattern); name != "" && !slices.Contains(hidden, "**/"+name) {
				hidden = append(hidden, "**/"+name, "**/"+name+"/**")
			}
		}
	}
	slices.Sort(hidden)
	exclusion := "!{" + strings.Join(hidden, ",") + "}"
	result := hook.Result{}
	glob, _ := call.Input["glob"].(string)
	if glob == "" && len(hidden) > 0 {
		input := maps.Clone(call.Input)
		glob, input["glob"] = exclusion, exclusion
		result.UpdatedInput = jsontext.Line(input)
	}
	if glob == exclusion && !slices.ContainsFunc(s.unreadable(), func(r perm.Rule) bool { return nameOf(r.Pattern) == "" }) {
		return result
	}
	if file, rule := s.reached(call, root, glob); file != "" {
		return hook.Result{Decision: hook.Deny, Reason: fmt.Sprintf(
			"This search would read %s, which the rule %s in the user's settings denies. Search a folder or a kind of file that leaves it out.", file, rule)}
	}
	return result
}

func (s *Setup) unreadable() []perm.Rule {
	return slices.DeleteFunc(perm.ParseAll(s.Deny), func(r perm.Rule) bool { return r.Tool != "Read" || r.Pattern == "" })
}

// nameOf returns a pattern's one name if it matches that in any folder, and so
// means the same wherever a search starts.
func nameOf(pattern string) string {
	if name := perm.AtAnyDepth(strings.TrimPrefix(pattern, "**/")); !strings.ContainsAny(name, "/{},!") {
		return name
	}
	return ""
}

// reached returns a file under root that the glob takes and a rule denies.
func (s *Setup) reached(call perm.Call, root, glob string) (file string, rule perm.Rule) {
	rules := s.unreadable()
	pattern, negated := strings.CutPrefix(glob, "!")
	call.Tool, call.Dir = "Read", call.Started
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed cannot be searched
		if err != nil || entry.IsDir() {
			if name != root && (filepath.Base(name) == ".git" || filepath.Base(name) == "node_modules") {
				return fs.SkipDir
			}
			return nil
		}
		taken := doublestar.MatchUnvalidated(path.Join("**", pattern), strings.TrimPrefix(filepath.ToSlash(name), "/"))
		call.Input = map[string]any{"file_path": name}
		if glob != "" && taken == negated {
			return nil
		} else if r, denied := perm.Covering(rules, call); denied {
			file, rule = name, r
			return fs.SkipAll
		}
		return nil
	})
	return file, rule
}
