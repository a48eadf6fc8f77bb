package workflow

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

// A run is an active feature, as a hook sees it.
type run struct {
	Feature
	*state.State // nil if err is set
	err          error
}

// active returns the features that a call may concern. It starts no process,
// and with no workflow reads no state: every hook begins with it.
func active(c hook.Call) []Feature {
	here := project.Find(c.Cwd)
	if features := featuresIn(here); len(features) > 0 {
		return features
	}
	// The session may have moved to another work tree, and its work with it.
	home := here
	if c.ProjectDir() != c.Cwd {
		home = project.Find(c.ProjectDir())
	}
	features := slices.DeleteFunc(featuresAround(here), func(f Feature) bool {
		return !f.Project.Is(home) && !f.follows(c.SessionID)
	})
	if len(features) == 0 && home != here { // or into a submodule, or out of the project
		return featuresIn(home)
	}
	return features
}

// load reads the files that did not come with the repository.
func load(features []Feature) []run {
	var runs []run
	for _, f := range features {
		if s, err := loadTrusted(f.File); s != nil || err != nil {
			runs = append(runs, run{f, s, err})
		}
	}
	return runs
}

// isAnothers reports whether a session other than the call's owns the run.
func (r run) isAnothers(c hook.Call) bool {
	return r.Session != "" && c.SessionID != "" && r.Session != c.SessionID
}

// driven returns the readable runs that a session's agents work for: those
// that it owns or, if it owns none, the only one that there is.
func driven(c hook.Call) []run {
	runs := slices.DeleteFunc(load(active(c)), func(r run) bool { return r.err != nil })
	if len(runs) > 1 {
		runs = slices.DeleteFunc(runs, func(r run) bool { return r.isAnothers(c) })
	}
	return runs
}

// claim makes the call's session the owner of a run that has none. Not every
// host tells its shell the session, so "state start" may have left it open.
func (r run) claim(c hook.Call) {
	if r.Session == "" && c.SessionID != "" && c.AgentID == "" {
		_, _ = r.Note(func(s *state.State) { // the next hook tries again
			if s.Session == "" {
				s.Session = c.SessionID
			}
		})
	}
}

// program returns what the model's shell must call this program. Only hooks
// have the runtime's folder on their PATH, so finding it there proves nothing.
func program() string {
	const name = "ceconv"
	dataHome, _ := layout.DataHome()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && filepath.Clean(dir) != filepath.Join(dataHome, layout.Bin) {
			if _, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return name
			}
		}
	}
	if self, err := os.Executable(); err == nil {
		return self
	}
	return name
}

// IsUsersPrompt reports whether the user typed a prompt. Hosts raise the same
// event for a delegation, and for a background task's report.
func IsUsersPrompt(c hook.Call) bool {
	return c.AgentID == "" && !strings.HasPrefix(c.Prompt, "<task-notification>")
}

// tell returns a result that says the same to the user and to the model.
func tell(text string) hook.Result { return hook.Result{Context: text, Message: text} }

// Lessons returns the lessons recorded in a project, oldest first, without
// those in files that came with the repository.
func Lessons(p project.Project) ([]string, error) {
	var lessons []string
	if p.Has(state.LessonsFile) {
		tracked, err := p.Tracks(project.OwnDir)
		if err == nil && !tracked {
			lessons, err = state.KeptLessons(p)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, r := range load(featuresIn(p)) {
		if r.err == nil {
			lessons = append(lessons, r.Lessons...)
		}
	}
	return state.AddLessons(nil, lessons...), nil
}
