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
	"github.com/ceconv/ceconv/internal/shell"
)

// A run is an active feature, as a hook sees it.
type run struct {
	*state.State // nil if err is set
	file         state.File
	err          error
	several      bool // other features are active too
}

// active returns the state files that a call may concern. It starts no
// process, and with no workflow opens no file: every hook begins with it.
func active(c hook.Call) []state.File {
	here := project.Find(c.Cwd)
	files := state.Active(here)
	if len(files) == 0 && c.ProjectDir() != c.Cwd {
		// The shell may have moved into a submodule, or out of the project.
		if home := project.Find(c.ProjectDir()); home != here {
			return state.Active(home)
		}
	}
	return files
}

// load reads the files that did not come with the repository.
func load(files []state.File) []run {
	var runs []run
	for _, file := range files {
		if s, err := loadTrusted(file); s != nil || err != nil {
			runs = append(runs, run{s, file, err, len(files) > 1})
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
func driven(c hook.Call, files []state.File) []run {
	runs := slices.DeleteFunc(load(files), func(r run) bool { return r.err != nil })
	if len(runs) > 1 {
		runs = slices.DeleteFunc(runs, func(r run) bool { return r.isAnothers(c) })
	}
	return runs
}

// claim makes the call's session the owner of a run that has none. Not every
// host tells its shell the session, so "state start" may have left it open.
func (r run) claim(c hook.Call) {
	if r.Session == "" && c.SessionID != "" && c.AgentID == "" {
		_, _ = r.file.Note(func(s *state.State) { // the next hook tries again
			if s.Session == "" {
				s.Session = c.SessionID
			}
		})
	}
}

// command returns a "ceconv state" command line for the run, in backticks.
func (r run) command(subcommand string, args ...string) string {
	words := []string{program(), "state", subcommand}
	if r.several {
		words = append(words, "--feature", r.file.Slug)
	}
	return "`" + shell.Join(append(words, args...)...) + "`"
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
	for _, r := range load(state.Active(p)) {
		if r.err == nil {
			lessons = append(lessons, r.Lessons...)
		}
	}
	return state.AddLessons(nil, lessons...), nil
}
