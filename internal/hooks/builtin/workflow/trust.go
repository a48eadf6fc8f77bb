package workflow

import (
	"errors"
	"fmt"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// Untrusted returns a warning if hooks ignore the file.
func Untrusted(file state.File) []model.Diagnostic {
	if tracked, _ := file.Project.Tracks(file.Name()); !tracked {
		return nil
	}
	return []model.Diagnostic{{
		Rule: "state-tracked", Severity: model.Warning,
		What: "git tracks " + file.Name() + ", so the hooks ignore it",
		Why:  "A file that comes with a repository must not steer your session.",
		Fix:  "If it is your own, run `git rm --cached " + shell.Quote(file.Name()) + "`.",
	}}
}

// loadTrusted reads a state for a hook. It is nil if the file is to be ignored.
func loadTrusted(file state.File) (*state.State, error) {
	tracked, err := file.Project.Tracks(file.Name())
	if err != nil {
		return nil, model.Diagnostic{
			What: fmt.Sprintf("cannot tell whether git tracks %s: %v", file.Name(), err),
			Fix:  "Check that `git ls-files` works in " + file.Project.Root + ".",
		}
	}
	if tracked {
		return nil, nil
	}
	s, err := file.Load()
	if state.IsNone(err) { // it was finished a moment ago
		return nil, nil
	}
	return s, err
}

// Explain returns a failure and its remedy on one line, for a hook to pass on.
func Explain(err error) string {
	if d, ok := errors.AsType[model.Diagnostic](err); ok {
		return state.OneLine(d.Error() + ". " + d.Fix)
	}
	return state.OneLine(err.Error())
}
