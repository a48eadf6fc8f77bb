package workflow

import (
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/internal/workflow/state"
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

// Finish deletes a feature's state and returns what it held. Its lessons are
// kept, unless they came with the repository.
func Finish(file state.File) (*state.State, error) {
	return file.Finish(len(Untrusted(file)) == 0)
}
