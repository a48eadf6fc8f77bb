package guard

import (
	"path"
	"slices"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// judgeMove judges as a deletion a move to a place that the line goes on to clear.
// That place, such as /tmp/old, may itself be one that can always go.
func (s step) judgeMove() hook.Result {
	var results []hook.Result
	for _, move := range s.Writes() {
		for _, source := range move.Sources {
			folder := asWritten(move.Target, move.Dir)
			remover, cleared := s.clearedBy(folder, path.Join(folder, path.Base(source.Text)))
			if !cleared {
				continue
			}
			if result := s.judgeTarget(source, true); result.Decision != hook.Pass {
				result.Reason = quoted(remover) + " removes what is moved there, so " + result.Reason
				results = append(results, result)
			}
		}
	}
	return strictest(results)
}

// clearedBy returns the command that deletes in bulk what arrives in a folder,
// unless one before it takes something out again.
func (s step) clearedBy(folder, arrival string) (shell.Command, bool) {
	traps := slices.DeleteFunc(slices.Clone(s.commands[:s.at]), func(c shell.Command) bool { return !c.Unordered || s.Unordered })
	for _, c := range slices.Concat(s.commands[s.at+1:], traps) {
		for _, change := range c.Writes() {
			if slices.ContainsFunc(change.Sources, func(w shell.Word) bool {
				_, inside := within(folder, asWritten(w, change.Dir))
				return inside
			}) {
				return c, false
			}
			if change.Kind != shell.Removed || change.Target.Text == "" || !change.Recursive && !isMany(change.Target) {
				continue
			}
			pattern, _ := change.Target.PathPattern(change.Dir)
			_, inside := within(asWritten(change.Target, change.Dir), arrival)
			if inside || matches(pattern, arrival) || change.Recursive && pattern != "" && matches(pattern+"/**", arrival) {
				return c, true
			}
		}
	}
	return shell.Command{}, false
}

// asWritten returns a word's path with its gaps left in, which is enough to compare two.
func asWritten(w shell.Word, dir string) string {
	if w.Temporary || dir == "" {
		dir = "/"
	}
	name, _ := shell.Literal(w.Text).Path(dir)
	return name
}
