package bridge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/setup"
	"github.com/ceconv/ceconv/internal/shell"
)

// builtin runs one of the handlers that carry a set-up.
func (r *Runner) builtin(j Job, in hook.Input) hook.Result {
	if j.Event != in.Event {
		return hook.Result{}
	}
	if result, ok := r.part(j, in); ok {
		return result
	}
	s, err := setup.Load(j.Plugin.Dir, r.projectOf(j.Plugin))
	if err != nil {
		return j.Unable(err)
	}
	session := setup.Session{Dialect: r.dialect, Started: r.Started, First: func(key string) bool { return r.first(j, in.AgentID, key) }}
	var result hook.Result
	switch j.Builtin {
	case hookdata.BuiltinPermissions:
		if r.inline && s.Off[hookdata.ProjectSetup].Inline {
			return hook.Result{Decision: hook.Deny, Reason: "The user has switched inline commands off."}
		}
		in.ToolName = r.respell(in.ToolName, strings.Join(slices.Concat(s.Deny, s.Ask), " "))
		result = s.Judge(session, permCall(&in, s.Project), func() []*setup.Setup { return r.setups(j.Plugin, true) })
	case hookdata.BuiltinEnv:
		err = r.export(j.Plugin, in)
	case hookdata.BuiltinInstructions:
		excluded := r.off(j.Plugin).Instructions
		s.Instructions = slices.DeleteFunc(s.Instructions, func(i hookdata.Instruction) bool { return slices.Contains(excluded, i.Source) })
		if in.Event == hook.PostToolUse {
			result.Context = s.AfterCall(session, permCall(&in, s.Project))
		} else if r.lacksInstructions(j, in) {
			result.Context = s.AtStart(session)
		}
	default:
		err = fmt.Errorf("this ceconv has no handler %q; install a newer one", j.Builtin)
	}
	if err != nil {
		return j.Unable(err)
	}
	return result
}

// projectOf returns the folder that a set-up belongs to, or "" for the user's own.
func (r *Runner) projectOf(p *Plugin) string {
	if p.Project || p.Within != "" {
		return r.project(p)
	}
	return ""
}

// applies reports whether the session is one that the plugin is for.
func (r *Runner) applies(p *Plugin) bool {
	return p.Within == "" || setup.Folder(p.Within, r.Started) != ""
}

// lacksInstructions reports whether the agent that starts may be without some.
func (r *Runner) lacksInstructions(j Job, in hook.Input) bool {
	notes := r.State.Path("given", in.AgentID)
	given, err := os.ReadDir(notes)
	switch {
	case in.Event == hook.SubagentStart:
		// Claude Code gives these two none, and a copy of the conversation has them all.
		copied, _ := os.ReadFile(in.TranscriptPath)
		return in.AgentType != "Explore" && in.AgentType != "Plan" && !bytes.Contains(copied, []byte(setup.Heading))
	case in.Source == "resume": // with no notes, what the conversation holds cannot be told
		return err == nil
	}
	for _, note := range given { // other set-ups are doing the same
		if owner, _ := os.ReadFile(filepath.Join(notes, note.Name())); string(owner) == j.Plugin.Dir {
			os.Remove(filepath.Join(notes, note.Name()))
		}
	}
	return true
}

// first notes that an agent is given a text, and reports whether that is news.
// Handlers can run side by side, so each note is a file of its own.
func (r *Runner) first(j Job, agent, key string) bool {
	notes := State(r.State.Path("given", agent))
	if notes == "" {
		return true
	}
	r.State.Make()
	_ = os.Mkdir(string(notes), 0o700) // it may be there
	note, err := os.OpenFile(notes.Path("text", key), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, _ = note.WriteString(j.Plugin.Dir) // it counts even if it is empty
		note.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// roots returns the host's roots in the user's config and in the project, where they are known.
func (r *Runner) roots(p *Plugin) (user, project string) {
	if user = p.root(); p.Project {
		user, project = "", p.root()
		if r.dialect.UserRoot != nil {
			user = r.dialect.UserRoot()
		}
	}
	for _, other := range r.Names.plugins {
		if !other.Project && user == "" {
			user = other.root()
		} else if other.Project && project == "" {
			project = other.root()
		}
	}
	return user, project
}

// off returns what the user has switched off of a project's plugin, here or in the main checkout.
func (r *Runner) off(p *Plugin) hookdata.Off {
	user, _ := r.roots(p)
	if !p.Project || user == "" {
		return hookdata.Off{}
	}
	project := realPath(filepath.Dir(p.root()))
	for _, dir := range []string{project, worktree.InMain(project)} {
		if dir == "" {
			break
		} else if s, err := setup.Load(filepath.Join(user, layout.Plugin(hookdata.PersonalName(hookdata.ProjectSetup, dir))), dir); err == nil {
			return s.Off[p.Plugin]
		}
	}
	return hookdata.Off{}
}

// setups returns the set-ups that apply in the session, in the order in which their
// variables override each other. Those of a project count only if ofProject is set.
func (r *Runner) setups(p *Plugin, ofProject bool) []*setup.Setup {
	user, project := r.roots(p)
	var found []*setup.Setup
	add := func(root, name, project string) {
		if root == "" {
			return
		}
		if s, err := setup.Load(filepath.Join(root, layout.Plugin(name)), project); err == nil { // its own handlers say what is wrong
			found = append(found, s)
		}
	}
	add(user, hookdata.UserSetup, "")
	if !ofProject {
		return found
	}
	within := p.Within
	if project != "" {
		add(project, hookdata.ProjectSetup, filepath.Dir(project))
		within = cmp.Or(within, realPath(filepath.Dir(project)))
	}
	for _, other := range r.Names.plugins {
		if other.Within != "" && r.applies(other) {
			within = other.Within
		}
	}
	for _, dir := range []string{inMain(within), within} {
		if dir != "" {
			here := cmp.Or(setup.Folder(dir, r.Started), within)
			add(user, hookdata.PersonalName(hookdata.UserSetup, dir), here)
			add(user, hookdata.PersonalName(hookdata.ProjectSetup, dir), here)
		}
	}
	return found
}

// inMain returns dir's place in the main checkout, if git lists dir as in a linked worktree of that.
func inMain(dir string) string {
	if !worktree.IsListed(dir) {
		return ""
	}
	return realPath(worktree.InMain(dir))
}

func envOf(setups []*setup.Setup) map[string]string {
	vars := map[string]string{}
	for _, s := range setups {
		maps.Copy(vars, s.Variables())
	}
	return vars
}

// setupEnv returns the variables that set-ups give a handler. A project may be a
// stranger's, so its own reach neither the user's hooks nor ceconv itself.
func (r *Runner) setupEnv(j Job) map[string]string {
	ofProject := j.Plugin.Project || j.Plugin.Within != ""
	return envOf(r.setups(j.Plugin, ofProject && !strings.Contains(j.String(), "ceconv hook ")))
}

// addSetupEnv adds those variables to a handler's, which keep the last word.
func (r *Runner) addSetupEnv(j Job, vars map[string]string) {
	for name, value := range r.setupEnv(j) {
		if _, ours := vars[name]; !ours {
			vars[name] = value
		} else if name == "PATH" {
			vars[name] = strings.TrimPrefix(j.Plugin.programDir()+string(os.PathListSeparator)+value, string(os.PathListSeparator))
		}
	}
}

// export puts the variables into the script of [Runner.Prelude], for a host that
// cannot set them. A shim gets them from [Runner.exported].
func (r *Runner) export(p *Plugin, in hook.Input) error {
	if in.ToolName != "Bash" {
		return nil
	}
	vars := envOf(r.setups(p, true))
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if syntax.ValidName(name) {
			script.WriteString("export " + name + "=" + shell.Quote(vars[name]) + "\n")
		}
	}
	return r.State.note(r.State.Path(variablesNote), script.String())
}
